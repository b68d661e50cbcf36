"""`plyground list`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from plyground.tui.commands.common import AsJson, print_json

if TYPE_CHECKING:
    from plyground.games.plugins import Listing, SettingInfo


def list_plugins(
    name: Annotated[str | None, typer.Argument(help="A game or an agent, to see all its settings.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the games and agents, with their settings."""
    from plyground.agents import AGENTS
    from plyground.games import GAMES, UserError
    from plyground.games.errors import suggest

    known = GAMES.names() + AGENTS.names()
    if name is not None and name not in known:
        raise UserError(f"There is no game or agent named {name!r}. {suggest(name, known)}")
    sections = {
        title: [registry.listing(each) for each in registry.names() if name in (None, each)]
        for title, registry in (("games", GAMES), ("agents", AGENTS))
    }
    if as_json:
        print_json({title: [_document(row) for row in rows] for title, rows in sections.items()})
    elif name is None:
        for title, rows in sections.items():
            _print_table(title.title(), [(row.name, _outline(row)) for row in rows])
        print("`plyground list NAME` explains the settings.")
    else:
        for row in sections["games"] + sections["agents"]:
            print(f"{row.name}: {row.error or row.summary}\n")
            _print_settings("Settings", row.settings)
            _print_settings("Settings for `train`", row.training)


def _document(row: "Listing") -> dict[str, Any]:
    document = {"name": row.name, "package": row.package, "summary": row.summary}
    return {
        **document,
        "settings": [setting._asdict() for setting in row.settings],
        "training": [setting._asdict() for setting in row.training],
        **({"error": row.error} if row.error else {}),
    }


def _outline(row: "Listing") -> str:
    settings = ", ".join(setting.name for setting in row.settings)
    return row.error or row.summary + (f"\nSettings: {settings}" if settings else "")


def _print_settings(title: str, settings: "tuple[SettingInfo, ...]") -> None:
    rows = [(f"{key}={default}" if default is not None else key, text) for key, default, text in settings]
    if rows:
        _print_table(title, rows)


def _print_table(title: str, rows: list[tuple[str, str]]) -> None:
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    table = Table(Column(style="bold cyan", no_wrap=True), Column(), box=None, show_header=False)
    for row in rows:
        table.add_row(*map(Text, row))
    Console().print(Text(title, "bold"), table, "")


def register(app: typer.Typer) -> None:
    app.command("list")(list_plugins)
