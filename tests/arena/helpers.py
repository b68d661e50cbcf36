"""Bots, games and commands that the arena's tests share."""

import contextlib
import io
import json
import sys
import textwrap
import time
from pathlib import Path

import psutil

from plyground.arena.store import Store
from plyground.tui.cli import app

ROOT = Path(__file__).parents[2]
STRIP = str(ROOT / "tests/samples/strip.py")  # plain Python, so its processes start without Numba
ENDLESS = str(ROOT / "tests/samples/endless.py")
PLYGROUND = [sys.executable, "-m", "plyground.tui"]
AT_RANDOM = "return turn.rng.choice(turn.game.legal_actions(state))"


def write_bot(path, body=AT_RANDOM, top=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    imports = "import os, random, signal, subprocess, sys, time"
    path.write_text(f"{imports}\n{top}\ndef choose(state, turn):\n{textwrap.indent(body, '    ')}\n")
    return str(path)


def command(*arguments):
    """What a command prints, when run in this process."""
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        app([str(argument) for argument in arguments], standalone_mode=False)
    return printed.getvalue()


def command_json(*arguments):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    return json.loads(command(*arguments, "--json"), parse_constant=refuse)


def stored_games(db=None):
    with Store(db) as store:
        return list(store.games(oldest_first=True))


def plays(db):
    """What should be the same whenever a tournament is repeated."""
    return sorted((r.first.name, r.second.name, r.round, *r.played[:3]) for r in stored_games(db))


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def alive(processes):
    found = []
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
    return found
