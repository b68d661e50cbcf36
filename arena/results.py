"""Results as columns of numbers, and which of them are independent evidence."""

from collections.abc import Hashable, Iterable, Mapping
from struct import Struct
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from plyground.arena.elo import Games, Integers
from plyground.arena.records import FORFEITS, Played
from plyground.games import UserError

MAX_PLAYERS = 2000


class Result(NamedTuple):
    """One game, as far as ratings care. The first three fields are enough."""

    first: str
    second: str
    score: float
    """The first seat's: 1, 0.5 or 0."""
    pair: Hashable = None
    """The same for two players' seat-swapped games on one opening. None for a game that stands alone."""
    opening: str = ""
    moves: str = ""
    forfeit: bool = False
    seconds: tuple[float, float] = (0.0, 0.0)
    turns: tuple[int, int] = (0, 0)


Fields: TypeAlias = tuple[str, str, float, Hashable, str, str, bool, tuple[float, float], tuple[int, int]]
"""A `Result` as a plain tuple, which is quicker to make a million of."""


def result_of(first: str, second: str, played: Played, pair: Hashable = None) -> Result:
    score, moves, ending, plies, seconds, turns, _, _ = played
    opening = " ".join(moves.split(" ", plies)[:plies])
    return Result(first, second, score, pair, opening, moves, ending in FORFEITS, seconds, turns)


# Texts are kept as their hashes, and 0 stands for none.
_COLUMNS = {
    **dict.fromkeys(("first", "second", "pair", "opening", "moves"), "q"),
    **dict.fromkeys(("score", "first_seconds", "second_seconds"), "d"),
    **dict.fromkeys(("first_turns", "second_turns"), "i"),
    "forfeit": "?",
}
_ROW = np.dtype(list(_COLUMNS.items()))
_pack = Struct("=" + "".join(_COLUMNS.values())).pack
"""Fills a row in a third of the time that NumPy takes."""


class Results:
    """A growing collection that holds a million results in 73 MB."""

    def __init__(self, results: Iterable[Fields] = ()) -> None:
        self._numbers = _Numbering()
        self._parts = [np.empty(0, _ROW)]
        self.extend(results)

    def extend(self, results: Iterable[Fields]) -> None:
        numbers, part = self._numbers, bytearray()
        for first, second, score, pair, opening, moves, forfeit, seconds, turns in results:
            if score not in {0.0, 0.5, 1.0}:
                raise UserError(f"A game's score must be 1, 0.5 or 0, not {score!r}.")
            part += _pack(
                numbers[first],
                numbers[second],
                0 if pair is None else hash((pair,)),
                hash(opening),
                hash((moves, score)) if moves else 0,
                score,
                seconds[0],
                seconds[1],
                turns[0],
                turns[1],
                forfeit,
            )
        self._parts.append(np.frombuffer(part, _ROW))

    def rename(self, names: Mapping[str, str]) -> None:
        self._numbers = _Numbering({names[old]: number for old, number in self._numbers.items()})

    @property
    def names(self) -> list[str]:
        return list(self._numbers)

    @property
    def rows(self) -> NDArray[Any]:
        self._parts = [part for part in self._parts if len(part)] or self._parts[:1]
        if len(self._parts) > 1:
            self._parts = [np.concatenate(self._parts)]
        return self._parts[0]

    def evidence(self) -> tuple[Games, Games, int]:
        """Every game; those that are left when repeats count once; and the number of different games."""
        rows = self.rows
        first, second, score = (np.ascontiguousarray(rows[name]) for name in ("first", "second", "score"))
        alone = np.arange(len(rows))
        pair = np.where(rows["pair"] == 0, alone, rows["pair"])
        seating = first * MAX_PLAYERS + second
        pairing = np.minimum(first, second) * MAX_PLAYERS + np.maximum(first, second)
        start = _mix(pairing, rows["opening"])
        has_moves = rows["moves"] != 0
        if not has_moves.any():  # games without moves are never repeats
            every = Games(first, second, score, _number(_mix(start, pair)))
            return every, every, len(rows)
        line = _mix(seating, np.where(has_moves, rows["moves"], alone))
        # Two players always repeat an opening if each seating has only ever given one game from it.
        start_number, seated = _number(start), _number(_mix(start, seating))
        some_line = np.zeros(len(rows), np.int64)
        some_line[seated] = line
        varies = np.bincount(start_number, (line != some_line[seated]) | ~has_moves) > 0
        unit = _number(_mix(start, np.where(varies[start_number], pair, -1)))
        every = once = Games(first, second, score, unit)
        if _distinct(seen := _mix(unit, line)) < len(rows):  # counting is quicker than finding them
            kept = np.unique(seen, return_index=True)[1]
            once = Games(first[kept], second[kept], score[kept], unit[kept])
        return every, once, _distinct(line)


class _Numbering(dict[str, int]):
    def __missing__(self, name: str) -> int:
        if len(self) == MAX_PLAYERS:
            raise UserError(f"At most {MAX_PLAYERS:,} players can be rated together; these games have more.")
        self[name] = len(self)
        return self[name]


def _mix(one: Integers, other: Integers) -> Integers:
    """One 64-bit key for two columns."""
    key = (one * 0x2545F4914F6CDD1D + other).view(np.uint64)
    key = (key ^ key >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9)
    return (key ^ key >> np.uint64(32)).view(np.int64)


def _number(keys: Integers) -> Integers:
    return np.unique(keys, return_inverse=True)[1]


def _distinct(keys: Integers) -> int:
    return 1 + int(np.count_nonzero(np.diff(np.sort(keys))))
