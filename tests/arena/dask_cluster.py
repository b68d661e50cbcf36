"""A real Dask cluster on loopback, started with the commands that the docs give."""

import json
import subprocess
import sys
from contextlib import suppress

import psutil
from distributed import Client

from tests.arena.helpers import eventually

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class DaskCluster:
    def __init__(self, folder, workers=2):
        self.folder, self.processes = folder, []
        found = folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port", "0", "--scheduler-file", found)
        eventually(lambda: found.exists() and found.read_text().rstrip().endswith("}"))
        self.address = json.loads(found.read_text())["address"]
        self.client = Client(self.address, set_as_default=False)
        self.workers = [self.add_worker() for _ in range(workers)]
        self.client.wait_for_workers(workers) if workers else None

    def add_worker(self, *options):
        return self._start(
            "worker", self.address, "--nthreads", "1", "--no-nanny", "--local-directory", self.folder, *options
        )

    def children(self):
        """The processes that runs have started on the workers."""
        found = []
        for process in self.processes:
            with suppress(psutil.NoSuchProcess):
                found += psutil.Process(process.pid).children(recursive=True)
        return found

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.client.close()
        for process in self.processes:
            process.kill()
            process.wait()

    def _start(self, *arguments):
        command = [sys.executable, "-m", "dask", *map(str, arguments), *LOOPBACK]
        self.processes.append(subprocess.Popen(command, cwd=self.folder, stderr=subprocess.DEVNULL))
        return self.processes[-1]
