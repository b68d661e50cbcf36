"""`plyground ugi`."""

import sys

import typer

from plyground.tui.commands.common import AgentArgument, GameArgument


def ugi(game: GameArgument, agent: AgentArgument) -> None:
    """Serve an agent as an engine, over the Universal Game Interface on stdin and stdout."""
    from plyground.arena.entrants import entrants_of
    from plyground.arena.host import serve
    from plyground.arena.records import Forfeit, LoadFailure
    from plyground.games import GAMES, Spec

    # Loading waits for `isready`, as the protocol asks; a misspelt name need not.
    entrants_of([agent])
    if not (name := Spec.parse(game).name).endswith(".py"):
        GAMES.entry(name)
    try:
        serve(game, agent)
    except LoadFailure:
        raise
    except Forfeit as fault:
        print(f"{fault.output}The agent failed: {fault}", file=sys.stderr)
        raise typer.Exit(1) from None


def register(app: typer.Typer) -> None:
    app.command()(ugi)
