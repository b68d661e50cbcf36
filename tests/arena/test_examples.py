import json
import os
import subprocess
import sys

from plyground.arena.match import play_match
from tests.arena.helpers import PLYGROUND, ROOT, STRIP


def test_the_starter_bot_beats_random():
    match = play_match("tic-tac-toe", str(ROOT / "examples/starter_bot.py"), "random", [()] * 200)
    assert match.low > 0.5 and match.forfeits == 0


def test_the_example_package_installs_and_plays(tmp_path):
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir", "--disable-pip-version-check"]
    package = ROOT / "examples/plyground-playouts"
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", *offline, "--target", tmp_path, package], check=True)
    printed = subprocess.check_output(
        [*PLYGROUND, "tournament", STRIP, "playouts:games=10", "random", "--games", "40", "--workers", "1", "--json"],
        env={**os.environ, "PYTHONPATH": str(tmp_path)},
    )
    best = json.loads(printed)["standings"][0]
    assert (best["name"], best["forfeits"]) == ("playouts:games=10", 0) and best["low"] > 0
