"""`plyground evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

from plyground.tui.commands.common import AsJson, Seed, print_json


def evaluate(
    model: Annotated[Path, typer.Argument(help="A folder that `train gym:id=...` wrote.")],
    episodes: Annotated[int, typer.Option(min=1, max=1_000_000, help="Fresh episodes to play.")] = 100,
    gif: Annotated[Path | None, typer.Option(help="Save one episode as a GIF.")] = None,
    watch: Annotated[bool, typer.Option("--watch", help="Show one episode in the terminal.")] = False,
    seed: Seed = 0,
    as_json: AsJson = False,
) -> None:
    """Measure a policy that learnt a Gymnasium task, and watch it."""
    from plyground.arena.evaluation import Controller
    from plyground.tui.film import show_film

    controller = Controller(model)
    if watch:
        show_film(controller.frames(seed))
    if gif:
        controller.save_gif(gif, seed)
    result = controller.evaluate(episodes, seed)
    if as_json:
        print_json(result._asdict())
        return
    print(f"{result.task}: mean reward {result.mean:.4g} over {result.episodes:,} episodes")
    print(f"95% interval {result.low:.4g} to {result.high:.4g}, standard deviation {result.deviation:.3g}")
    if result.threshold is not None:
        print(f"The task's threshold is {result.threshold:g}.")


def register(app: typer.Typer) -> None:
    app.command()(evaluate)
