"""The commands that reach a hosted agent. No thread listens: a search hears `stop` by checking its flag."""

import os
import select
import time
from collections import deque
from collections.abc import Callable
from threading import Event

from plyground.games import UserError

LONGEST_COMMAND = 2**22


class Listener(Event):
    """The source of commands, and the stop flag of the search that the last one began."""

    def __init__(self, descriptor: int, say: Callable[[str], None]) -> None:
        super().__init__()
        self._descriptor, self._say = descriptor, say
        self._commands: deque[list[str]] = deque()
        self._partial, self._ended, self._stopped, self._endless = b"", False, False, False

    def next_command(self) -> list[str]:
        """Its words; `quit` once the input has ended."""
        while not (self._commands or self._ended):
            self._read()
        words = self._commands.popleft() if self._commands else ["quit"]
        self._stopped, self._endless = False, "infinite" in words
        return words

    def is_set(self) -> bool:
        return self.wait(0)

    def set(self) -> None:
        self._stopped = True

    def wait(self, timeout: float | None = None) -> bool:
        deadline = None if timeout is None else time.monotonic() + timeout
        while not self._heard_stop():
            left = None if deadline is None else max(deadline - time.monotonic(), 0)
            if not select.select([] if self._ended else [self._descriptor], [], [], left)[0]:
                return False
            self._read()
        return True

    def _heard_stop(self) -> bool:
        while self._commands and self._commands[0] == ["isready"]:
            self._commands.popleft()
            self._say("readyok")
        for words in self._commands:
            if words[0] == "go":  # what follows is for a later search
                break
            self._stopped |= words[0] in ("stop", "quit")
        return self._stopped or (self._ended and self._endless)

    def _read(self) -> None:
        data = os.read(self._descriptor, 2**16)
        self._ended = not data
        *lines, self._partial = (self._partial + (data or b"\n")).split(b"\n")
        if len(self._partial) > LONGEST_COMMAND:
            raise UserError("A command may hold 4 MB, and this one is longer.")
        for line in lines:
            if words := line.decode(errors="replace").split():
                self._commands.append(words)
