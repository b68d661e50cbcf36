"""A contest that goes wrong: thirty bots, ten of them faulty, and a runner that is killed three times.

    python benchmarks/drill.py [--game connect-four]

Each fault costs a fresh process, so the default game is a small one in plain Python, which starts soonest.
"""

import argparse
import json
import os
import signal
import subprocess
import sys
import tempfile
import textwrap
import time
import uuid
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil

from plyground.arena.store import Store

HEALTHY = "return random.choice(turn.game.legal_actions(state)[:{}])"
# Most faults strike in one move of twenty, and which one follows from the seed.
FAULTS = {
    "raises": "raise ValueError('oops')",
    "exits": "os._exit(1)",
    "segfaults": "import ctypes; ctypes.string_at(0)",
    "loops": "while True: pass",
    "illegal": "return 99",
    "hoards": "hoard = b'x' * 250_000_000; time.sleep(9)",
    "orphans": "subprocess.Popen(['sleep', '600']); sys.exit()",
    "floods": "print('x' * 1_000_000); return None",
}
UNLOADABLE = {"misspelt": "def choose(:", "stalls": "import time; time.sleep(600)"}


def write_bots(folder):
    folder.mkdir()
    bodies = {f"healthy{number:02}": HEALTHY.format(2 + number % 6) for number in range(20)}
    bodies |= {name: f"if random.random() < 0.05:\n    {fault}\n{HEALTHY.format(9)}" for name, fault in FAULTS.items()}
    for name, body in bodies.items():
        head = "import os, random, subprocess, sys, time\ndef choose(state, turn):\n"
        (folder / f"{name}.py").write_text(head + textwrap.indent(body, "    "))
    for name, source in UNLOADABLE.items():
        (folder / f"{name}.py").write_text(source)


def survivors(mark):
    """The processes that inherited our mark, five seconds on at the latest."""
    deadline = time.monotonic() + 5
    while True:
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.environ().get("DRILL") == mark:
                    found.append(process.pid)
        if not found or time.monotonic() > deadline:
            return found
        time.sleep(0.1)


def run(game, bots, db, kill=None, after=0):
    mark = uuid.uuid4().hex
    limits = ["--games", "2", "--move-limit", "1", "--start-up", "5", "--memory", "250"]
    command = [sys.executable, "-m", "plyground.tui", "tournament", game, bots, "--name", "drill", "--db", db, "--json"]
    environment = {**os.environ, "DRILL": mark}
    with subprocess.Popen(
        [*command, *limits], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=environment
    ) as runner:
        if kill:
            with Store(db) as store:
                while store.count() < after and runner.poll() is None:
                    time.sleep(0.05)
            assert runner.poll() is None, "the run ended before it could be killed"
            runner.send_signal(kill)
        printed = runner.communicate()[0]
    left = survivors(mark)
    with Store(db) as store:
        print(f"{kill.name if kill else 'to the end'}: {store.count()} games stored, {len(left)} processes left")
    assert not left
    return None if kill else json.loads(printed)


def games(db):
    with Store(db) as store:
        return sorted((r.first.name, r.second.name, r.round, *r.played[:3]) for r in store.games())


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--game", default=str(Path(__file__).parents[1] / "tests/samples/strip.py"))
    game = parser.parse_args().game
    with tempfile.TemporaryDirectory() as name:
        bots, broken, unbroken = (Path(name, part) for part in ("bots", "broken.db", "unbroken.db"))
        write_bots(bots)
        for kill, after in ((signal.SIGKILL, 100), (signal.SIGTERM, 300), (signal.SIGKILL, 550)):
            run(game, bots, broken, kill, after)
        resumed, whole = run(game, bots, broken), run(game, bots, unbroken)
        played, wanted = games(broken), games(unbroken)
    print("left out:", *(absence["name"] for absence in resumed["absent"]))
    print("endings:", dict(Counter(game[-1] for game in played)))
    assert len(played) == len({game[:3] for game in played}) == 28 * 27
    assert all(bool(row["forfeits"]) == (row["name"] in FAULTS) for row in resumed["standings"])
    # A faulty bot may meet the time limit in one run and the memory limit in the other.
    differences = {game[:-1] for game in played} ^ {game[:-1] for game in wanted}
    assert not differences, differences
    print(f"Each of the {len(played)} games is stored once, as in the unbroken run ({whole['seconds']:.0f} s).")


if __name__ == "__main__":
    main()
