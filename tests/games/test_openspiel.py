from random import Random

import pytest

from plyground.agents import Turn, load_agent
from plyground.games import UserError, load_game, move_names, replay
from plyground.games.openspiel import supported_ids


def test_every_bridged_game_can_be_searched_named_and_observed():
    ids = supported_ids()
    assert len(ids) >= 31
    for name in ids:
        game = load_game(f"openspiel:id={name}")
        agent, state, moves = load_agent("mcts:simulations=2,depth=4", game), game.initial_state(), []
        assert game.current_player(state) == 0
        while len(moves) < 4 and game.returns(state) is None:
            assert game.observation(state).shape == game.observation_shape
            moves.append(agent.choose(state, Turn(game, moves, Random(0))).action)
            state = game.next_state(state, moves[-1])
        assert replay(game, " ".join(move_names(game, moves))) == (state, moves)


def test_the_first_seat_is_whoever_moves_first():
    game = load_game("openspiel:id=chess")
    assert game.returns(replay(game, "f3 e5 g4 Qh4#")[0]) == (-1, 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("id=backgammon", "it has chance"),
        ("id=dark_hex", "it has hidden information"),
        ("id=matrix_rps", "simultaneous moves"),
        ("id=chinese_checkers,players=3", "other than two players"),
        ("id=hexx", "Did you mean 'hex'"),
        ("id=hex,size=3", "no parameter 'size'"),
        ("id=hex,board_size=big", "cannot load hex"),
    ],
)
def test_any_other_game_names_what_is_lacking(options, message):
    with pytest.raises(UserError, match=message):
        load_game(f"openspiel:{options}")
