"""Elo ratings by maximum likelihood, with intervals whose unit is the seat-swapped pair.

The first seat expects to score `1 / (1 + 10 ** -((first - second + advantage) / 400))`, a draw being a half.
Inside this module, ratings are in natural units (logits), and the advantage is the last parameter.
"""

import math
from functools import cached_property
from statistics import NormalDist
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Integers: TypeAlias = NDArray[np.int64]
Reals: TypeAlias = NDArray[np.float64]

ELO = 400 / math.log(10)
"""Elo points in one natural unit."""
RATING_PRIOR, ADVANTAGE_PRIOR = 1500.0, 100.0
"""Standard deviations of the normal priors, in Elo. They keep a perfect score finite."""
Z95 = NormalDist().inv_cdf(0.975)


class Games(NamedTuple):
    """Results as columns, with players numbered from 0."""

    first: Integers
    second: Integers
    score: Reals
    unit: Integers
    """Games of the same two players that are not independent share a number; numbers run from 0, no gaps."""


class Fit:
    """The best estimate, and what the games say of its contrasts.

    A contrast is a row of weights on the parameters, such as one player's rating less another's.
    """

    def __init__(self, games: Games, players: int) -> None:
        self._games, size = games, players + 1
        cells = games.first * size + games.second
        played, points = np.bincount(cells), np.bincount(cells, games.score)
        seatings = np.flatnonzero(played)
        self._first, self._second = np.divmod(seatings, size)
        self._played, self._points = played[seatings], points[seatings]
        self._precision = np.append(np.full(players, (ELO / RATING_PRIOR) ** 2), (ELO / ADVANTAGE_PRIOR) ** 2)
        self._estimate, self._curvature = self._maximise()
        self.elo: Reals = ELO * self._estimate

    def interval(self, contrasts: Reals) -> tuple[Reals, Reals]:
        """95% bounds in Elo: how far each contrast can move before the likelihood has fallen too much."""
        directions, error, dispersion, bent = self._spread(contrasts)
        bounds = []
        for side in (-1, 1):
            shift = side * Z95 * error  # right for a parabola, and Newton's start for the rest
            for _ in range(6):
                fall, slope = self._fall(directions[bent], shift[bent])
                step = (fall - dispersion[bent] * Z95**2 / 2) / slope
                shift[bent] -= step
                if (np.abs(step) < 0.003 * error[bent]).all():  # the next would be about its square
                    break
            bounds.append(ELO * (contrasts @ self._estimate + shift))
        return bounds[0], bounds[1]

    def superiority(self, contrasts: Reals) -> list[float]:
        """The likelihood that each contrast is above zero."""
        directions, error, dispersion, bent = self._spread(contrasts)
        value = contrasts @ self._estimate
        errors_away = value / np.maximum(error, 1e-12)
        fall = np.maximum(self._fall(directions[bent], -value[bent])[0], 0)
        errors_away[bent] = np.sign(value[bent]) * np.sqrt(2 * fall / dispersion[bent])
        return [NormalDist().cdf(distance) for distance in errors_away]

    def _maximise(self) -> tuple[Reals, Reals]:
        """Newton's method. Gives the estimate, and the curvature there."""
        first, second, size = self._first, self._second, len(self._precision)
        estimate = np.zeros(size)
        for _ in range(200):
            expected = _logistic(_lead(estimate, first, second))
            surplus, variance = (self._points - self._played * expected, self._played * expected * (1 - expected))
            slope = np.bincount(first, surplus, size) - np.bincount(second, surplus, size) - self._precision * estimate
            slope[-1] += surplus.sum()
            curvature = _outer_sum(size, first, second, variance, variance, variance) + np.diag(self._precision)
            step = np.linalg.solve(curvature, slope)
            while np.abs(step).max() > 0.01 and self._loss(estimate + step) > self._loss(estimate):
                step /= 2  # far from the top, a whole step can overshoot
            estimate += step
            if np.abs(step).max() < 1e-9:
                break
        return estimate, curvature

    def _loss(self, estimates: Reals) -> Any:
        """The negative log-likelihood, with the prior, of one estimate or of each in a stack."""
        lead = _lead(estimates, self._first, self._second)
        return np.logaddexp(0, lead) @ self._played - lead @ self._points + estimates**2 @ self._precision / 2

    def _fall(self, directions: Reals, shifts: Reals) -> tuple[Reals, Reals]:
        """How far the log-likelihood has fallen after a shift in each direction, and its slope there."""
        moved = self._estimate + shifts[:, None] * directions
        shortage = self._played * _logistic(_lead(moved, self._first, self._second)) - self._points
        slope = (shortage * _lead(directions, self._first, self._second)).sum(axis=1)
        return self._loss(moved) - self._loss(self._estimate), slope + (moved * directions) @ self._precision

    def _spread(self, contrasts: Reals) -> tuple[Reals, Reals, Reals, Any]:
        """For each contrast: the cheapest way to move it by 1; its standard error; its variance as a share
        of that of independent games; and whether it is too uncertain to be taken for a parabola.
        """
        inverse, scatter = self._sandwich
        directions = contrasts @ inverse
        modelled = np.maximum((directions * contrasts).sum(axis=1), 1e-18)
        variance = np.maximum((directions @ scatter * directions).sum(axis=1), 0)
        # Following the likelihood takes a pass over the seatings, so a huge table does so for its widest.
        widest = np.sort(modelled)[::-1][2_000_000 // max(len(self._played), 1) :]
        bent = modelled > max((5 / ELO) ** 2, 1.000001 * widest.max(initial=0))
        return directions / modelled[:, None], np.sqrt(variance), variance / modelled, bent

    @cached_property
    def _sandwich(self) -> tuple[Reals, Reals]:
        """The estimate's covariance is `inverse @ scatter @ inverse`, whatever the results' scatter."""
        inverse = np.linalg.inv(self._curvature).astype(np.float64)
        return inverse, _scatter(self._games, self._estimate, inverse) + np.diag(self._precision)


def _scatter(games: Games, estimate: Reals, inverse: Reals) -> Reals:
    """The covariance of the likelihood's slope, summed over independent units."""
    expected = _logistic(_lead(estimate, games.first, games.second))
    surplus, variance = games.score - expected, expected * (1 - expected)
    side = np.sign(games.second - games.first)  # 1 where the lower-numbered player moved first
    units = games.unit.max(initial=-1) + 1
    low, high = np.zeros(units, np.int64), np.zeros(units, np.int64)
    low[games.unit], high[games.unit] = (np.minimum(games.first, games.second), np.maximum(games.first, games.second))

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
    lead: Reals = estimate[..., first] - estimate[..., second] + estimate[..., -1:]
    return lead


def _logistic(lead: Reals) -> Reals:
    expected: Reals = (1 + np.tanh(lead / 2)) / 2
    return expected
