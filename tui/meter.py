"""Progress on stderr: a bar in a terminal, and a line now and then anywhere else."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from time import monotonic
from typing import TYPE_CHECKING

from rich import progress
from rich.console import Console
from rich.table import Column

if TYPE_CHECKING:
    from plyground.arena.training import Progress

LINE_SECONDS = 10


@contextmanager
def meter() -> Iterator[Callable[[float, str], None]]:
    """Yields `show(fraction, text)`. Meanwhile, whatever a plugin prints goes to stderr too."""
    console, printed = Console(stderr=True), monotonic()
    text_column = progress.TextColumn("{task.description}", markup=False, table_column=Column(ratio=1))
    columns = progress.BarColumn(12), progress.TaskProgressColumn(), text_column
    bar = progress.Progress(
        *columns, console=console, transient=True, refresh_per_second=4, disable=not console.is_terminal
    )
    task = bar.add_task("starting", total=1)

    def show(fraction: float, text: str) -> None:
        nonlocal printed
        bar.update(task, completed=fraction, description=text)
        if not console.is_terminal and monotonic() > printed + LINE_SECONDS:
            printed = monotonic()
            print(f"{fraction:4.0%} {text}", file=sys.stderr, flush=True)

    with redirect_stdout(sys.stderr), bar:
        yield show


@contextmanager
def training_meter() -> "Iterator[Callable[[Progress], None]]":
    with meter() as show:

        def report(now: "Progress") -> None:
            left = round(now.seconds * (1 - now.fraction) / max(now.fraction, 1e-4))
            parts = [f"{left // 60}:{left % 60:02} left", now.stage, f"{now.episodes:,} episodes"]
            parts += [f"{now.moves / max(now.seconds, 1e-3):,.0f} moves/s"]
            parts += [
                f"{name.replace('_', ' ')} {value:,.{0 if value >= 1000 else 3}f}"
                for name, value in now.metrics.items()
            ]
            show(now.fraction, ", ".join(filter(None, parts)))

        yield report
