"""From results to standings and a crosstable."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from plyground.arena.elo import Fit, Integers, Reals
from plyground.arena.results import Result, Results
from plyground.games import UserError
from plyground.games.errors import suggest

Anchor: TypeAlias = tuple[str, float] | str
"""A player and the rating that it is to have; as text, `NAME=ELO`, or `NAME` for 0."""


class Standing(NamedTuple):
    name: str
    elo: float
    low: float
    high: float
    """`low` to `high` is the 95% interval."""
    games: int
    wins: int
    draws: int
    losses: int
    forfeits: int
    """Those of the losses that came from a fault."""
    score: float
    score_as_first: float | None
    score_as_second: float | None
    seconds_per_move: float | None
    los: float | None
    """Likelihood of superiority over the next player of its group."""
    group: int
    """Counts from 1. No games link two groups, so their ratings cannot be compared."""
    identity: str | None = None


class Tally(NamedTuple):
    wins: int
    draws: int
    losses: int

    @property
    def score(self) -> float:
        return (self.wins + self.draws / 2) / sum(self)


@dataclass(frozen=True)
class Ratings:
    standings: list[Standing]
    """By group, and then from the strongest down."""
    first_move_advantage: float
    first_move_interval: tuple[float, float]
    games: int
    distinct_games: int
    repeats: int
    """Games that count in the estimates but not in the intervals, as they only repeat others."""
    crosstable: Mapping[str, Mapping[str, Tally]] = field(repr=False)
    """Each player's tally against each opponent that it met."""
    _evidence: Fit = field(repr=False, compare=False)
    _contrasts: Reals = field(repr=False, compare=False)

    def __getitem__(self, name: str) -> Standing:
        return self.standings[self._rank(name)]

    def los(self, one: str, other: str) -> float | None:
        """The likelihood that `one` is the stronger, or None if no games link the two."""
        if self[one].group != self[other].group:
            return None
        return self._evidence.superiority(self._contrasts[[self._rank(one)]] - self._contrasts[self._rank(other)])[0]

    @property
    def groups(self) -> list[list[str]]:
        numbers = sorted({row.group for row in self.standings})
        return [[row.name for row in self.standings if row.group == number] for number in numbers]

    @property
    def notes(self) -> list[str]:
        """What a reader must know before trusting the table."""
        notes = []
        if len(groups := self.groups) > 1:
            named = "; ".join(f"group {number}: {', '.join(names)}" for number, names in enumerate(groups, 1))
            notes.append(f"No games link these groups, so compare ratings only within one ({named}).")
        if self.repeats:
            notes.append(
                f"{self.repeats:,} of the {self.games:,} games repeat others move for move; "
                f"the intervals rest on the other {self.games - self.repeats:,}."
            )
        return notes

    def document(self) -> dict[str, Any]:
        """All of it, ready for JSON."""
        return {
            "games": self.games,
            "distinct_games": self.distinct_games,
            "repeats": self.repeats,
            "standings": [row._asdict() for row in self.standings],
            "first_move_advantage": self.first_move_advantage,
            "first_move_interval": self.first_move_interval,
            "crosstable": {
                name: {opponent: tally._asdict() for opponent, tally in row.items()}
                for name, row in self.crosstable.items()
            },
            "groups": self.groups,
            "notes": self.notes,
        }

    def _rank(self, name: str) -> int:
        return _position(name, [row.name for row in self.standings])


def rate(
    results: Iterable[Result] | Results, *, anchor: Anchor | None = None, identities: Mapping[str, str] | None = None
) -> Ratings:
    """Elo with mean 0 in each group, or measured from the `anchor`: a player's name and its rating."""
    results = results if isinstance(results, Results) else Results(results)
    names, size = results.names, len(results.names)
    every, once, distinct = results.evidence()
    estimate = Fit(every, size)
    evidence = estimate if once is every else Fit(once, size)
    # Wins, draws and losses of the row against the column: as the first seat, and in all.
    cells = (every.first * size + every.second) * 3 + (2 - 2 * every.score).astype(int)
    as_first = np.bincount(cells, minlength=3 * size * size).reshape(size, size, 3)
    as_first[range(size), range(size)] = 0  # playing oneself says nothing of one's strength
    tallies = as_first + as_first.transpose(1, 0, 2)[:, :, ::-1]
    group = _groups(tallies.any(axis=2), names)

    contrasts, offset = _measures(group, find_anchor(anchor, names) if anchor else None)
    elo = contrasts @ estimate.elo + offset
    low, high = evidence.interval(contrasts)
    # Repeats may have carried the estimate away from where the evidence alone puts it.
    drift = contrasts @ (estimate.elo - evidence.elo)
    low, high = low + np.minimum(drift, 0) + offset, high + np.maximum(drift, 0) + offset

    order = sorted(range(size), key=lambda player: (group[player], -_tidy(elo[player]), names[player]))
    neighbours = [pair for pair in pairwise(order) if group[pair[0]] == group[pair[1]]]
    above, below = np.array(neighbours, int).reshape(-1, 2).T
    los = dict(zip(above, evidence.superiority(contrasts[above] - contrasts[below]), strict=True))
    forfeits, pace = _conduct(results)

    def standing(player: int) -> Standing:
        tally = Tally(*tallies[player].sum(axis=0).tolist())
        return Standing(
            name=names[player],
            elo=_tidy(elo[player]),
            low=_tidy(low[player]),
            high=_tidy(high[player]),
            games=sum(tally),
            wins=tally.wins,
            draws=tally.draws,
            losses=tally.losses,
            forfeits=forfeits[player],
            score=tally.score if sum(tally) else 0.5,
            score_as_first=_score(as_first[player].sum(axis=0)),
            score_as_second=_score(as_first[:, player].sum(axis=0)[::-1]),
            seconds_per_move=pace[player],
            los=los.get(player),
            group=int(group[player]),
            identity=(identities or {}).get(names[player]),
        )

    def row(player: int) -> dict[str, Tally]:
        met = np.array(order)[tallies[player, order].any(axis=1)]
        return {names[other]: Tally(*each) for other, each in zip(met, tallies[player, met].tolist(), strict=True)}

    return Ratings(
        standings=[standing(player) for player in order],
        first_move_advantage=_tidy(elo[-1]),
        first_move_interval=(_tidy(low[-1]), _tidy(high[-1])),
        games=len(every.score),
        distinct_games=distinct,
        repeats=len(every.score) - len(once.score),
        crosstable={names[player]: row(player) for player in order},
        _evidence=evidence,
        _contrasts=contrasts[order],
    )


def _measures(group: Integers, anchor: tuple[int, float] | None) -> tuple[Reals, Reals]:
    """Only gaps can be measured: each rating is one to its group's mean, or to the anchor, plus an offset."""
    size, linked = len(group), group[:, None] == group
    reference, offset = linked / linked.sum(axis=1, keepdims=True), np.zeros(size + 1)
    if anchor:
        fixed, level = anchor
        reference[linked[fixed]], offset[:-1][linked[fixed]] = np.arange(size) == fixed, level
    contrasts = np.eye(size + 1)
    contrasts[:-1, :-1] -= reference
    return contrasts, offset


def find_anchor(anchor: Anchor, names: list[str]) -> tuple[int, float]:
    """The anchor's place among the names, and its rating."""
    if isinstance(anchor, str):
        # A name may itself end in something like =100, so the whole text is tried first.
        match = None if anchor in names else re.fullmatch(r"(.+)=\s*([-+]?\d{1,6}(?:\.\d*)?)", anchor)
        anchor = (match[1].strip(), float(match[2])) if match else (anchor, 0.0)
    return _position(anchor[0], names), anchor[1]


def _groups(met: Any, names: list[str]) -> Integers:
    """Numbers the sets of players that chains of games link: the largest first, and then by name."""
    unseen, found = np.ones(len(met), bool), list[list[int]]()
    for player in sorted(range(len(met)), key=names.__getitem__):
        members, reached = [], [player] if unseen[player] else []
        while reached:
            unseen[reached] = False
            members += reached
            reached = np.flatnonzero(met[reached].any(axis=0) & unseen).tolist()
        found.append(members)
    group = np.zeros(len(met), np.int64)
    for number, members in enumerate(sorted(found, key=len, reverse=True), 1):
        group[members] = number
    return group


def _conduct(results: Results) -> tuple[list[int], list[float | None]]:
    """Each player's forfeits, and its mean time for a move."""
    rows, size = results.rows, len(results.names)
    faults = rows[rows["forfeit"] & (rows["first"] != rows["second"])]
    forfeits = np.bincount(np.where(faults["score"] == 0, faults["first"], faults["second"]), minlength=size)
    seconds, turns = (
        np.bincount(rows["first"], rows[f"first_{column}"], size)
        + np.bincount(rows["second"], rows[f"second_{column}"], size)
        for column in ("seconds", "turns")
    )
    return forfeits.tolist(), [float(s / t) if t else None for s, t in zip(seconds, turns, strict=True)]


def _position(name: str, names: list[str]) -> int:
    if name not in names:
        raise UserError(f"No rated player is named {name!r}. {suggest(name, names)}")
    return names.index(name)


def _score(counts: Integers) -> float | None:
    return Tally(*counts.tolist()).score if counts.any() else None


def _tidy(elo: Any) -> float:
    return round(float(elo), 2) + 0.0  # adding zero turns -0.0 into 0.0
