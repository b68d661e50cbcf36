"""How long an agent may take, and how much memory."""

import re
from dataclasses import dataclass

from plyground.games import UserError
from plyground.games.protocol import MAX_PLIES

DAY = 86_400.0


@dataclass(frozen=True)
class TimeControl:
    """Seconds for each move, or for the game with an increment after each move, or neither."""

    move_time: float | None = None
    base: float | None = None
    increment: float = 0.0

    def __post_init__(self) -> None:
        if self.move_time is not None and self.base is not None:
            raise UserError("Give a time for each move or a clock for the game, not both.")
        times = [seconds for seconds in (self.move_time, self.base) if seconds is not None]
        if not (all(0 < seconds <= DAY for seconds in times) and 0 <= self.increment <= DAY):
            raise UserError("A time must be a number of seconds above 0, up to a day.")

    @classmethod
    def parse(cls, move_time: float | None = None, clock: str | None = None) -> "TimeControl":
        """From the command line's two options. A clock is `BASE` or `BASE+INCREMENT`, in seconds."""
        if clock is None:
            return cls(move_time)
        match = re.fullmatch(r"\s*(\d*\.?\d+)\s*(?:\+\s*(\d*\.?\d+)\s*)?", clock)
        if not match:
            raise UserError(f"Cannot read the clock {clock!r}. Write BASE+INCREMENT in seconds, as in 10+0.1.")
        return cls(move_time, float(match[1]), float(match[2] or 0))

    def __bool__(self) -> bool:
        return self.move_time is not None or self.base is not None

    def __str__(self) -> str:
        if self.base is not None:
            return f"{self.base:g}+{self.increment:g} s"
        return "" if self.move_time is None else f"{self.move_time:g} s a move"


@dataclass(frozen=True)
class Limits:
    """What keeps a run from hanging or from filling the machine."""

    margin: float = 0.25
    """Seconds by which an agent may overstep its clock."""
    move_limit: float = 30.0
    """Seconds for a move where there is no clock."""
    start_up: float = 60.0
    """Seconds for an agent's own process to load, and to get ready for each game."""
    memory_mb: int = 2048
    """For an agent's own process, with its children."""
    max_plies: int = MAX_PLIES
    """A game this long is a draw."""

    def __post_init__(self) -> None:
        if not (0 <= self.margin <= DAY and 0 < self.move_limit <= DAY and 0 < self.start_up <= DAY):
            raise UserError("A time limit must be a number of seconds above 0, up to a day.")
        if self.memory_mb < 1 or not 1 <= self.max_plies <= 100_000:
            raise UserError("The memory limit must be at least 1 MB, and the ply cap from 1 to 100,000.")

    def allowance(self, seconds: float | None) -> float:
        """How long a move may really take, when its clock shows `seconds`."""
        return self.move_limit if seconds is None else seconds + self.margin


NO_CLOCK, DEFAULT_LIMITS = TimeControl(), Limits()
