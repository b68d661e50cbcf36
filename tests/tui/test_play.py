import pytest

from plyground.arena.playing import unfinished_games
from plyground.arena.store import Store
from plyground.games import GAMES, load_game, replay, winner
from tests.tui.driving import LARGE, SAMPLES, running

BUILT_IN = [name for name in GAMES.names() if GAMES.is_built_in(name) and name != "openspiel"]


def stored():
    with Store() as store:
        return list(store.games(oldest_first=True))


@pytest.mark.parametrize("name", [*BUILT_IN, str(SAMPLES / "strip.py")], ids=lambda name: name[-12:])
async def test_every_game_is_played_to_its_end_and_stored(name):
    async with running(name, "random") as app:
        table = app.screen
        while not table.sitting.result:
            await app.press("enter")
            await app.until(lambda: table.persons_turn or table.sitting.result)
        await app.until(stored)
        (record,) = stored()
        game = load_game(name)
        seat = winner(game.returns(replay(game, record.played.moves.split())[0]))
        names = (record.first.name, record.second.name)
        assert sorted(names) == ["You", "random"] and not record.rated
        await app.see("A draw" if seat is None else "You win" if names[seat] == "You" else "random wins")
    assert unfinished_games() == ([], [])


async def test_three_keys_make_a_first_move_at_connect_four_against_the_strongest():
    from plyground.arena.catalogue import strongest

    async with running() as app:
        await app.press("down", "enter", "4")  # with no pause: the move is typed before the board shows
        await app.until(lambda: hasattr(app.screen, "sitting") and app.moves)
        assert app.screen.sitting.names[0] == "4"
        assert app.screen.sitting.seats[1].name == strongest(load_game("connect-four"))


@pytest.mark.parametrize(("pile", "word", "seat"), [(21, "second", 1), (22, "first", 0)])
async def test_the_seat_that_wins_by_force_is_offered(pile, word, seat):
    async with running(f"coin:pile={pile}") as app:
        await app.see(f"The {word} player wins by force")
        await app.choose(app.screen.opponents, "rule")
        await app.press("enter")
        await app.until(lambda: hasattr(app.screen, "sitting"))
        assert app.screen.sitting.people == [seat]


async def test_moves_by_typing_arrows_and_mouse():
    async with running("tic-tac-toe") as app:
        await app.with_a_friend()
        await app.press("right", "up", "enter")  # from the centre
        await app.until(lambda: app.moves == "c1")
        await app.press("a")
        await app.see("Move: a")
        await app.press("3", "enter")  # the Enter of habit plays nothing more
        await app.press("slash", "B", "9", "backspace", "1", "enter")
        await app.until(lambda: app.moves == "c1 a3 b1")
        await app.press("c", "1")
        await app.see("'c1' is illegal here")
        await app.click("  2  ", dx=9)  # beside the label of the second row
        await app.until(lambda: app.moves == "c1 a3 b1 a2")
        await app.press("a", "1")
        await app.see("You win!")
        assert app.text.count("★") == 3


async def test_a_click_on_a_coin_takes_it_and_those_after_it():
    async with running("coin:pile=10,take=3") as app:
        await app.with_a_friend()
        assert app.text.count("$") == 7
        await app.click(" 3 ", dx=1)
        await app.see("7 coins left")
        assert app.moves == "3"


async def test_a_thousand_coins_show_the_ones_to_take():
    async with running("coin:pile=1000") as app:
        await app.with_a_friend()
        await app.see("1000 coins left", "[●")
        await app.click("[●", dx=-1)
        await app.see("998 coins left")


async def test_undo_redo_hint_resign_and_rematch():
    async with running("coin:pile=10", "rule", LARGE) as app:
        await app.press("i")
        await app.see("Hint: 1, a proven win")
        await app.press("2")  # against the hint: the rule now leaves 6
        await app.see("6 coins left")
        await app.press("u")
        await app.see("10 coins left")
        await app.press("r")
        await app.see("6 coins left")
        await app.press("x")
        await app.see("Resign?")
        await app.press("enter")
        await app.see("You resigned. rule wins.")
        await app.until(stored)
        assert stored()[0].played[:3] == (0.0, "2 2", "resigned")
        await app.press("s")
        await app.see("9 coins left")
        assert app.screen.sitting.people == [1]


async def test_an_unfinished_game_is_there_after_quitting():
    async with running("connect-four") as app:
        await app.with_a_friend()
        await app.press("4", "5", "4")
        await app.until(lambda: app.moves == "4 5 4")
        await app.press("q")
    async with running() as app:
        await app.see("continue your unfinished connect-four: You v Friend")
        await app.press("c")
        await app.see("Friend to move")
        assert app.moves == "4 5 4"


async def test_the_panel_follows_a_search_and_can_be_hidden():
    async with running("connect-four", "mcts:simulations=1000000000", LARGE) as app:
        await app.press("4")
        await app.see("prior", "visits", "value", "expects", "/s", "%")
        seen = app.screen.panel.thought.decision.simulations
        await app.until(lambda: app.screen.panel.thought.decision.simulations > seen)
        assert app.moves == "4"
        await app.press("m")
        await app.see("Your move")
        await app.press("p")
        await app.until(lambda: "visits" not in app.text)


async def test_rated_games_alternate_seats_and_help_unrates_them():
    async with running("coin:pile=3") as app:
        await app.choose(app.screen.opponents, "rule")
        await app.choose(app.screen.starters, "Rated: in turn")
        await app.press("enter")
        await app.see("›  rated", "Your move")
        assert "Thinking" not in app.text
        await app.press(str(3 - int(app.moves)))
        await app.see("You win! Your Elo is now +")
        for help_key in "pi":
            await app.press("s")
            await app.see("›  rated", "Your move")
            await app.press(help_key)
            await app.see("›  unrated")
            count = len(stored())
            await app.press("x")
            await app.press("enter")
            await app.until(lambda count=count: len(stored()) > count)
    assert [(game.first.name, game.rated) for game in stored()] == [("rule", True), ("You", False), ("rule", False)]
