"""A tournament's plan, and which of its games to play next."""

import hashlib
import heapq
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

from plyground.arena.clocks import DEFAULT_LIMITS, NO_CLOCK, Limits, TimeControl
from plyground.arena.openings import Opening, random_openings, read_openings, usual_plies
from plyground.arena.ratings import Anchor
from plyground.arena.sprt import Sprt
from plyground.games import Game, UserError

MAX_GAMES = 10_000_000
LARGEST_BATCH = 1000


@dataclass(frozen=True)
class Plan:
    games: int | None = None
    """For each pairing; an odd number rounds up. By default 20, or at most 20,000 under SPRT."""
    seed: int = 0
    opening_plies: int | None = None
    """Random moves before each pair. By default four, and fewer in a short game."""
    openings: Path | None = None
    """A file of openings, instead of random ones."""
    control: TimeControl = NO_CLOCK
    limits: Limits = DEFAULT_LIMITS
    gauntlet: bool = False
    """The first agent meets all the others, and they do not meet each other."""
    sprt: Sprt | None = None
    name: str | None = None
    """A named tournament continues where it stopped."""
    replace_changed: bool = False
    """Play the games of an agent that has changed anew, instead of refusing to continue."""
    anchor: Anchor | None = None

    def __post_init__(self) -> None:
        if self.games is not None and not 1 <= self.games <= MAX_GAMES:
            raise UserError(f"The games for each pairing must number from 1 to {MAX_GAMES:,}.")
        if self.opening_plies is not None and self.openings is not None:
            raise UserError("Give a number of opening plies or a file of openings, not both.")
        if not 0 <= (self.opening_plies or 0) < self.limits.max_plies:
            raise UserError(f"The opening plies must number from 0 to {self.limits.max_plies - 1:,}.")
        if self.name is not None and not (self.name.strip() and self.name.isprintable()):
            raise UserError("A tournament's name must be some printable text.")

    @property
    def rounds(self) -> int:
        return ((self.games or (20_000 if self.sprt else 20)) + 1) // 2

    def pairings(self, entrants: int) -> list[tuple[int, int]]:
        if self.sprt and entrants != 2:
            raise UserError(f"SPRT is a match between two agents, and there are {entrants}.")
        found = [pairing for pairing in combinations(range(entrants), 2) if not (self.gauntlet and pairing[0])]
        if (total := 2 * self.rounds * len(found)) > MAX_GAMES:
            raise UserError(f"A tournament may have {MAX_GAMES:,} games; this one would have {total:,}.")
        return found

    def book(self, game: Game) -> tuple[list[Opening], dict[str, Any]]:
        """The openings, which the rounds use in turn; and the settings that must not change on resuming."""
        plies = source = None
        if self.openings:
            openings = read_openings(game, Path(self.openings))
            source = hashlib.sha256(repr(openings).encode()).hexdigest()[:12]
        else:
            plies = usual_plies(game) if self.opening_plies is None else self.opening_plies
            openings = random_openings(game, self.rounds, plies, self.seed)
        sprt = self.sprt and ",".join(f"{number:g}" for number in asdict(self.sprt).values())
        settings = {"seed": self.seed, "opening_plies": plies, "openings": source, "sprt": sprt}
        return openings, settings | asdict(self.limits)


class Batch(NamedTuple):
    """Some of one pairing's games. Batches sort in the order in which they should be played."""

    block: int
    visitor: int
    start: int
    pairing: tuple[int, int]
    numbers: Sequence[int]


class Schedule:
    """The games still to play. A pairing's batches grow for as long as its jobs finish them in time.

    Starting a bot costs more than many games. So a block of as many as a worker has `room` for play each other,
    then stay to meet each later entrant in turn, and only then make way for the next block.
    """

    def __init__(self, workers: int, room: int) -> None:
        self.workers, self._block, self._waiting = workers, room, list[Batch]()
        self._sizes: dict[tuple[int, int], int] = {}

    def __bool__(self) -> bool:
        return bool(self._waiting)

    def add(self, pairing: tuple[int, int], numbers: Sequence[int]) -> None:
        if numbers:
            block, other_block = (entrant // self._block for entrant in pairing)
            visitor = 0 if other_block == block else pairing[1]
            heapq.heappush(self._waiting, Batch(block, visitor, numbers[0], pairing, numbers))

    def take(self) -> Batch:
        batch = heapq.heappop(self._waiting)
        size = min(self._sizes.get(batch.pairing, 1), len(batch.numbers) // self.workers + 1)
        self.add(batch.pairing, batch.numbers[size:])
        return batch._replace(numbers=batch.numbers[:size])

    def settle(self, batch: Batch, played: int) -> None:
        """Take back what a job had no time for."""
        self.add(batch.pairing, batch.numbers[played:])
        size = self._sizes.get(batch.pairing, 1)
        size = max(size, 4 * played) if played == len(batch.numbers) else max(played, 1)
        self._sizes[batch.pairing] = min(size, LARGEST_BATCH)

    def withdraw(self, entrants: Collection[int]) -> None:
        self._waiting = sorted(batch for batch in self._waiting if not set(batch.pairing) & set(entrants))
