"""An executor on a Dask cluster. Each thread of a Dask worker passes its jobs to a `Worker`, as a local run does.

So jobs meet the same conditions everywhere, hold no lock that Dask's heartbeat needs, and end with their run.
"""

import asyncio
import uuid
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock, get_ident
from typing import Any, TypeVar

from plyground.arena.fingerprints import product_hash
from plyground.arena.luggage import Luggage
from plyground.arena.processes import usable_cores
from plyground.arena.workers import Worker, WorkerLost, pack_call, settle
from plyground.games import UserError

try:
    from distributed import Client, KilledWorker, Reschedule, SchedulerPlugin, WorkerPlugin, get_worker
    from distributed.client import ClosedClientError
    from distributed.comm import get_address_host
except ModuleNotFoundError as error:
    raise UserError('A scheduler needs Dask. In the plyground folder: pip install ".[cluster]"') from error

PATIENCE = 5.0
"""Seconds to wait for the scheduler, and then for a first worker."""
RETRIES = 2
"""For a job whose process dies. Dask itself moves the jobs of a worker that it has lost."""

Value = TypeVar("Value")


class Cluster(Executor):
    def __init__(self, address: str, luggage: Luggage) -> None:
        self.address, self._run = address, f"plyground-{uuid.uuid4().hex}"
        self._cores: dict[str, int] = {}
        try:
            self._client: Any = Client(address, timeout=PATIENCE, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            raise UserError(f"No Dask scheduler answers at {address!r}. Give its tcp://HOST:PORT. ({error})") from error
        try:
            self._move_in(luggage)
        except BaseException:
            self._client.close()
            raise

    def submit(self, function: Callable[..., Value], /, *arguments: Any, **keywords: Any) -> Future[Value]:
        future: Future[Value] = Future()
        future.set_running_or_notify_cancel()
        call = pack_call(function, *arguments, **keywords)
        with self._explained():
            sent = self._client.submit(_answer, self._run, call, pure=False, retries=RETRIES)
        self._client.loop.add_callback(self._receive, sent, future)
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Running jobs are cut short."""
        self._client.close()

    def threads(self) -> int:
        """How many jobs can run at once. Workers may come and go."""
        with self._explained():
            return sum(self._client.nthreads().values())

    def hosts(self) -> dict[str, tuple[int, int]]:
        """The threads and the cores of each machine. A worker is asked only once, so this is cheap to repeat."""
        with self._explained():
            workers = self._client.nthreads()
            if new := list(workers.keys() - self._cores.keys()):
                self._cores |= self._client.run(usable_cores, workers=new, on_error="ignore")
        threads, cores = Counter[str](), Counter[str]()
        for address in workers.keys() & self._cores.keys():
            threads[host := get_address_host(address)] += workers[address]
            cores[host] = max(cores[host], self._cores[address])
        return {host: (threads[host], cores[host]) for host in threads}

    def _move_in(self, luggage: Luggage) -> None:
        try:
            self._client.wait_for_workers(1, timeout=PATIENCE)
            self._client.register_plugin(_Eviction(self._run, self._client.id))
            self._client.register_plugin(_Lodging(self._run, luggage))
        except TimeoutError:
            raise UserError(f"The cluster has no workers. Start one: dask worker {self.address}") from None
        except ImportError as error:
            raise UserError(f"The scheduler and each worker need plyground[cluster] installed: {error}.") from error
        except OSError as error:
            raise UserError(f"Cannot send the run's files to the workers: {error}.") from error

    async def _receive(self, sent: Any, future: Future[Any]) -> None:
        # Dask's own executor would leave the future open for ever if the scheduler were lost during this.
        try:
            with self._explained():
                answer = await sent
        except Exception as error:
            future.set_exception(error)
        else:
            settle(future, lambda: answer)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except KilledWorker as error:
            raise UserError("One job has ended several workers in turn. What was done so far is kept.") from error
        except (CancelledError, asyncio.CancelledError, ClosedClientError, OSError) as error:
            raise UserError(f"The scheduler at {self.address} is gone. What was done so far is kept.") from error


class _Lodging(WorkerPlugin):  # type: ignore[misc]
    """A run's files and processes on one Dask worker. The scheduler sends it to those that join later too."""

    def __init__(self, name: str, luggage: Luggage) -> None:
        self.name, self.luggage, self.product = name, luggage, product_hash()

    def setup(self, worker: Any) -> None:
        self.root = TemporaryDirectory(prefix="plyground-", dir=worker.local_directory)
        self.folder, self.environment = self.luggage.unpack(Path(self.root.name))
        self.luggage.files.clear()
        self.workers: dict[int, Worker] = {}
        self.lock, self.is_open, self.address = Lock(), True, worker.address

    def answer(self, call: bytes) -> bytes:
        if self.product != product_hash():  # its agents would play under names that are not theirs
            raise UserError(f"The worker {self.address} has another version of plyground. Install the same on all.")
        with self.lock:
            if not self.is_open:
                raise Reschedule
            if get_ident() not in self.workers:
                self.workers[get_ident()] = Worker(cwd=self.folder, env=self.environment)
        try:
            return self.workers[get_ident()].answer(call)
        except WorkerLost:
            with self.lock:
                del self.workers[get_ident()]
            if self.is_open:
                raise
            raise Reschedule from None

    def teardown(self, worker: Any) -> None:
        with self.lock:
            self.is_open = False
            for each in self.workers.values():
                each.child.end()
        self.root.cleanup()


def _answer(run: str, call: bytes) -> bytes:
    worker = get_worker()
    lodging = worker.plugins.get(run)
    if lodging is None and worker.status.name.startswith("clos"):
        raise Reschedule
    if lodging is None:
        raise UserError("The connection to the scheduler broke, which ended the run. What was done so far is kept.")
    try:
        return lodging.answer(call)  # type: ignore[no-any-return]
    except OSError as error:
        raise UserError(f"The worker {worker.address} cannot start a process: {error}.") from error


class _Eviction(SchedulerPlugin):  # type: ignore[misc]
    """Clears the workers when a run's coordinator leaves, even if it was killed."""

    def __init__(self, name: str, client: str) -> None:
        self.name, self.client = name, client

    def remove_client(self, scheduler: Any, client: str) -> None:
        if client == self.client:
            scheduler.remove_plugin(self.name)
            self.clearing = asyncio.create_task(scheduler.unregister_worker_plugin(None, self.name))
