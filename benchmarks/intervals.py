"""Do the 95% intervals hold the truth, and does SPRT keep its error rates? Simulated matches say.

python benchmarks/intervals.py [--matches 2000]
"""

import argparse
import math
from random import Random

from plyground.arena.ratings import rate
from plyground.arena.results import Result
from plyground.arena.sprt import Sprt, SprtRun

# A gap in Elo, how far each opening favours one seat or the other, the draws between equals, and the pairs.
MATCHES = {
    "equal agents": (0, 0, 0, 100),
    "equal, 60% draws": (0, 0, 0.6, 100),
    "equal, lopsided openings": (0, 300, 0, 100),
    "equal, very lopsided openings": (0, 500, 0, 200),
    "equal, openings decide everything": (0, math.inf, 0, 100),
    "100 Elo apart, 30% draws": (100, 0, 0.3, 100),
    "100 Elo apart, lopsided openings": (100, 300, 0, 100),
    "400 Elo apart": (400, 0, 0, 100),
    "100 Elo apart, only 10 pairs": (100, 0, 0, 10),
}


def expected(lead):
    return 1 / (1 + 10 ** (-lead / 400))


def mean_score(gap, tilt):
    return (expected(gap + tilt) + expected(gap - tilt)) / 2


def play_pair(rng, gap, tilt, draws):
    """The first agent's two scores."""
    tilt, scores = rng.choice([tilt, -tilt]), []
    for chance in (expected(gap + tilt), expected(gap - tilt)):
        drawn, luck = draws * 4 * chance * (1 - chance) * min(1, 0.5 / max(chance, 1 - chance)), rng.random()
        scores.append(1.0 if luck < chance - drawn / 2 else 0.5 if luck < chance + drawn / 2 else 0.0)
    return scores


def coverage(rng, matches, gap, tilt, draws, pairs):
    # Lopsided openings pull a score towards a half; a rating measures the score on the openings played.
    score = mean_score(gap, tilt)
    truth, held = 400 * math.log10(score / (1 - score)), 0
    for _ in range(matches):
        results = []
        for pair in range(pairs):
            first, second = play_pair(rng, gap, tilt, draws)
            results += [Result("a", "b", first, pair), Result("b", "a", 1 - second, pair)]
        row = rate(results, anchor="b")["a"]
        held += row.low <= truth <= row.high
    return held / matches


def sprt_errors(rng, matches, test, elo, wrong, tilt, draws):
    low, high = elo, 4 * elo  # find the gap that scores as `elo` does on these openings
    for _ in range(40):
        gap = (low + high) / 2
        low, high = (gap, high) if mean_score(gap, tilt) < expected(elo) else (low, gap)
    errors = pairs = 0
    for _ in range(matches):
        run = SprtRun(test)
        while not run.state.verdict:
            run.add(sum(play_pair(rng, gap, tilt, draws)))
        errors, pairs = errors + (run.state.verdict == wrong), pairs + sum(run.state.pairs)
    return errors / matches, pairs / matches


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--matches", type=int, default=2000)
    matches, rng, test = parser.parse_args().matches, Random(0), Sprt(0, 50)
    print(f"Over {matches:,} matches a rate of 5% is known to ±{1.96 * math.sqrt(0.0475 / matches):.1%}.")
    for name, settings in MATCHES.items():
        print(f"{name}: the interval held the truth in {coverage(rng, matches, *settings):.1%}")
    for name, tilt, draws in (("level openings", 0, 0), ("lopsided openings and draws", 300, 0.3)):
        for elo, wrong in ((test.elo0, "H1"), (test.elo1, "H0")):
            errors, pairs = sprt_errors(rng, matches, test, elo, wrong, tilt, draws)
            print(f"SPRT 0,50 at 5%, {name}, true gap {elo}: wrong in {errors:.1%}, after {pairs:.0f} pairs")


if __name__ == "__main__":
    main()
