from random import Random

import numpy as np
import pytest
from scipy.optimize import minimize

from plyground.arena.sprt import PAIR_SCORES, Sprt, SprtRun
from plyground.games import UserError


@pytest.mark.parametrize("pairs", [(10, 30, 80, 45, 15), (20, 0, 50, 0, 35), (0, 0, 12, 0, 0), (0, 0, 0, 0, 9)])
def test_the_ratio_matches_a_general_optimiser(pairs):
    def best_fit(elo):
        mean = 1 / (1 + 10 ** (-elo / 400))
        constraints = {"type": "eq", "fun": lambda p: [p.sum() - 1, p @ PAIR_SCORES - mean]}
        found = minimize(
            lambda p: -np.log(p) @ pairs / sum(pairs),
            np.full(5, 0.2),
            bounds=[(1e-10, 1)] * 5,
            constraints=constraints,
            tol=1e-12,
        )
        return -found.fun * sum(pairs)

    assert Sprt(0, 30).llr(pairs) == pytest.approx(best_fit(30) - best_fit(0), abs=1e-3)


@pytest.mark.parametrize(("elo", "wrong"), [(0, "H1"), (100, "H0")])
def test_it_keeps_its_error_rates(elo, wrong):
    rng, chance, verdicts = Random(elo), 1 / (1 + 10 ** (-elo / 400)), []
    for _ in range(400):
        run = SprtRun(Sprt(0, 100, 0.1, 0.1))
        while not run.state.verdict:
            run.add((rng.random() < chance) + (rng.random() < chance))
        verdicts.append(run.state.verdict)
    assert 0.03 < verdicts.count(wrong) / 400 < 0.12


def test_one_pair_repeated_for_ever_decides_nothing():
    run = SprtRun(Sprt())
    for _ in range(500):
        run.add(2, "4 4", "the same two games")
    assert run.state.verdict is None and sum(run.state.pairs) == 1


@pytest.mark.parametrize("text", ["5", "10,0", "a,b", "0,10,0.05", "0,10,0,0.1", "nan,1"])
def test_bad_tests_are_refused(text):
    with pytest.raises(UserError):
        Sprt.parse(text)
