"""Every bridged OpenSpiel game finishes a short tournament, and three of them are learnt with default settings.

python benchmarks/bridge.py [MINUTES]
"""

import sys
import tempfile
from pathlib import Path

from common import describe

from plyground.arena.match import play_match
from plyground.arena.openings import random_openings
from plyground.arena.schedule import Plan
from plyground.arena.tournament import run_tournament
from plyground.arena.training import train
from plyground.games import load_game
from plyground.games.openspiel import supported_ids

LEARNT = ("hex,board_size=5", "clobber", "breakthrough,rows=6,columns=4")


def tournaments(folder: Path) -> None:
    agents, finished = ["random", "minimax:depth=1", "mcts:simulations=4,depth=10"], 0
    for name in supported_ids():
        outcome = run_tournament(f"openspiel:id={name}", agents, Plan(games=2), db=folder / "results.db", workers=1)
        forfeits = sum(row.forfeits for row in outcome.ratings.standings)
        finished += outcome.ratings.games == 6 and not forfeits
        print(f"{name}: {outcome.ratings.games} games, {forfeits} forfeits, {outcome.seconds:.1f} s", flush=True)
    print(f"{finished} of {len(supported_ids())} finished")


def learning(folder: Path, minutes: float) -> None:
    for number, name in enumerate(LEARNT):
        game = load_game(spec := f"openspiel:id={name}")
        before = train(spec, "alphazero:games=1", folder / f"before{number}", iterations=1, workers=1)
        after = train(spec, "alphazero", folder / f"after{number}", minutes=minutes)
        specs = (f"alphazero:model={run.model},simulations=20" for run in (after, before))
        print(
            f"{name}, against its untrained self: {describe(play_match(game, *specs, random_openings(game, 30, 3)))}",
            flush=True,
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        tournaments(Path(scratch))
        learning(Path(scratch), float(sys.argv[1]) if sys.argv[1:] else 1.5)
