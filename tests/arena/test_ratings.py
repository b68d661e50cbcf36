import json
import math
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plyground.arena.ratings import rate
from plyground.arena.results import MAX_PLAYERS, Result
from plyground.games import UserError


def match(wins, draws=0, losses=0, one="a", other="b"):
    """Independent games with alternating seats."""
    scores = [1.0] * wins + [0.5] * draws + [0.0] * losses
    return [Result(other, one, 1 - s) if n % 2 else Result(one, other, s) for n, s in enumerate(scores)]


def expected(lead):
    return 1 / (1 + 10 ** (-lead / 400))


def width(row):
    return row.high - row.low


@pytest.mark.parametrize("record", [(6, 0, 0), (0, 0, 6), (0, 6, 0), (1, 0, 0)])
def test_extreme_records_give_finite_ratings_with_room_around_them(record):
    ratings = rate(match(*record))
    json.dumps(ratings.document(), allow_nan=False)
    assert all(row.low + 50 < row.elo < row.high - 50 for row in ratings.standings)
    assert (ratings["a"].wins, ratings["a"].draws, ratings["a"].losses) == record


def test_a_longer_perfect_score_rates_higher_and_both_are_significant():
    short, long = rate(match(6))["a"], rate(match(60))["a"]
    assert long.elo > short.elo and long.low > short.low > 0
    assert short.los == pytest.approx(1 - 0.5**7, abs=0.01)  # exact, for a flat prior on the score


@pytest.mark.parametrize(
    "results", [match(750, 0, 250), match(500, 500), [Result("a", "b", n % 4 > 0) for n in range(1000)]]
)
def test_three_quarters_is_191_points(results):
    ratings = rate(results)
    assert ratings["a"].elo - ratings["b"].elo == pytest.approx(191, abs=2)
    assert ratings["a"].elo == -ratings["b"].elo


def test_a_large_match_has_the_textbook_interval():
    gap_error = 400 / math.log(10) / math.sqrt(1000 * 0.5 * 0.5)
    assert width(rate(match(500, 0, 500))["a"]) == pytest.approx(1.96 * gap_error, rel=0.02)
    assert width(rate(match(250, 500, 250))["a"]) == pytest.approx(1.96 * gap_error / math.sqrt(2), rel=0.02)


def test_unlinked_groups_are_named_and_not_compared():
    ratings = rate(match(8, 0, 2) + match(3, 0, 7, "c", "d"), anchor="b=1000")
    assert ratings.groups == [["a", "b"], ["d", "c"]]
    assert "group 1: a, b; group 2: d, c" in ratings.notes[0]
    assert ratings.los("a", "c") is None and ratings["b"].los is None
    assert ratings["c"].elo + ratings["d"].elo == pytest.approx(0, abs=0.02)


def test_an_anchor_moves_the_ratings_and_not_the_gaps():
    results = match(30, 5, 15) + match(20, 0, 10, "b", "mcts:simulations=5")
    free, anchored = rate(results), rate(results, anchor=("b", 1500))
    assert anchored["b"][1:4] == (1500, 1500, 1500)
    assert anchored["a"].elo - 1500 == pytest.approx(free["a"].elo - free["b"].elo, abs=0.02)
    assert rate(results, anchor="mcts:simulations=5")["mcts:simulations=5"].elo == 0
    assert rate(results, anchor="mcts:simulations=5=-7.5")["mcts:simulations=5"].elo == -7.5
    with pytest.raises(UserError, match="Did you mean 'mcts:simulations=5'"):
        rate(results, anchor="mcts:simulations")


def test_repeated_pairs_count_once_in_the_interval():
    def pairs(count, moves):
        return [r for n in range(count) for r in (Result("a", "b", 1, n, "", moves), Result("b", "a", 1, n, "", moves))]

    once, repeated, moveless = rate(pairs(1, "1 2")), rate(pairs(100, "1 2")), rate(pairs(100, ""))
    assert width(repeated["a"]) == pytest.approx(width(once["a"]))
    assert (repeated.games, repeated.distinct_games, repeated.repeats) == (200, 2, 198)
    assert "198 of the 200 games repeat" in repeated.notes[0]
    assert moveless.distinct_games == 200 and not moveless.notes
    assert width(moveless["a"]) < width(once["a"]) / 4


def test_the_same_moves_by_other_players_are_no_repeat():
    ratings = rate(Result(one, other, 1, 0, "", "1 2") for one in "abcdefgh" for other in "abcdefgh" if one != other)
    assert (ratings.distinct_games, ratings.repeats) == (56, 0)


def test_games_that_coincide_by_chance_all_count():
    rng = Random(0)
    scores = [float(rng.random() < 0.6) for _ in range(400)]
    results = [Result(*"ab"[:: 1 - 2 * (n % 2)], score, n // 2, "", str(score)) for n, score in enumerate(scores)]
    assert (rate(results).distinct_games, rate(results).repeats) == (4, 0)
    # The same seed's rounds, played a second time, are nothing new.
    assert width(rate(results * 2)["a"]) == pytest.approx(width(rate(results)["a"]), abs=0.5)


@given(
    st.lists(
        st.tuples(
            *[st.sampled_from("abcde")] * 2,
            st.sampled_from([0, 0.5, 1]),
            st.integers(0, 3),
            st.sampled_from(["", "x"]),
            st.sampled_from(["", "1", "2"]),
        ),
        max_size=40,
    ),
    st.randoms(),
)
def test_order_and_names_move_nothing(rows, rng):
    names = dict(zip("abcde", rng.sample("vwxyz", 5), strict=True))
    before = rate(Result(*row) for row in rows)
    after = rate(Result(names[row[0]], names[row[1]], *row[2:]) for row in rng.sample(rows, len(rows)))
    for row in before.standings:
        assert after[names[row.name]][1:9] == pytest.approx(row[1:9], abs=0.02)


def test_uneven_schedules_agree_with_zermelos_iteration():
    rng, results = Random(1), []
    truth = [rng.gauss(0, 200) for _ in range(12)]
    for _ in range(6000):
        first = int(12 * rng.random() ** 2)
        second = (first + rng.choice([1, 1, 1, 2, 5])) % 12
        chance = expected(truth[first] - truth[second] + 50)
        results.append(Result(str(first), str(second), ((rng.random() < chance) + (rng.random() < chance)) / 2))
    first, second = (np.array([int(result[seat]) for result in results]) for seat in (0, 1))
    score, strength, edge = np.array([result.score for result in results]), np.ones(12), 1.0
    for _ in range(2000):  # strengths as odds, with no prior and no derivatives
        total = edge * strength[first] + strength[second]
        points = np.bincount(first, score) + np.bincount(second, 1 - score)
        strength = points / (np.bincount(first, edge / total) + np.bincount(second, 1 / total))
        edge = score.sum() / (strength[first] / (edge * strength[first] + strength[second])).sum()
    elo, ratings = 400 * np.log10(strength), rate(results)
    assert [ratings[str(player)].elo for player in range(12)] == pytest.approx(elo - elo.mean(), abs=1)
    assert ratings.first_move_advantage == pytest.approx(400 * math.log10(edge), abs=1)


@pytest.mark.parametrize(("tilt", "most"), [(300, 0.97), (math.inf, 1.0)])
def test_intervals_hold_the_truth_on_lopsided_openings(tilt, most):
    rng, held, matches = Random(2), 0, 1000 if most < 1 else 50
    for _ in range(matches):
        results = []
        for pair in range(100):
            chance = expected(rng.choice([tilt, -tilt]))
            results += [Result(*seats, rng.random() < chance, pair) for seats in ("ab", "ba")]
        row = rate(results)["a"]
        held += row.low < 0 < row.high
    assert 0.93 <= held / matches <= most


def test_seats_forfeits_and_pace_are_tallied_by_player():
    ratings = rate(
        [
            Result("a", "b", 1, forfeit=True, seconds=(1.0, 6.0), turns=(2, 2)),
            Result("b", "a", 0.5, seconds=(3.0, 2.0), turns=(1, 1)),
            Result("a", "b", 0),
        ]
    )
    a, b = ratings["a"], ratings["b"]
    assert (a.score_as_first, a.score_as_second, a.forfeits, a.seconds_per_move) == (0.5, 0.5, 0, 1.0)
    assert (b.forfeits, b.seconds_per_move) == (1, 3.0)
    assert ratings.crosstable == {"a": {"b": (1, 1, 1)}, "b": {"a": (1, 1, 1)}}


def test_nonsense_and_too_many_players_are_refused():
    with pytest.raises(UserError, match="score"):
        rate([Result("a", "b", 2)])
    with pytest.raises(UserError, match="2,000 players"):
        rate(Result("a", str(number), 1) for number in range(10 * MAX_PLAYERS))
