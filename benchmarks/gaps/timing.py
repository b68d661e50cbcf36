"""A measured gap, and the clocks that measure one."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from typing import NamedTuple

PYTHON, COMMAND, TUI = "Python", "command", "TUI"


class Gap(NamedTuple):
    feature: str
    interface: str
    size: str
    seconds: float
    floor: float
    floor_is: str
    megabytes: float = 0
    """The peak memory of a command's largest process."""

    @property
    def ratio(self) -> float:
        return self.seconds / self.floor

    @property
    def key(self) -> str:
        return f"{self.feature}, {self.interface}, {self.size}"


def timed(work: Callable[[], object], at_least: float = 0.0) -> float:
    """The shortest time of as many runs as fill `at_least` seconds: noise only ever adds."""
    times = []
    while not times or sum(times) < at_least:
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def python(*arguments: object, **environment: str) -> tuple[float, float]:
    """The seconds and the peak megabytes of a fresh interpreter."""
    started = time.perf_counter()
    # A small process starts it, for a child's peak counts that of the process which it was forked from.
    parent = "import os, subprocess, sys; _, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=-3).pid, 0)"
    command = [sys.executable, "-S", "-c", f"{parent}; print(usage.ru_maxrss); sys.exit(status != 0)", sys.executable]
    done = subprocess.run(
        [*command, *map(str, arguments)], capture_output=True, text=True, env=os.environ | environment
    )
    if done.returncode:
        raise RuntimeError(f"{arguments} failed:\n{done.stderr}")
    return time.perf_counter() - started, int(done.stdout) / (2**20 if sys.platform == "darwin" else 2**10)


def command(feature: str, size: str, arguments: list[object], floor: float, floor_is: str, **environment: str) -> Gap:
    seconds, megabytes = python("-m", "plyground.tui", *arguments, **environment)
    return Gap(feature, COMMAND, size, seconds, floor, floor_is, megabytes)


def importing(libraries: str) -> float:
    return min(python("-c", f"import {libraries}")[0] for _ in range(2))
