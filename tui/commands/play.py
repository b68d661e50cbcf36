"""`plyground play`, which is also what `plyground` alone does."""

import sys
from typing import Annotated

import typer


def play(
    game: Annotated[str | None, typer.Argument(help="A game's spec or .py file, to start with.")] = None,
    agent: Annotated[str | None, typer.Argument(help="An agent's spec or .py file, to play at once.")] = None,
) -> None:
    """Open the terminal UI: play, watch, review, train and climb the ladder."""
    from plyground.games import UserError

    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        _check(game, agent)
        raise UserError("The UI needs a terminal. For the commands that do not, see `plyground --help`.")
    from plyground.tui.app import Plyground

    # Specs are loaded behind the first frame, so a bad one closes the app again.
    app = Plyground(game, agent)
    if error := app.run():
        raise error
    raise typer.Exit(app.return_code or 0)


def _check(game_spec: str | None, agent_spec: str | None) -> None:
    from plyground.games import load_game

    if game_spec is not None:
        game = load_game(game_spec)
        if agent_spec is not None:
            from contextlib import closing

            from plyground.arena.levels import seat_for
            from plyground.arena.play_bot import Bot

            with closing(Bot(seat_for(agent_spec), game)) as bot:
                bot.start(game.initial_state())


def _by_default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        play()


def register(app: typer.Typer) -> None:
    app.command()(play)
    app.callback(invoke_without_command=True)(_by_default)
