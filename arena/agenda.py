"""Which of a tournament's games to play next."""

import heapq
from collections.abc import Collection, Sequence
from typing import NamedTuple

LARGEST_BATCH = 1000


class Batch(NamedTuple):
    """Some of one pairing's games. Batches sort in the order in which they should be played."""

    block: int
    visitor: int
    start: int
    pairing: tuple[int, int]
    numbers: Sequence[int]


class Agenda:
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
