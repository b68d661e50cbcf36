"""The sequential probability ratio test, on pairs of games: stop a match as soon as its answer is known."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from plyground.games import UserError

PAIR_SCORES = (0.0, 0.25, 0.5, 0.75, 1.0)


@dataclass(frozen=True)
class Sprt:
    """Is the first agent ahead by `elo0` at most (H0), or by `elo1` at least (H1)?"""

    elo0: float = 0.0
    elo1: float = 20.0
    alpha: float = 0.05
    """The chance of accepting H1 when H0 is true."""
    beta: float = 0.05
    """The chance of accepting H0 when H1 is true."""

    def __post_init__(self) -> None:
        if not -1000 <= self.elo0 < self.elo1 <= 1000:
            raise UserError("SPRT needs two gaps within 1,000 Elo, the lower first, as in 0,20.")
        if not (0 < self.alpha < 0.5 and 0 < self.beta < 0.5):
            raise UserError("SPRT's error rates must lie between 0 and 0.5.")

    @classmethod
    def parse(cls, text: str) -> "Sprt":
        try:
            numbers = [float(part) for part in text.split(",")]
        except ValueError:
            numbers = []
        if len(numbers) not in (2, 4):
            raise UserError(f"Cannot read the test {text!r}. Write ELO0,ELO1 or ELO0,ELO1,ALPHA,BETA, as in 0,20.")
        return cls(*numbers)

    @property
    def bounds(self) -> tuple[float, float]:
        # Wald's usual bounds let the two rates trade a little against each other; these hold each by itself.
        return math.log(self.beta), -math.log(self.alpha)

    def llr(self, pairs: Sequence[int]) -> float:
        """The log-likelihood ratio of H1 to H0, from how many pairs gave 0, 0.5, 1, 1.5 and 2 points."""
        return _shortfall(pairs, self.elo0) - _shortfall(pairs, self.elo1)


class SprtState(NamedTuple):
    verdict: Literal["H0", "H1"] | None
    llr: float
    lower: float
    upper: float
    pairs: tuple[int, ...]
    """How many gave the first agent 0, 0.5, 1, 1.5 and 2 points."""


class SprtRun:
    """A test under way. Give it the pairs in the order of the schedule, not in the order that they finish."""

    def __init__(self, test: Sprt) -> None:
        self.test = test
        self.state = SprtState(None, 0.0, *test.bounds, (0,) * 5)
        self._only_play: dict[Hashable, Hashable] = {}

    def add(self, points: float, opening: Hashable = None, play: Hashable = None) -> None:
        """The first agent's points in a pair. If `play` is all that this opening gives, it counts once."""
        if play is not None:
            if self._only_play.get(opening) == play:
                return
            self._only_play[opening] = None if opening in self._only_play else play
        pairs = tuple(count + (index == round(2 * points)) for index, count in enumerate(self.state.pairs))
        llr, (lower, upper) = self.test.llr(pairs), self.test.bounds
        self.state = SprtState("H1" if llr >= upper else "H0" if llr <= lower else None, llr, lower, upper, pairs)


def _shortfall(pairs: Sequence[int], elo: float) -> float:
    """The log-likelihood that is lost by fitting the pairs with the mean score that suits `elo`.

    That fit divides each observed share by `1 + tilt * (score - mean)`, with the tilt that maximises the sum.
    """
    mean = 1 / (1 + 10 ** (-elo / 400))
    terms = [(count, score - mean) for count, score in zip(pairs, PAIR_SCORES, strict=True) if count]
    low, high, tilt = -1 / (1 - mean), 1 / mean, 0.0
    for _ in range(50):  # Newton's method, kept within a shrinking bracket
        ratios = [(count, gap / (1 + tilt * gap)) for count, gap in terms]
        slope = sum(count * ratio for count, ratio in ratios)
        if abs(slope) < 1e-7:
            break
        low, high = (tilt, high) if slope > 0 else (low, tilt)
        step = tilt + slope / sum(count * ratio**2 for count, ratio in ratios)
        tilt = step if low < step < high else (low + high) / 2
    return sum(count * math.log1p(tilt * gap) for count, gap in terms)
