"""Whatever a bot or a user does, the app lives on and says what happened."""

import asyncio

import psutil
import pytest
from textual.events import Key

from plyground.arena import play_bot
from plyground.arena.clocks import Limits
from plyground.tui.app import Plyground
from tests.tui.driving import LARGE, Driver, bot, running


async def test_an_error_and_a_name_appear_literally_everywhere(tmp_path):
    flag = tmp_path / "failed once"
    body = f"""
        if not (flag := Path({str(flag)!r})).exists():
            flag.touch()
            raise ValueError("[1, 2] [/b]")
        return 0"""
    async with running("coin:pile=4", f"{bot(tmp_path, body)}:label=bot[/", LARGE) as app:
        await app.press("1")
        await app.see("bot[/ failed", "ValueError: [1, 2] [/b]")
        await app.press("enter")  # try again
        await app.see("2 coins left", "─ bot[/ ─")
        await app.press("2")
        await app.see("You win!")
        await app.press("v", "left")
        await app.see("bot[/ played 1")
        await app.press("escape", "escape")
        await app.see("Opponent", "bot[/")
        for key, place in (("g", "games"), ("w", "watch"), ("t", "tournament")):
            await app.press(key)
            await app.see(f"›  {place}", "bot[/")
            await app.press("escape")
            await app.see("Opponent")


@pytest.mark.parametrize(
    ("body", "message"),
    [("while True: time.sleep(1)", "gave no `bestmove`"), ("os._exit(3)", "status 3"), ("return 99", "99")],
    ids=["hangs", "exits", "illegal"],
)
async def test_a_failing_bot_gives_a_message(tmp_path, monkeypatch, body, message):
    monkeypatch.setattr(play_bot, "LIMITS", Limits(move_limit=0.5 if "sleep" in body else 60, start_up=120))
    async with running("coin", bot(tmp_path, body)) as app:
        await app.see("bot.py failed", message)
        await app.press("escape")
        await app.see("Press m to let it try again")
        await app.press("escape")
        await app.see("Opponent")


async def test_an_undo_discards_the_old_search_and_leaving_ends_the_process(tmp_path):
    pid = tmp_path / "pid"
    # After a1 it answers c3, but only once it is told to stop. After anything else it answers b1 at once.
    body = f"""
        if turn.moves[0] == 0:
            Path({str(pid)!r}).write_text(str(os.getpid()))
            turn.stop.wait(100)
            return 8
        return 1"""
    async with running("tic-tac-toe", bot(tmp_path, body)) as app:
        await app.press("a", "1")
        await app.until(pid.exists)
        await app.press("u", "b", "2")
        await app.until(lambda: len(app.screen.sitting.moves) > 1)
        assert app.moves == "b2 b1"
        await app.press("escape")
        await app.until(lambda: not psutil.pid_exists(int(pid.read_text())))


async def test_a_new_game_discards_the_old_search(tmp_path):
    flag = tmp_path / "thinking"
    body = f"if turn.moves:\n    Path({str(flag)!r}).touch()\n    turn.stop.wait(100)\n    return 8\nreturn 1"
    async with running("tic-tac-toe", bot(tmp_path, body)) as app:
        await app.press("a", "1")
        await app.until(flag.exists)
        await app.press("x")
        await app.press("enter")
        await app.see("You resigned")
        await app.press("s")
        await app.see("Your move")
        assert app.moves == "b1"


async def test_perfect_is_refused_at_the_start_where_it_cannot_solve():
    async with running("connect-four") as app:
        await app.press("e", "tab", "ctrl+u", *"perfect:nodes=999", "enter", "enter")
        await app.see("cannot play", "perfect cannot solve")
        await app.press("escape")
        await app.see("Opponent")


async def test_a_bad_game_typed_in_is_explained():
    async with running() as app:
        await app.press("e", *":pile=[1]", "enter")
        await app.see("Bad setting pile=[1]")
        await app.press("enter", "home")
        await app.see("Take coins")


@pytest.mark.parametrize(
    ("game", "agent", "message"),
    [
        ("con", None, "Did you mean 'coin'?"),
        ("coin", "mtcs", "Did you mean 'mcts'?"),
        ("coin", "mcts:simulation=3", "Did you mean 'simulations'?"),
        ("coin", "absent.py", "There is no file"),
    ],
)
async def test_a_bad_spec_from_the_command_line_ends_the_app_with_its_error(game, agent, message):
    app = Plyground(game, agent)
    error = await app.run_async(headless=True)
    assert message in str(error)


@pytest.mark.parametrize("turns_of_the_loop", range(6))
async def test_keys_that_still_wait_when_the_app_ends_are_dropped(turns_of_the_loop):
    async def type_and_quit(pilot):
        await (driver := Driver(pilot)).see("Take coins")
        for _ in range(3000):
            app.post_message(Key("f9", None))
        await driver.until(app._keys.qsize)
        for _ in range(turns_of_the_loop):
            await asyncio.sleep(0)
        app.exit()

    app = Plyground("coin")
    await app.run_async(headless=True, auto_pilot=type_and_quit)
    assert app.return_code == 0 and not app._keys.empty()


async def test_a_damaged_store_and_a_damaged_save_are_explained_and_kept(home):
    (home / "unfinished").mkdir(parents=True)
    for file in (home / "results.db", home / "unfinished" / "old.json"):
        file.write_text("not what it should be " * 100)
    async with running("coin") as app:
        for key in "gl":
            await app.press(key)
            await app.see("Cannot use the results file")
            await app.press("escape")
        assert any("is damaged" in each.message for each in app.app._notifications)
    assert (home / "results.db").read_text() == (home / "unfinished" / "old.json").read_text()
