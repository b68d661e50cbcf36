"""The `plyground` command."""

import logging
import sys
from importlib import import_module
from pkgutil import iter_modules

import typer

from plyground.arena.collector import collect_less_often
from plyground.tui import commands

app = typer.Typer(
    help="Play, train and rate bots for turn-based games. With no command, opens the terminal UI.",
    add_completion=False,
    rich_markup_mode=None,  # users' text stays text, and --help starts sooner
    pretty_exceptions_enable=False,
)
for found in iter_modules(commands.__path__):
    if register := getattr(import_module(f"{commands.__name__}.{found.name}"), "register", None):
        register(app)


def main() -> None:
    collect_less_often()
    notices = logging.getLogger("plyground")
    notices.setLevel(logging.INFO)
    notices.addHandler(logging.StreamHandler(sys.stderr))
    try:
        app(prog_name="plyground")
    except Exception as error:
        from plyground.games import UserError

        if not isinstance(error, UserError):
            raise
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
