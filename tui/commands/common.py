"""Arguments and output that the commands share."""

import json
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Event
from typing import Annotated, Any

import typer

GameArgument = Annotated[
    str, typer.Argument(metavar="GAME", help="A game's spec, such as coin:pile=30, or a .py file.")
]
AgentArgument = Annotated[
    str, typer.Argument(metavar="AGENT", help="An agent's spec, such as mcts:simulations=500, or a .py file.")
]
Seed = Annotated[int, typer.Option(min=0, max=2**63 - 1, help="The same seed repeats the same run.")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Play the games on the Dask cluster at this address.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object; progress goes to stderr.")]
Database = Annotated[
    Path | None, typer.Option("--db", metavar="FILE", help="The results file, instead of your usual one.")
]
TournamentName = Annotated[
    str | None, typer.Option("--tournament", "--name", metavar="NAME", help="Only this tournament's games.")
]
ClockOption = Annotated[
    str | None, typer.Option(metavar="BASE+INC", help="Seconds for the game, and more after each move: 10+0.1.")
]
AnchorOption = Annotated[
    str | None, typer.Option(metavar="NAME[=ELO]", help="Fix one player's rating, instead of a mean of 0.")
]
OptionalGame = Annotated[str | None, typer.Argument(metavar="[GAME]", help="A game's spec, or a .py file.")]


def _positive_seconds(seconds: float | None) -> float | None:
    if seconds is not None and not 0 < seconds <= 86_400:
        raise typer.BadParameter("give a number of seconds above 0, up to a day.")
    return seconds


MoveTime = Annotated[float | None, typer.Option(help="Seconds for each move.", callback=_positive_seconds)]


def print_json(document: dict[str, Any]) -> None:
    print(json.dumps(document, allow_nan=False, default=str))


@contextmanager
def stopping_on_signals() -> Iterator[tuple[Event, list[int]]]:
    """The first signal ends the run in good order; a second ends it at once."""
    stop, received = Event(), list[int]()

    def handle(number: int, _: object) -> None:
        if received:
            raise SystemExit(128 + number)
        received.append(number)
        stop.set()

    previous = {number: signal.signal(number, handle) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield stop, received
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
