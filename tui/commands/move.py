"""`plyground move`."""

from typing import Annotated

import typer

from plyground.tui.commands.common import AgentArgument, AsJson, GameArgument, MoveTime, Seed, print_json


def move(
    game: GameArgument,
    agent: AgentArgument,
    moves: Annotated[str, typer.Option(help='The moves so far, such as "4 4 3".')] = "",
    seed: Seed = 0,
    move_time: MoveTime = None,
    as_json: AsJson = False,
) -> None:
    """Ask an agent for its move in one position."""
    from plyground.arena.asking import ask

    answer = ask(game, agent, moves, seed=seed, seconds=move_time)
    if as_json:
        print_json(answer._asdict())
        return
    print(answer.move)
    if answer.value is not None:
        print(f"value {answer.value:+.3f} for the mover{' (proven)' if answer.exact else ''}")
    if answer.policy:
        print("policy", "  ".join(f"{name}: {share:.0%}" for name, share in answer.policy.items()))
    if len(answer.line) > 1:
        print("line", *answer.line)
    if answer.simulations:
        print(f"{answer.simulations:,} simulations in {answer.seconds:.3f} s")


def register(app: typer.Typer) -> None:
    app.command()(move)
