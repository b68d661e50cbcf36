"""An executor whose workers are fresh processes that die with their parent.

`multiprocessing` imports the caller's script again, needs real standard streams (Textual replaces them), and
leaves its workers running when the parent is killed.
"""

import subprocess
import sys
import traceback
from collections.abc import Callable
from concurrent.futures import Executor, Future
from multiprocessing.connection import Connection, Pipe
from queue import SimpleQueue
from threading import Thread
from typing import Any, TypeVar

from plyground.arena.processes import Child, python_module
from plyground.games import UserError

Value = TypeVar("Value")


class Workers(Executor):
    def __init__(self, count: int) -> None:
        self._queue: SimpleQueue[tuple[Future[Any], Any] | None] = SimpleQueue()
        self._workers = [_Worker(self._queue) for _ in range(count)]

    def submit(self, function: Callable[..., Value], /, *arguments: Any, **keywords: Any) -> Future[Value]:
        future: Future[Value] = Future()
        self._queue.put((future, (function, arguments, keywords)))
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """With `cancel_futures`, running jobs are cut short too."""
        for worker in self._workers:
            worker.cancelled = cancel_futures
            if cancel_futures and worker.busy:
                worker.child.kill()
            self._queue.put(None)
        for worker in self._workers if wait else ():
            worker.join()


class _Worker(Thread):
    """Hands jobs to one process, one at a time."""

    def __init__(self, queue: "SimpleQueue[tuple[Future[Any], Any] | None]") -> None:
        super().__init__(daemon=True)
        self.queue, self.busy, self.cancelled = queue, False, False
        self.connection, theirs = Pipe()
        with theirs:
            command, nowhere = python_module(__name__, str(theirs.fileno())), subprocess.DEVNULL
            self.child = Child(command, pass_fds=[theirs.fileno()], stdin=nowhere, stdout=nowhere, stderr=nowhere)
        self.start()

    def run(self) -> None:
        while task := self.queue.get():
            future, job = task
            self.busy = True
            if self.cancelled:
                future.cancel()
            if future.set_running_or_notify_cancel():
                failed, value = self._exchange(job)
                self.busy = False
                (future.set_exception if failed else future.set_result)(value)
            self.busy = False
        self.connection.close()
        self.child.end(patience=1.0)

    def _exchange(self, job: Any) -> tuple[bool, Any]:
        try:
            self.connection.send(job)
            return self.connection.recv()  # type: ignore[no-any-return]
        except (EOFError, OSError):
            self.child.end(patience=1.0)
            return True, UserError(f"A worker process {self.child.fate()}. The games that it had reported are kept.")
        except Exception as error:  # it could not be pickled
            return True, error


def _work(connection: Connection) -> None:
    while True:
        try:
            function, arguments, keywords = connection.recv()
        except EOFError:
            return
        try:
            connection.send((False, function(*arguments, **keywords)))
        except Exception as error:
            error.add_note("In a worker:\n" + traceback.format_exc())
            connection.send((True, error))


if __name__ == "__main__":
    _work(Connection(int(sys.argv[1])))
