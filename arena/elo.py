"""Elo ratings by maximum likelihood, with intervals whose unit is the seat-swapped pair.

The first seat expects to score `1 / (1 + 10 ** -((first - second + advantage) / 400))`; a draw is half a point.
Inside this module, ratings are in natural units (logits), and the advantage is the last parameter.
"""

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Integers: TypeAlias = NDArray[np.int64]
Reals: TypeAlias = NDArray[np.float64]

ELO = 400 / math.log(10)
"""Elo points in one natural unit."""
RATING_PRIOR, ADVANTAGE_PRIOR = 1000.0, 100.0
"""Standard deviations of the normal priors, in Elo. They keep a perfect score finite."""


class Games(NamedTuple):
    """Results as columns, with players numbered from 0."""

    first: Integers
    second: Integers
    score: Reals
    unit: Integers
    """Games of the same two players that are not independent share a number; numbers run from 0, no gaps."""


class Fit(NamedTuple):
    """In Elo: one entry for each player, then the first-move advantage."""

    elo: Reals
    covariance: Reals


def fit(games: Games, players: int) -> Fit:
    precision = np.append(np.full(players, (ELO / RATING_PRIOR) ** 2), (ELO / ADVANTAGE_PRIOR) ** 2)
    estimate, curvature = _maximise(games, precision)
    inverse = np.linalg.inv(curvature)
    # The sandwich estimator: how far the results scatter, passed through how far they move the estimate.
    scatter = _scatter(games, estimate, inverse) + np.diag(precision)
    return Fit(ELO * estimate, ELO**2 * (inverse @ scatter @ inverse))


def _maximise(games: Games, precision: Reals) -> tuple[Reals, Reals]:
    """Newton's method, on the totals of each seating. Gives the estimate and the curvature there."""
    size = len(precision)
    seatings, index = np.unique(games.first * size + games.second, return_inverse=True)
    first, second = np.divmod(seatings, size)
    played, points = np.bincount(index), np.bincount(index, games.score)

    def loss(estimate: Reals) -> float:
        lead = _lead(estimate, first, second)
        return float(played @ np.logaddexp(0, lead) - points @ lead + precision @ estimate**2 / 2)

    estimate = np.zeros(size)
    for _ in range(200):
        expected = _logistic(_lead(estimate, first, second))
        surplus, variance = points - played * expected, played * expected * (1 - expected)
        slope = np.bincount(first, surplus, size) - np.bincount(second, surplus, size) - precision * estimate
        slope[-1] += surplus.sum()
        curvature = _outer_sum(size, first, second, variance, variance, variance) + np.diag(precision)
        step = np.linalg.solve(curvature, slope)
        while np.abs(step).max() > 0.01 and loss(estimate + step) > loss(estimate):
            step /= 2  # far from the top, a whole step can overshoot
        estimate += step
        if np.abs(step).max() < 1e-9:
            break
    return estimate, curvature


def _scatter(games: Games, estimate: Reals, inverse: Reals) -> Reals:
    """The covariance of the likelihood's slope, summed over independent units."""
    expected = _logistic(_lead(estimate, games.first, games.second))
    surplus, variance = games.score - expected, expected * (1 - expected)
    side = np.sign(games.second - games.first)  # 1 where the lower-numbered player moved first
    units = games.unit.max(initial=-1) + 1
    low, high = np.zeros(units, np.int64), np.zeros(units, np.int64)
    low[games.unit], high[games.unit] = (
        np.minimum(games.first, games.second),
        np.maximum(games.first, games.second),
    )

    def total(values: NDArray[Any]) -> NDArray[Any]:
        return np.bincount(games.unit, values, units)

    gap, seat, modelled = total(side * surplus), total(surplus), total(variance)
    # Observed scatter falls short where a unit pulls the fit towards itself (its leverage), and says little
    # until some upsets could be expected. The model's own variance makes up for both.
    gap_variance = np.maximum(inverse[low, low] + inverse[high, high] - 2 * inverse[low, high], 1e-12)
    share = np.minimum(modelled * gap_variance + np.exp(-1 / gap_variance), 1)
    seat_share = np.minimum(modelled * inverse[-1, -1] + np.exp(-1 / inverse[-1, -1]), 1)
    return _outer_sum(
        len(estimate),
        low,
        high,
        gap**2 + share * modelled,
        gap * seat + np.sqrt(share * seat_share) * total(side * variance),
        seat**2 + seat_share * modelled,
    )


def _outer_sum(size: int, one: Integers, other: Integers, gap: Reals, cross: Reals, seat: Reals) -> Reals:
    """Adds up 2x2 matrices over (one's lead on the other, the advantage) into one over all parameters."""
    between = np.bincount(one * size + other, gap, size * size).reshape(size, size).astype(float)
    between += between.T
    matrix: Reals = np.diag(between.sum(axis=1)) - between
    matrix[-1] = matrix[:, -1] = np.bincount(one, cross, size) - np.bincount(other, cross, size)
    matrix[-1, -1] = seat.sum()
    return matrix


def _lead(estimate: Reals, first: Integers, second: Integers) -> Reals:
    lead: Reals = estimate[first] - estimate[second] + estimate[-1]
    return lead


def _logistic(lead: Reals) -> Reals:
    return (1 + np.tanh(lead / 2)) / 2
