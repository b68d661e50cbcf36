import pytest

from plyground.agents.models import find_models
from plyground.arena.fingerprints import pool_of
from plyground.arena.records import Played, person
from plyground.arena.store import Store
from plyground.games import load_game
from tests.tui.driving import LARGE, running


def store_games(spec, played, count=1):
    with Store() as store:
        for number in range(count):
            store.add(pool_of(load_game(spec)), spec, (person(f"Ann{number}"), person("Bob")), played)


async def test_review_marks_the_mistake_and_plays_on():
    # After a corner only the centre draws, so b1 loses.
    store_games("tic-tac-toe", Played(1.0, "a1 b1 b2 c3 a3 a2 c1"))
    async with running() as app:
        await app.press("g")
        await app.see("1 game.")
        await app.press("enter")
        await app.see("Ann0 wins", "1 mistake")
        await app.press("down")
        await app.see("2. Bob played b1. A mistake: b2 was better (draw, not loss).", "b1??")
        await app.click("c3")
        await app.see("4. Bob played c3")
        await app.press("home", "right", "p")
        await app.see("Play on from here")
        await app.press("ctrl+u", *"perfect", "enter")
        await app.see("Your move")
        assert app.moves == "a1" and app.screen.sitting.people == [1]


async def test_history_turns_pages_and_discards_an_unfinished_game():
    store_games("coin:pile=2", Played(1.0, "2"), 230)
    async with running("coin") as app:
        await app.with_a_friend()
        await app.press("1", "escape")
        await app.see("unfinished")
        await app.press("g")
        await app.see("230 games. Page 1 of 3", "Ann229", "unfinished")
        await app.press("end")
        await app.see("Page 3 of 3", "Ann29 ")
        await app.press("home")
        await app.see("unfinished")
        await app.press("d")
        await app.press("enter")
        await app.until(lambda: "Ann229" in app.text and "unfinished" not in app.text)


async def test_watching_pauses_steps_and_ends():
    async with running("tic-tac-toe") as app:
        await app.press("w")
        await app.see("Second player")
        for choices in app.screen.lists:
            await app.choose(choices, next(seat for seat in choices.values if seat.name == "perfect"))
        await app.press("enter")
        await app.see("1 s a move")
        await app.press("space")
        await app.see("Paused")
        await app.until(lambda: app.screen.panel.thought)
        before = len(app.screen.sitting.moves)
        await app.press("m")
        await app.until(lambda: len(app.screen.sitting.moves) == before + 1)
        await app.press("space", "plus", "plus", "plus")
        await app.see("full speed", "A draw")


async def test_a_tournament_is_followed_and_its_games_opened():
    async with running("coin", size=LARGE) as app:
        await app.press("t")
        await app.see("Entrants")
        form = app.screen
        for name in set(form.entrants.ticked) - {"random", "rule"}:
            form.entrants.highlighted = [str(each.prompt)[4:] for each in form.entrants.options].index(name)
            await app.press("space")
            await app.see(f"[ ] {name}")
        form.more.value, form.games.value, form.processes.value = "random:label=bot[/", "many", "1"
        await app.press("enter")
        await app.see("Games for each pairing: give a whole number")
        form.games.value = "6"
        await app.press("enter")
        await app.see("18/18 games, finished")
        assert app.text.count("bot[/") == 2  # in the standings and in the crosstable
        await app.press("tab", "right", "right", "enter")
        await app.see("6 games.")
        await app.press("enter")
        await app.see("review")


async def test_a_new_install_has_a_ladder_and_a_suggestion():
    async with running("connect-four") as app:
        await app.press("l")
        await app.see("You have no rating yet", "A good one to start with", "mcts (Child)", "random")
        suggestion = app.screen.ladder.suggestion
        await app.press("enter")
        await app.see("›  rated")
        assert suggestion in app.screen.sitting.seats


async def test_a_missing_model_is_trained_on_the_spot_played_and_inspected():
    async with running("coin:pile=40", size=LARGE) as app:
        await app.choose(app.screen.opponents, "actor-critic")
        await app.press("enter")
        await app.see("Train it now?")
        await app.press("enter")
        await app.see("strength: ")
        await app.press("p")
        await app.see("Your move", "my coin-pile-40-actor-critic")
        await app.press("1")
        await app.until(lambda: len(app.screen.sitting.moves) == 2)
        assert [model.agent for model in find_models(load_game("coin:pile=40"))] == ["actor-critic"]
        await app.press("escape", "escape")
        await app.see("Opponent", "my coin-pile-40")
        await app.press("b")
        await app.see("of the 26 positions where the move matters")  # 40, less 13 lost piles and the forced 1
        rows = {line.split()[0]: line for line in app.text.split("\n") if " coins " in line}
        assert "win  by 1" in rows["40"] and "loss" in rows["39"] and "win  by 2" in rows["38"]


async def test_beliefs_refuse_a_large_game():
    async with running("connect-four") as app:
        await app.press("b")
        await app.see("connect-four is too large")


async def test_help_palette_and_a_theme_that_is_remembered():
    async with running("coin") as app:
        await app.press("question_mark")
        await app.see("Tournament", "Switch between light and dark")
        await app.press("escape", "ctrl+p", *"light")
        await app.see("Key: ^t")
        await app.until(lambda: app.text.count("Key: ") == 1)
        await app.press("enter")
        await app.until(lambda: not app.app.current_theme.dark)
    async with running() as app:
        assert not app.app.current_theme.dark


@pytest.mark.parametrize("size", [(20, 6), (1, 1), (250, 70)])
async def test_no_window_size_breaks_a_screen(size):
    async with running("connect-four") as app:
        await app.with_a_friend()
        await app.press(*"1212121", "v")
        await app.see("review")
        await app.pilot.resize_terminal(*size)
        for _ in range(2):
            await app.press("left", "escape")
            await app.until(lambda: len(app.text.split("\n")) == size[1])
