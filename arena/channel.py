"""Lines to and from an engine's process. Whatever the engine does, no call here blocks for long."""

import os
import select
import subprocess
import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from plyground.arena.processes import Child, memory_mb
from plyground.arena.records import KEPT_OUTPUT, Ending, Forfeit

TICK = 0.02
"""The longest wait, in seconds, between looks at the clock, the stop flag and the engine's memory."""
LONGEST_LINE = 2**20


class Channel:
    def __init__(self, command: Sequence[str], memory_limit_mb: float, folder: Path | None = None) -> None:
        pipe = subprocess.PIPE
        self.child = Child(command, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0, cwd=folder)
        process = self.child.process
        assert process.stdin and process.stdout and process.stderr
        self._pipes = (process.stdin, process.stdout, process.stderr)
        self._input, self._answers, self._chatter = (pipe.fileno() for pipe in self._pipes)
        for descriptor in (self._input, self._answers, self._chatter):
            os.set_blocking(descriptor, False)
        self._poll = select.poll()
        self._poll.register(self._answers, select.POLLIN)
        self._poll.register(self._chatter, select.POLLIN)
        self._unsent = self._partial = self._output = b""
        self._lines: deque[bytes] = deque()
        self._memory_limit, self._family = memory_limit_mb, self.child.family()
        self._weighed_at = self._counted_at = time.monotonic()
        self.own_memory_mb = 0.0
        """Less the libraries that it shares with other processes."""

    def send(self, text: str = "") -> None:
        """What the pipe cannot take now goes during later calls to `receive`."""
        self._unsent += text.encode()
        try:
            self._unsent = self._unsent[os.write(self._input, self._unsent) :]
        except BlockingIOError:
            pass
        except BrokenPipeError:
            self._unsent = b""  # `receive` finds out why

    def receive(self) -> str | None:
        """The next line, or None if there is none within a tick. Raises `Forfeit` if the engine is gone."""
        if not self._lines:
            self._wait()
        return self._lines.popleft().decode(errors="replace").strip() if self._lines else None

    def keep(self, output: bytes) -> None:
        """Add to the end of the engine's output, which explains a forfeit."""
        self._output = (self._output + output)[-KEPT_OUTPUT:]

    def forget_output(self) -> None:
        self._output = b""

    def fail(self, ending: Ending, detail: str) -> Forfeit:
        """End the engine, and give the fault with its last words."""
        self.close()
        return Forfeit(ending, detail[:1000], self._output.decode(errors="replace"))

    def close(self, patience: float = 0.0) -> None:
        if self._pipes[0].closed:
            return
        family = {*self._family, *self.child.family()}
        self.child.end(patience)
        for process in family:  # some may have left the child's group
            with suppress(psutil.Error):
                process.kill()
        self.keep(self._partial + _read(self._chatter))
        for pipe in self._pipes:
            pipe.close()

    def _wait(self) -> None:
        if self._unsent:
            self.send()
        ready = self._poll.poll(TICK * 1000)
        for descriptor, _ in ready:
            data = _read(descriptor)
            if descriptor == self._chatter:
                self.keep(data)
                if not data:
                    self._poll.unregister(descriptor)
            elif data:
                *lines, rest = (self._partial + data).split(b"\n")
                self._lines.extend(lines)
                self._partial = rest if len(rest) < LONGEST_LINE else b"..."
            else:
                raise self._gone()
        if (now := time.monotonic()) > self._weighed_at + TICK:
            # A process that it started may hold the pipes open after its own end.
            if not ready and self.child.process.poll() is not None and not self._poll.poll(0):
                raise self._gone()
            self._weigh(now, idle=not ready)

    def _gone(self) -> Forfeit:
        self.close(patience=1.0)
        return self.fail("crash", self.child.fate())

    def _weigh(self, now: float, idle: bool) -> None:
        # Finding its children is slow, so that is mostly done while there is nothing else to do.
        if now > self._counted_at + (1 if idle else 30):
            self._family, self._counted_at = self.child.family(), now
        whole, shared = memory_mb(self._family)
        self.own_memory_mb, self._weighed_at = whole - shared, now
        if whole > self._memory_limit:
            raise self.fail("memory", f"used {whole:,.0f} MB, of {self._memory_limit:,.0f} MB allowed")


def _read(descriptor: int) -> bytes:
    try:
        return os.read(descriptor, 2**16)
    except BlockingIOError:
        return b""
