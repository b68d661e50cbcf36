"""`plyground train`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from plyground.tui.commands.common import (
    AgentArgument,
    AsJson,
    GameArgument,
    Scheduler,
    Seed,
    print_json,
    stopping_on_signals,
)

if TYPE_CHECKING:
    from plyground.arena.training import TrainingResult

MOST_SEEDS = 1000


def train(
    game: GameArgument,
    agent: AgentArgument,
    out: Annotated[Path, typer.Option(help="The model's folder. The same command resumes the run there.")],
    minutes: Annotated[
        float | None, typer.Option(help="Train this long in all, or until solved.  [default: 10]")
    ] = None,
    iterations: Annotated[int | None, typer.Option(help="Train exactly this many iterations in all.")] = None,
    seed: Seed = 0,
    seeds: Annotated[int, typer.Option(min=1, max=MOST_SEEDS, help="Train this many, into OUT/seed-N.")] = 1,
    device: Annotated[str, typer.Option(help="auto, cpu, cuda or mps.")] = "auto",
    workers: Annotated[int | None, typer.Option(min=1, max=1024, help="Cores to use.  [default: all]")] = None,
    scheduler: Scheduler = None,
    keep_going: Annotated[bool, typer.Option("--keep-going", help="Do not stop once solved.")] = False,
    as_json: AsJson = False,
) -> None:
    """Train a learner on a game, or on a Gymnasium task such as gym:id=CartPole-v1.

    AGENT takes the learner's training settings, which `plyground list AGENT` explains.
    """
    from plyground.arena import training
    from plyground.tui.meter import training_meter

    results = []
    for number in range(seed, seed + seeds):
        folder = out if seeds == 1 else out / f"seed-{number}"
        with stopping_on_signals() as (stop, signals), training_meter() as report:
            result = training.train(
                game,
                agent,
                folder,
                minutes=minutes,
                iterations=iterations,
                seed=number,
                device=device,
                workers=workers,
                scheduler=scheduler,
                keep_going=keep_going,
                stop=stop,
                report=report,
            )
        results.append(result)
        print(_summary(result), file=sys.stderr if as_json else sys.stdout)
        if stop.is_set():
            print("Stopped and saved. The same command resumes.", file=sys.stderr)
            break
    if as_json:
        print_json(results[0]._asdict() if seeds == 1 else _together(out, results))
    if stop.is_set():
        raise typer.Exit(128 + signals[0])


def _summary(result: "TrainingResult") -> str:
    verdict = {True: ", solved", False: ", not solved", None: ""}[result.solved]
    metrics = "".join(f"\n  {name.replace('_', ' ')}: {value:,g}" for name, value in result.metrics.items())
    totals = f"{result.episodes:,} episodes, {result.moves:,} moves, {result.seconds:.1f} s"
    return f"{result.model}: {totals}{verdict}{metrics}"


def _together(out: Path, results: "list[TrainingResult]") -> dict[str, object]:
    return {
        "model": out,
        "episodes": sum(result.episodes for result in results),
        "seconds": sum(result.seconds for result in results),
        "solved": None if results[0].solved is None else all(result.solved for result in results),
        "runs": [result._asdict() for result in results],
    }


def register(app: typer.Typer) -> None:
    app.command()(train)
