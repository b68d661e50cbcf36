"""From results to standings and a crosstable."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from plyground.arena.elo import Integers, Reals, fit
from plyground.arena.results import Result, Results
from plyground.games import UserError
from plyground.games.errors import suggest

Z95 = NormalDist().inv_cdf(0.975)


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
    _superiority: Reals = field(repr=False, compare=False)

    def __getitem__(self, name: str) -> Standing:
        return self.standings[self._rank(name)]

    def los(self, one: str, other: str) -> float | None:
        """The likelihood that `one` is the stronger, or None if no games link the two."""
        return _likelihood(self._superiority[self._rank(one), self._rank(other)])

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
    results: Iterable[Result] | Results,
    *,
    anchor: tuple[str, float] | None = None,
    identities: Mapping[str, str] | None = None,
) -> Ratings:
    """Elo with mean 0 in each group, or measured from the `anchor`: a player's name and its rating."""
    results = results if isinstance(results, Results) else Results(results)
    names, size = results.names, len(results.names)
    every, once, distinct = results.evidence()
    estimate = fit(every, size)
    evidence = estimate if once is every else fit(once, size)
    counts = np.bincount(
        (every.first * size + every.second) * 3 + (2 - 2 * every.score).astype(int), minlength=3 * size * size
    ).reshape(size, size, 3)  # wins, draws and losses of the row as first seat against the column
    counts[range(size), range(size)] = 0  # playing oneself says nothing of one's strength
    tallies = counts + counts.transpose(1, 0, 2)[:, :, ::-1]
    group = _groups(tallies.any(axis=2))
    linked = group[:, None] == group

    # Only gaps can be measured: each rating is a gap to its group's mean, or to the anchor.
    measure, offset = np.eye(size + 1), np.zeros(size + 1)
    reference = linked / linked.sum(axis=1, keepdims=True)
    if anchor:
        fixed = _position(anchor[0], names)
        reference[linked[fixed]], offset[:-1][linked[fixed]] = np.eye(size)[fixed], anchor[1]
    measure[:-1, :-1] -= reference
    elo, supported = measure @ estimate.elo + offset, measure @ evidence.elo + offset
    covariance = measure @ evidence.covariance @ measure.T
    variance = np.maximum(np.diag(covariance), 0)
    low = np.minimum(elo, supported) - Z95 * np.sqrt(variance)
    high = np.maximum(elo, supported) + Z95 * np.sqrt(variance)
    gap_error = np.sqrt(np.maximum(variance[:, None] + variance - 2 * covariance, 1e-12))
    superiority = np.where(linked, ((supported[:, None] - supported) / gap_error)[:-1, :-1], np.nan)

    # The largest group comes first; ties fall to the names, never to the order of the games.
    title = {g: (-np.sum(group == g), min(names[p] for p in np.flatnonzero(group == g))) for g in set(group)}
    numbers = {g: number for number, g in enumerate(sorted(title, key=title.__getitem__), 1)}
    order = sorted(range(size), key=lambda p: (numbers[group[p]], -round(elo[p], 6), names[p]))
    forfeits, pace = _conduct(results)
    standings = []
    for player, below in zip(order, [*order[1:], None], strict=False):
        tally = Tally(*tallies[player].sum(axis=0).tolist())
        standings.append(
            Standing(
                names[player],
                *(_tidy(column[player]) for column in (elo, low, high)),
                sum(tally),
                *tally,
                forfeits=forfeits[player],
                score=tally.score if sum(tally) else 0.5,
                score_as_first=_score(counts[player].sum(axis=0)),
                score_as_second=_score(counts[:, player].sum(axis=0)[::-1]),
                seconds_per_move=pace[player],
                los=None if below is None else _likelihood(superiority[player, below]),
                group=numbers[group[player]],
                identity=(identities or {}).get(names[player]),
            )  # type: ignore[misc,arg-type]
        )
    met = tallies.tolist()
    return Ratings(
        standings=standings,
        first_move_advantage=_tidy(elo[-1]),
        first_move_interval=(_tidy(low[-1]), _tidy(high[-1])),
        games=len(every.score),
        distinct_games=distinct,
        repeats=len(every.score) - len(once.score),
        crosstable={names[p]: {names[q]: Tally(*met[p][q]) for q in order if any(met[p][q])} for p in order},
        _superiority=superiority[np.ix_(order, order)],
    )


def _groups(met: Any) -> Integers:
    """For each player, the lowest-numbered one that a chain of games leads to."""
    group = np.full(len(met), -1)
    for player in range(len(met)):
        reached = np.array([player] if group[player] < 0 else [], int)
        while len(reached):
            group[reached] = player
            reached = np.flatnonzero(met[reached].any(axis=0) & (group < 0))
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


def _likelihood(standard_errors: float) -> float | None:
    return None if math.isnan(standard_errors) else NormalDist().cdf(standard_errors)


def _tidy(elo: float) -> float:
    return round(float(elo), 2) + 0.0  # adding zero turns -0.0 into 0.0
