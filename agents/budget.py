"""Cuts a compiled search into short slices, between which Python sees the clock, the stop flag and Ctrl-C."""

import math
from time import perf_counter

from plyground.agents.protocol import Turn

SLICE_SECONDS = 0.02
REPORT_SECONDS = 0.1


class Budget:
    def __init__(self, turn: Turn, limit: int | None, first_slice: int) -> None:
        self.spent = 0
        self._turn = turn
        self._limit = math.inf if limit is None else limit
        self._first_slice = first_slice
        self._started = self._reported = perf_counter()
        # The margin leaves time to answer.
        self._seconds = math.inf if turn.seconds is None else turn.seconds - min(0.04 * turn.seconds, 0.02)

    @property
    def left(self) -> float:
        """How much more work is allowed, if time does not run out first."""
        return self._limit - self.spent

    def next_slice(self) -> int:
        """How much work to do next, by the rate so far; 0 once the budget is spent. The first is never 0."""
        if not self.spent:
            return int(min(self._first_slice, self._limit))
        elapsed = perf_counter() - self._started
        left = self._seconds - elapsed
        if self._turn.stop.is_set() or left <= 0:
            return 0
        affordable = self.spent / elapsed * min(SLICE_SECONDS, 0.7 * left)
        return int(min(affordable + 1, 32 * self.spent, self.left))

    def report_due(self) -> bool:
        if self._turn.report is None or perf_counter() - self._reported < REPORT_SECONDS:
            return False
        self._reported = perf_counter()
        return True
