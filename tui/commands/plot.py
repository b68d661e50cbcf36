"""`plyground plot`."""

from pathlib import Path
from typing import Annotated

import typer


def plot(
    runs: Annotated[list[Path], typer.Argument(help="Folders that `train` wrote.")],
    out: Annotated[Path, typer.Option(help="A .png or .svg file.")],
    by: Annotated[str, typer.Option(help="episode, step or second.")] = "episode",
    metric: Annotated[list[str] | None, typer.Option(help="Draw only this one; may be repeated.")] = None,
    games: Annotated[int, typer.Option(min=2, max=10_000, help="For elo: games in each pairing.")] = 20,
    game: Annotated[str | None, typer.Option(help="For elo: the game's file, if it has no name.")] = None,
) -> None:
    """Draw training runs: reward, losses, strength and the Elo of their checkpoints."""
    from plyground.arena.plots import plot_runs
    from plyground.tui.meter import meter

    with meter() as show:
        plot_runs(
            runs,
            out,
            by=by,
            metrics=metric or (),
            games=games,
            game_spec=game,
            report=lambda fraction: show(fraction, "rating the checkpoints"),
        )
    print(f"Wrote {out}.")


def register(app: typer.Typer) -> None:
    app.command()(plot)
