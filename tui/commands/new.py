"""`plyground new`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer


def new(
    kind: Annotated[str, typer.Argument(help="agent or game.")],
    name: Annotated[str, typer.Argument(help="What specs will call it, such as my-bot.")],
    out: Annotated[Path | None, typer.Option(help="The package's folder.  [default: NAME]")] = None,
) -> None:
    """Start a package with your own agent or game."""
    from plyground.arena.scaffold import new_plugin

    name, source = new_plugin(kind, name, out)
    file, folder = shlex.quote(str(source)), shlex.quote(str(source.parent.absolute()))

    def play(spec: str) -> str:
        return f"plyground play {spec} mcts" if kind == "game" else f"plyground play connect-four {spec}"

    print(f"Wrote {source}. Play it now:\n  {play(file)}")
    print(f"Or install it, test it and use its name:\n  pip install -e {folder}\n  pytest {folder}\n  {play(name)}")


def register(app: typer.Typer) -> None:
    app.command()(new)
