"""The Elo fit: against Ordo's figures, against statsmodels on uneven schedules, and on a million games.

    python benchmarks/ratings.py [DATA] [--peer PYTHON]

DATA is a folder with ratings/six-players.pgn. PYTHON is an interpreter that has statsmodels.
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random

from plyground.arena.pgn import PgnResults
from plyground.arena.ratings import rate
from plyground.arena.records import RESULT_TEXT, Played, Player, Pool
from plyground.arena.results import Result
from plyground.arena.store import Store

STATSMODELS = """
import json, sys
import numpy as np, statsmodels.api as sm
first, second, score = np.array(json.load(sys.stdin)).T
seats = np.eye(int(first.max()) + 1)
design = seats[first.astype(int)] - seats[second.astype(int)]
design[:, 0] = 1  # player 0 is the reference, so its column is free for the first move
elo = sm.GLM(score, design, family=sm.families.Binomial()).fit().params * 400 / np.log(10)
elo[0] = 0
print(json.dumps(list(elo - elo.mean())))
"""


def simulate(players, games, opponent, seed=0):
    rng = Random(seed)
    truth = [rng.gauss(0, 200) for _ in range(players)]
    for _ in range(games):
        first, second = rng.sample(opponent(rng), 2)
        chance = 1 / (1 + 10 ** (-(truth[first] - truth[second] + 40) / 400))
        yield first, second, ((rng.random() < chance) + (rng.random() < chance)) / 2


def against_ordo(folder):
    ratings = rate(PgnResults(folder / "six-players.pgn"))
    with (folder / "six-players.expected.csv").open() as file:
        pairs = [(ratings[row["player"]], row) for row in csv.DictReader(file)]
    elo = max(abs(ours.elo - float(row["elo"])) for ours, row in pairs)
    error = max(abs((ours.high - ours.low) / 2 - float(row["error95"])) for ours, row in pairs)
    print(f"Ordo: ratings differ by at most {elo:.2f} Elo, and 95% errors by {error:.2f}")


def against_statsmodels(python):
    schedules = {
        "a few play most games": lambda rng: [(one := int(20 * rng.random() ** 3)), (one + rng.randint(1, 19)) % 20],
        "a ladder of neighbours": lambda rng: [(one := rng.randrange(19)), one + 1],
        "a gauntlet": lambda rng: [0, rng.randint(1, 19)],
    }
    for name, opponent in schedules.items():
        games = list(simulate(20, 20_000, opponent))
        ours = rate(Result(str(first), str(second), score) for first, second, score in games)
        theirs = json.loads(subprocess.check_output([python, "-c", STATSMODELS], input=json.dumps(games), text=True))
        gap = max(abs(ours[str(player)].elo - elo) for player, elo in enumerate(theirs))
        print(f"statsmodels, {name}: ratings differ by at most {gap:.2f} Elo")


def timed_command(*arguments):
    """Seconds and peak megabytes of a whole `plyground ratings` command."""
    started = time.perf_counter()
    command = [sys.executable, "-m", "plyground.tui", "ratings", "--json", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert json.load(process.stdout)["games"] == 1_000_000
        usage = os.wait4(process.pid, 0)[2]
    return time.perf_counter() - started, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def a_million_games(folder):
    def games():
        return simulate(200, 1_000_000, lambda rng: range(200))

    with (folder / "games.pgn").open("w") as file:
        for first, second, score in games():
            result = RESULT_TEXT[score]
            file.write(f'[White "p{first}"]\n[Black "p{second}"]\n[Result "{result}"]\n\n{result}\n\n')
    players, rng = [Player(f"p{number}", str(number)) for number in range(200)], Random(0)
    with Store(folder / "results.db") as store:
        event, batch = store.open_event("big", Pool("connect-four"), "connect-four", {"seed": 0}), []
        for number, (first, second, score) in enumerate(games()):
            played = Played(score, " ".join(rng.choices("1234567", k=21)), "rules", 4, (0.1, 0.1), (9, 8))
            batch.append((players[first], players[second], number, played))
            if len(batch) == 50_000:
                store.add_round_games(event, batch)
                batch = []
    for source, arguments in (
        ("a PGN file", ["--pgn", folder / "games.pgn"]),
        ("the store, with moves", ["--db", folder / "results.db"]),
    ):
        seconds, megabytes = timed_command(*arguments)
        print(f"a million games among 200 players, from {source}: {seconds:.1f} s, {megabytes:.0f} MB")
    results = [Result(players[first].name, players[second].name, score) for first, second, score in games()]
    started = time.perf_counter()
    rate(results)
    print(f"the same from a list: {time.perf_counter() - started:.1f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("--peer", metavar="PYTHON")
    options = parser.parse_args()
    if options.data:
        against_ordo(options.data / "ratings")
    if options.peer:
        against_statsmodels(options.peer)
    with tempfile.TemporaryDirectory() as folder:
        a_million_games(Path(folder))


if __name__ == "__main__":
    main()
