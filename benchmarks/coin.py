"""How soon each learner plays the coin game perfectly, and the textbook's own pipeline.

python benchmarks/coin.py
"""

import tempfile
from pathlib import Path
from statistics import median

from plyground.agents.runs import read_metrics
from plyground.arena.match import play_match
from plyground.arena.training import train


def twenty_seeds(folder: Path) -> None:
    results, firsts, lasting = [], [], 0
    for seed in range(20):
        out = folder / f"seed-{seed}"
        results.append(result := train("coin", "actor-critic", out, seed=seed))
        rows = read_metrics(out)
        firsts.append(next((row["episodes"] for row in rows if row["strength"] == 1), float("inf")))
        train("coin", "actor-critic", out, seed=seed, iterations=3 * result.iterations)
        later = read_metrics(out)[len(rows) - 1 :]
        assert later[-1]["episodes"] >= 3 * result.episodes
        lasting += all(row["strength"] == 1 for row in later)
    print(f"actor-critic: solved on {sum(result.solved for result in results)} seeds of 20")
    print(f"  median {median(r.episodes for r in results):,.0f} episodes (most {max(r.episodes for r in results):,})")
    print(f"  median {median(r.moves for r in results):,.0f} moves, {median(r.seconds for r in results):.2f} s")
    print(f"  first perfect after a median of {median(firsts):,.0f} episodes")
    print(f"  still perfect at every check up to three times as many: {lasting} of 20")


def other_learners(folder: Path) -> None:
    for agent in ("reinforce", "alphazero", "alphago"):
        result = train("coin", agent, folder / agent)
        print(f"{agent}: solved={result.solved} after {result.seconds:.1f} s and {result.episodes:,} episodes")


def textbook(folder: Path) -> None:
    critic = train("coin", "actor-critic:preset=textbook", folder / "critic", minutes=0.5)
    print(f"textbook actor-critic: solved={critic.solved} after {critic.episodes:,} episodes")
    expert = train("coin", "alphago:expert=rule", folder / "go", minutes=0.2)
    for depth in (25, 0):
        search = f"weight=0.95,depth={depth},simulations=1000"
        for proofs in ("true", "false"):
            specs = (
                f"{name}:model={run.model},{search},proofs={proofs}"
                for name, run in (("alphazero", critic), ("alphago", expert))
            )
            games = play_match("coin", *specs, [()] * 10).games
            second, first = (sum(game.score == 0 for game in games[1::2]), sum(game.score == 1 for game in games[::2]))
            print(f"  depth={depth}, proofs={proofs}: alphazero wins {second} of 10 as second, {first} of 10 as first")


if __name__ == "__main__":
    for benchmark in (twenty_seeds, other_learners, textbook):
        with tempfile.TemporaryDirectory() as scratch:
            benchmark(Path(scratch))
