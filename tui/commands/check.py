"""`plyground check`."""

from typing import Annotated

import typer

from plyground.tui.commands.common import AsJson, GameArgument, Seed, print_json


def check(
    game: GameArgument,
    agent: Annotated[str | None, typer.Argument(metavar="[AGENT]", help="An agent to check too, on that game.")] = None,
    move_time: Annotated[float, typer.Option(min=0.001, max=60, help="The agent's budget, in seconds.")] = 0.05,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Test a game, and an agent, against the protocols. Exits with 1 on a breach."""
    import sys
    from contextlib import redirect_stdout

    from plyground.arena.checking import check_agent, check_game

    with redirect_stdout(sys.stderr):
        subject, breaches = game, check_game(game, seed=seed)
        if agent and not breaches:
            subject, breaches = agent, check_agent(agent, game, seconds=move_time, seed=seed)
    if as_json:
        print_json({"ok": not breaches, "checked": subject, "breaches": [each._asdict() for each in breaches]})
    else:
        print(f"{subject} {'breaks' if breaches else 'follows'} the protocol.", *breaches, sep="\n")
    if breaches:
        raise typer.Exit(1)


def register(app: typer.Typer) -> None:
    app.command()(check)
