"""Training in a process of its own, so that the program which watches it stays quick."""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from tempfile import TemporaryFile
from threading import Event, Thread
from typing import NamedTuple

from plyground.arena.processes import python_module
from plyground.games import UserError


class Step(NamedTuple):
    """How far a run has come."""

    episodes: int
    seconds: float
    fraction: float
    stage: str
    metrics: Mapping[str, float]


def train_apart(game: str, agent: str, out: Path, minutes: float, stop: Event, report: Callable[[Step], None]) -> None:
    """Train until the time is up or `stop` is set. The model is saved then, and also if the caller dies."""
    command = python_module(__name__, game, agent, str(out), str(minutes))
    pipe = subprocess.PIPE
    # Its own group keeps Ctrl-C away. Its own session would too, but Linux would then ignore its niceness.
    with (
        TemporaryFile() as log,
        subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=log, process_group=0) as child,
    ):
        assert child.stdin and child.stdout
        Thread(target=_close_on, args=(stop, child), daemon=True).start()
        for line in child.stdout:
            message = json.loads(line)
            if isinstance(message, str):
                raise UserError(message)
            report(Step(*message))
        if child.wait():
            log.seek(0)
            raise UserError(f"Training failed:\n{log.read()[-1000:].decode(errors='replace')}")


def _close_on(stop: Event, child: "subprocess.Popen[bytes]") -> None:
    while child.poll() is None and not stop.wait(0.5):
        pass
    if child.stdin:
        child.stdin.close()


def _serve(game: str, agent: str, out: str, minutes: str) -> None:
    """The child's side: steps go to stdout, and the end of stdin means stop."""
    channel, stop = os.dup(1), Event()
    os.dup2(2, 1)  # so that nothing a game prints is taken for a step
    os.nice(10)

    def await_end() -> None:
        os.read(0, 1)
        stop.set()

    def send(message: Step | str) -> None:
        try:
            os.write(channel, json.dumps(message).encode() + b"\n")
        except BrokenPipeError:  # nobody is watching, and the model must still be saved
            stop.set()

    from plyground.arena.training import Progress, train

    def report(now: Progress) -> None:
        send(Step(now.episodes, now.seconds, now.fraction, now.stage, now.metrics))

    Thread(target=await_end, daemon=True).start()
    try:
        train(game, agent, Path(out), minutes=float(minutes), stop=stop, report=report)
    except UserError as error:
        send(str(error))


if __name__ == "__main__":
    _serve(*sys.argv[1:])
