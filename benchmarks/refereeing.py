"""Games refereed and stored per second, against OpenSpiel's bare loop and Kaggle's ConnectX runner.

    python benchmarks/refereeing.py [--peer PYTHON]

PYTHON is an interpreter that has kaggle-environments. Our times are whole runs: start-up and rating included.
"""

import argparse
import random
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pyspiel

from plyground.arena.schedule import Plan
from plyground.arena.tournament import run_tournament

BOT = "def choose(state, turn):\n    return turn.rng.choice(turn.game.legal_actions(state))\n"
KAGGLE = """
import time
from kaggle_environments import make
runner = make("connectx")
runner.run(["random", "random"])
started = time.perf_counter()
for _ in range(60):
    runner.run(["random", "random"])
print(60 / (time.perf_counter() - started))
"""


def open_spiel_rate(pick, games):
    game, started = pyspiel.load_game("connect_four"), time.perf_counter()
    for _ in range(games):
        state = game.new_initial_state()
        while not state.is_terminal():
            state.apply_action(pick(state.legal_actions()))
    return games / (time.perf_counter() - started)


def our_rate(agents, games, workers=1):
    with tempfile.TemporaryDirectory() as folder:
        plan = Plan(games=games, opening_plies=0)
        outcome = run_tournament("connect-four", agents, plan, db=Path(folder, "results.db"), workers=workers)
    assert outcome.ratings.games == games and not any(row.forfeits for row in outcome.ratings.standings)
    return games / outcome.seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--peer", metavar="PYTHON")
    parser.add_argument("--only", choices=["referee", "isolated", "workers"])
    options = parser.parse_args()
    our_rate(["mcts:simulations=10", "random"], 2)  # fills the compile cache

    if options.only in (None, "referee"):
        ours = our_rate(["random", "random"], 150_000)
        print(f"random games, refereed and stored on one worker: {ours:,.0f} a second")
        for name, pick, games in (
            ("random.choice", random.choice, 50_000),
            ("numpy.random.choice", np.random.choice, 8000),
        ):
            peer = open_spiel_rate(pick, games)
            print(f"  OpenSpiel's loop with {name}: {peer:,.0f} a second; ratio {ours / peer:.2f}")

    if options.only in (None, "isolated"):
        with tempfile.TemporaryDirectory() as folder:
            (bot := Path(folder, "bot.py")).write_text(BOT)
            ours = our_rate([bot, bot], 10_000)
        print(f"two isolated Python bots on one worker: {ours:,.0f} a second")
        if options.peer:
            peer = float(subprocess.check_output([options.peer, "-c", KAGGLE], text=True).split()[-1])
            print(f"  Kaggle's ConnectX runner: {peer:.1f} a second; ratio {ours / peer:.1f}")

    if options.only in (None, "workers"):
        one, two = (our_rate(["mcts:simulations=10000"] * 2, 200, workers) for workers in (1, 2))
        print(f"search-bound games: {one:.1f} a second on one worker, {two:.1f} on two; ratio {two / one:.2f}")


if __name__ == "__main__":
    main()
