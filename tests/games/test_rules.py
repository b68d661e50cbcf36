from collections import Counter
from random import Random

import pyspiel
import pytest

from plyground.arena.checking import check_game
from plyground.games import load_game, move_names, replay
from plyground.games.notation import IllegalMove, MalformedMove
from tests.truth import ENDLESS, EVERY_GAME, STRIP, move_scores

COUNTS = {
    "tic-tac-toe": [9, 72, 504, 3024, 15120, 54720, 148176, 200448, 127872],
    "connect-four": [7, 49, 343, 2401, 16807, 117649, 823536, 5673234],
    "othello": [4, 12, 56, 244, 1396, 8200, 55092, 390216],
    "kalah": [6, 35, 185, 942, 4690, 23233, 114430, 563055],
}


@pytest.mark.parametrize("spec", [*EVERY_GAME, "coin:pile=9,take=4", STRIP, ENDLESS])
def test_every_game_follows_the_protocol(spec):
    assert check_game(spec, games=15) == []


@pytest.mark.parametrize("name", COUNTS)
def test_move_tree_counts(name):
    game = load_game(name)
    paths, counts = Counter([game.initial_state()]), []
    for _ in COUNTS[name]:
        before, paths = paths, Counter()
        for state, ways in before.items():
            for action in game.legal_actions(state):
                paths[game.next_state(state, action)] += ways
        counts.append(paths.total())
    assert counts == COUNTS[name]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [("tic-tac-toe", "tic_tac_toe"), ("connect-four", "connect_four"), ("othello", "othello"), ("kalah", "mancala")],
)
def test_random_games_agree_with_openspiel(ours, theirs):
    game, peer, rng = load_game(ours), pyspiel.load_game(theirs), Random(0)
    for _ in range(2000):
        state, twin = game.initial_state(), peer.new_initial_state()
        while not twin.is_terminal():
            assert game.returns(state) is None
            assert game.current_player(state) == twin.current_player()
            offset = 1 + 7 * twin.current_player() if ours == "kalah" else 0  # it numbers the holes of both sides
            assert [action + offset for action in game.legal_actions(state)] == sorted(twin.legal_actions())
            action = rng.choice(game.legal_actions(state))
            state = game.next_state(state, action)
            twin.apply_action(action + offset)
        assert list(game.returns(state)) == twin.returns()


def test_a_win_that_fills_the_board_is_a_win_and_a_draw_is_worth_nothing():
    game = load_game("tic-tac-toe")
    assert game.returns(replay(game, "a1 b1 c1 a2 b2 c2 b3 a3 c3")[0]) == (1, -1)
    assert game.returns(replay(game, "b2 a1 c1 a3 a2 c2 b1 b3 c3")[0]) == (0, 0)


def test_the_last_coins():
    game = load_game("coin:pile=2")
    assert game.returns(replay(game, "2")[0]) == (1, -1)
    with pytest.raises(IllegalMove, match=r"Move 2: '2' is illegal here\. Choose from: 1"):
        replay(game, "1 2")
    with pytest.raises(ValueError, match="not legal"):
        game.next_state(replay(game, "1")[0], 1)


@pytest.mark.parametrize(("pile", "take"), [(21, 2), (22, 2), (12, 3), (13, 3), (5, 1)])
def test_coin_knows_who_wins_by_force(pile, take):
    game = load_game(f"coin:pile={pile},take={take}")
    assert game.forced_winner() == (max(move_scores(game, game.initial_state()).values()) < 0)


def test_moves_are_read_as_people_type_them():
    game = load_game("tic-tac-toe")
    assert move_names(game, replay(game, " B2,a1  C3 ")[1]) == ["b2", "a1", "c3"]
    with pytest.raises(MalformedMove, match="'d4' is not a move"):
        replay(game, "d4")


def test_connect_four_marks_the_winning_line_and_shows_threats():
    game = load_game("connect-four")
    threats = game.observation(replay(game, "2 2 3 3 4")[0])[6]
    assert [tuple(cell) for cell in zip(*threats.nonzero(), strict=True)] == [(0, 0), (0, 4)]
    bottom = game.grid(replay(game, "2 2 3 3 4 4 5")[0]).rows[-1]
    assert [cell.winning for cell in bottom] == [False, True, True, True, True, False, False]
