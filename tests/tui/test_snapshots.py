"""Each screen's text at both sizes. After a change that is meant, run these with UPDATE_SNAPSHOTS=1."""

import os
import time
from pathlib import Path

import pytest

from plyground.agents import AGENTS
from plyground.arena import ladder
from plyground.arena.fingerprints import pool_of
from plyground.arena.records import Played, Player, person
from plyground.arena.store import Store
from plyground.games import GAMES, load_game
from tests.tui.driving import LARGE, SAMPLES, SMALL, running

SNAPSHOTS = Path(__file__).with_name("snapshots")


@pytest.fixture(autouse=True)
def fixed_world(monkeypatch, tmp_path):
    """So that a new plugin, model or shipped tournament changes no snapshot."""
    monkeypatch.setattr(GAMES, "names", lambda: ["coin", "connect-four", "tic-tac-toe"])
    monkeypatch.setattr(AGENTS, "names", lambda: ["mcts", "random", "rule"])
    monkeypatch.setattr(ladder, "SHIPPED", tmp_path / "none.db")


async def matches(app, name):
    file = SNAPSHOTS / f"{name}-{app.app.size.width}x{app.app.size.height}.txt"
    if os.environ.get("UPDATE_SNAPSHOTS"):
        await app.pilot.pause(1)
        file.write_text(app.text + "\n", encoding="utf-8")
    expected, deadline = file.read_text(encoding="utf-8"), time.monotonic() + 20
    while app.text + "\n" != expected and time.monotonic() < deadline:
        await app.pilot.pause(0.05)  # the footer, for one, is drawn a little after the rest
    assert app.text + "\n" == expected


both_sizes = pytest.mark.parametrize("size", [SMALL, LARGE], ids=["80x24", "140x40"])


@both_sizes
@pytest.mark.parametrize(
    ("name", "game", "keys"),
    [
        ("coin", "coin", "212"),
        ("connect-four", "connect-four", "4455667"),
        ("othello", "othello", "d3c3c4"),
        ("kalah", "kalah", "361"),
        ("text", SAMPLES / "strip.py", "036"),
    ],
)
async def test_boards(size, name, game, keys):
    async with running(game, size=size) as app:
        await app.with_a_friend()
        await app.press(*keys)
        await matches(app, name)


@both_sizes
async def test_screens(size):
    game, rule, random = load_game("tic-tac-toe"), Player("rule", "[1]"), Player("random", "[2]")
    with Store() as store:
        for seats in [(rule, random)] * 3 + [(person(), random), (rule, person())]:
            store.add(pool_of(game), "tic-tac-toe", seats, Played(1.0, "a1 b1 b2 c3 a3 a2 c1"))
    async with running("tic-tac-toe", size=size) as app:
        await matches(app, "home")
        for key, name in (("l", "ladder"), ("w", "watch"), ("question_mark", "help")):
            await app.press(key)
            await matches(app, name)
            await app.press("escape")
        await app.press("g")
        await app.see("5 games")
        await app.press("enter")
        await app.see("1 mistake")
        await app.press("down")
        await matches(app, "review")
