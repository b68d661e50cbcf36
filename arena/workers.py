"""An executor whose workers are fresh processes that die with their parent.

`multiprocessing` imports the caller's script again, needs real standard streams (Textual replaces them), and
leaves its workers running when the parent is killed.
"""

import pickle
import subprocess
import sys
import traceback
from collections.abc import Callable
from concurrent.futures import Executor, Future
from functools import partial
from multiprocessing.connection import Connection, Pipe
from queue import SimpleQueue
from threading import Thread
from typing import Any, TypeVar

from plyground.arena.collector import collect_less_often
from plyground.arena.processes import Child, python_module
from plyground.games import UserError

Value = TypeVar("Value")


class WorkerLost(UserError):
    """A worker's process ended in the middle of a job."""


class Worker:
    """One process that answers calls, one at a time. Both are pickled, so passing them on needs no imports."""

    def __init__(self, **options: Any) -> None:
        self.connection, theirs = Pipe()
        with theirs:
            command = python_module(__name__, str(theirs.fileno()))
            options |= dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
            self.child = Child(command, pass_fds=[theirs.fileno()], **options)

    def answer(self, call: bytes) -> bytes:
        try:
            self.connection.send_bytes(call)
            return self.connection.recv_bytes()
        except (EOFError, OSError):
            self.child.end(patience=1.0)
            raise WorkerLost(f"A worker process {self.child.fate()}. What it had reported is kept.") from None

    def end(self) -> None:
        self.connection.close()
        self.child.end(patience=1.0)


def pack_call(function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> bytes:
    return pickle.dumps(partial(function, *arguments, **keywords))


def settle(future: Future[Any], answer: Callable[[], bytes]) -> None:
    """Give a future the value or the error in a worker's answer, or else the error in getting one."""
    try:
        failed, value = pickle.loads(answer())
    except Exception as error:
        failed, value = True, error
    (future.set_exception if failed else future.set_result)(value)


class Workers(Executor):
    def __init__(self, count: int) -> None:
        self._queue: SimpleQueue[tuple[Future[Any], bytes] | None] = SimpleQueue()
        self._feeders = [_Feeder(self._queue) for _ in range(count)]

    def submit(self, function: Callable[..., Value], /, *arguments: Any, **keywords: Any) -> Future[Value]:
        future: Future[Value] = Future()
        self._queue.put((future, pack_call(function, *arguments, **keywords)))
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """With `cancel_futures`, running jobs are cut short too."""
        for feeder in self._feeders:
            feeder.cancelled = cancel_futures
            if cancel_futures and feeder.job and not feeder.job.done():
                feeder.worker.child.kill()
            self._queue.put(None)
        for feeder in self._feeders if wait else ():
            feeder.join()


class _Feeder(Thread):
    """Hands the queue's jobs to one worker."""

    def __init__(self, queue: "SimpleQueue[tuple[Future[Any], bytes] | None]") -> None:
        super().__init__(daemon=True)
        self.queue, self.worker, self.cancelled = queue, Worker(), False
        self.job: Future[Any] | None = None
        self.start()

    def run(self) -> None:
        while task := self.queue.get():
            self.job, call = task
            if self.cancelled:
                self.job.cancel()
            if self.job.set_running_or_notify_cancel():
                settle(self.job, partial(self.worker.answer, call))
        self.worker.end()


def _work(connection: Connection) -> None:
    while True:
        try:
            call = connection.recv_bytes()
        except EOFError:
            return
        try:
            connection.send((False, pickle.loads(call)()))
        except Exception as error:
            error.add_note("In a worker:\n" + traceback.format_exc())
            connection.send((True, error))


if __name__ == "__main__":
    collect_less_often()
    _work(Connection(int(sys.argv[1])))
