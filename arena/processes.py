"""Child processes that never outlive their parent."""

import math
import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

_ONE_THREAD = (
    "OMP_NUM_THREADS",
    "MKL_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMBA_NUM_THREADS",
)
_ENVIRONMENT = {**dict.fromkeys(_ONE_THREAD, "1"), "PYTHONHASHSEED": "0", "PYTHONUNBUFFERED": "1"}


def python_module(name: str, *arguments: str) -> list[str]:
    """A command that runs a module. With -P, a `random.py` in the current folder shadows nothing."""
    return [sys.executable, "-P", "-m", name, *arguments]


class Child:
    """A fresh process (never a fork) on one thread, in a process group with a guard.

    The guard is a shell that waits on a pipe from us. However we end, SIGKILL included, the pipe closes, and
    the guard kills the group: the child, and all that the child has started.
    """

    def __init__(self, command: Sequence[str], env: Mapping[str, str] | None = None, **options: Any) -> None:
        self._guard = subprocess.Popen(
            ["/bin/sh", "-c", "read _; kill -s KILL 0"],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            process_group=0,
        )
        try:
            environment = {**os.environ, **_ENVIRONMENT, **(env or {})}
            self.process = subprocess.Popen(command, process_group=self._guard.pid, env=environment, **options)
        except BaseException:
            self._guard.communicate()
            raise

    def kill(self) -> None:
        """Safe from any thread, and more than once."""
        if self._guard.returncode is None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._guard.pid, signal.SIGKILL)
        self.process.kill()  # it may have left the group

    def end(self, patience: float = 0.0) -> None:
        """Give the child a moment to leave by itself, then kill whatever is left."""
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(patience)
        self.kill()
        self.process.wait()
        if self._guard.returncode is None:
            self._guard.communicate()

    def fate(self) -> str:
        """How the child ended, as part of a sentence."""
        code = self.process.returncode
        if code is not None and code < 0:
            return f"was killed by signal {-code} ({signal.strsignal(-code)})"
        return f"exited with status {code}"

    def family(self) -> list[psutil.Process]:
        """The child and its descendants. Finding them reads the whole process table."""
        with suppress(psutil.Error):
            child = psutil.Process(self.process.pid)
            return [child, *child.children(recursive=True)]
        return []


def memory_mb(processes: Sequence[psutil.Process]) -> tuple[float, float]:
    """All that the processes hold; and the part that others may share, where the system tells."""
    whole = shared = 0
    for process in processes:
        with suppress(psutil.Error):
            held = process.memory_info()
            whole, shared = whole + held.rss, shared + getattr(held, "shared", 0)
    return whole / 2**20, shared / 2**20


def usable_cores() -> int:
    """The cores on which games can run without slowing each other."""
    cores = psutil.cpu_count(logical=False) or os.cpu_count() or 1
    if hasattr(os, "sched_getaffinity"):
        cores = min(cores, len(os.sched_getaffinity(0)))
    with suppress(OSError, ValueError):  # a container's quota
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        cores = min(cores, math.floor(int(quota) / int(period)))
    return max(cores, 1)


def usable_memory_mb() -> float:
    total = psutil.virtual_memory().total
    with suppress(OSError, ValueError):  # a container's quota
        total = min(total, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return total / 2**20
