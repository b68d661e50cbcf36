"""`plyground grade`."""

from pathlib import Path
from typing import Annotated

import typer

from plyground.tui.commands.common import AgentArgument, AsJson, GameArgument, MoveTime, Seed, print_json


def grade(
    game: GameArgument,
    agent: AgentArgument,
    files: Annotated[
        list[Path] | None, typer.Argument(help="Solved positions. With none, our solver labels some.")
    ] = None,
    move_time: MoveTime = None,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Count an agent's mistakes in solved positions."""
    from plyground.arena import grading
    from plyground.tui.meter import meter

    with meter() as show:
        overall, grades = grading.grade(
            game,
            agent,
            files or (),
            seconds=move_time,
            seed=seed,
            report=lambda done, total: show(done / total, f"{done:,} of {total:,} positions"),
            report_labelling=lambda done, total: show(done / total, f"solving {total:,} positions, just once"),
        )
    if as_json:
        print_json(overall._asdict() | {"files": [each._asdict() for each in grades]})
        return
    width = max(len(each.name) for each in (*grades, overall))
    print(f"{'':{width}}  positions  mistakes    rate  95% interval")
    for each in (*grades, overall) if len(grades) > 1 else grades:
        counts = f"{each.positions:9,}  {each.mistakes:8,}"
        print(f"{each.name:{width}}  {counts}  {each.mistake_rate:6.2%}  {each.low:.2%} to {each.high:.2%}")
    if overall.declined:
        print(f"The agent declined {overall.declined:,} positions, which count as mistakes.")


def register(app: typer.Typer) -> None:
    app.command()(grade)
