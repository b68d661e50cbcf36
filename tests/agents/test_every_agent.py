"""One suite over every registered agent."""

import sys
from functools import cache
from random import Random

import pytest

from plyground.agents import AGENTS, Turn, agent_identity, decide, load_agent
from plyground.agents.models import MissingModel, find_models
from plyground.agents.protocol import start_game
from plyground.arena.checking import check_agent
from plyground.arena.grading import grade
from plyground.games import UserError, load_game, replay, winner
from tests.truth import EVERY_GAME, STRIP, positions

EVERY_AGENT = [
    name if name != "ugi" else f"ugi:cmd={sys.executable} -m plyground.tui ugi GAME mcts" for name in AGENTS.names()
]
LEARNERS = ["reinforce", "actor-critic", "alphago", "alphazero"]
SHIPPED = [(game, agent) for game in ("coin", "tic-tac-toe", "connect-four") for agent in LEARNERS]


@pytest.mark.parametrize("name", EVERY_AGENT)
@pytest.mark.parametrize("game", ["coin", "tic-tac-toe"])
def test_every_agent_follows_the_protocol(name, game):
    assert check_agent(name.replace("GAME", game), game, games=2, seconds=1 if "ugi" in name else 0.2) == []


@pytest.mark.parametrize("spec", ["random", "rule", "minimax:depth=2", "perfect:nodes=500", "mcts:simulations=20"])
@pytest.mark.parametrize("game", [*EVERY_GAME, STRIP])
def test_agents_that_need_no_model_play_every_game(spec, game):
    assert check_agent(spec, game, games=2, seconds=1) == []


@pytest.mark.parametrize(("game", "name"), [*SHIPPED, ("othello", "alphazero"), ("kalah", "alphazero")])
def test_shipped_models_play_and_say_how_they_were_made(game, name):
    agent = load_agent(f"{name}:simulations=8" if name.startswith("alpha") else name, load_game(game))
    assert check_agent(agent, game, games=1, seconds=1) == []
    assert agent.model.metadata.command.startswith(f"plyground train {game} ")
    assert find_models(load_game(game))[0].shipped


@pytest.mark.parametrize("name", [name for name in EVERY_AGENT if "GAME" not in name])
def test_a_seed_repeats_a_decision(name):
    game = load_game("tic-tac-toe")
    agent, answers = load_agent(name, game), []
    for _ in range(2):
        start_game(agent)
        answers.append(decide(agent, game.initial_state(), Turn(game, rng=Random(5))))
    assert answers[0] == answers[1]


@pytest.mark.parametrize("name", LEARNERS)
def test_shipped_coin_policies_leave_a_multiple_of_three(name):
    game = load_game("coin")
    agent = load_agent(f"{name}:simulations=0" if name.startswith("alpha") else name, game)
    winning = [state for state in positions(game) if state[2] % 3]
    assert [each.action + 1 for each in agent.choose_many(winning, Turn(game))] == [s[2] % 3 for s in winning]


@pytest.mark.parametrize("name", ["alphago", "alphazero"])
@pytest.mark.parametrize("seat", [0, 1])
def test_shipped_searches_never_lose_at_tic_tac_toe(name, seat):
    game = load_game("tic-tac-toe")
    agent = load_agent(name, game)

    @cache
    def can_lose(state):
        if (returns := game.returns(state)) is not None:
            return winner(returns) == 1 - seat
        actions = game.legal_actions(state)
        if game.current_player(state) == seat:
            agent.new_game()
            actions = [agent.choose(state, Turn(game, rng=Random(0))).action]
        return any(can_lose(game.next_state(state, action)) for action in actions)

    assert not can_lose(game.initial_state())


def test_the_default_rule_wins_now_or_else_blocks():
    game = load_game("tic-tac-toe")
    agent = load_agent("rule", game)
    for moves, answer in (("a1 a2 b1 b2", "c1"), ("a1 b2 b1", "c1")):
        state = replay(game, moves)[0]
        assert {game.action_name(state, agent.choose(state, Turn(game))) for _ in range(9)} == {answer}


def test_the_coin_rule_is_perfect():
    assert grade("coin:pile=30,take=4", "rule").overall.mistakes == 0


@pytest.mark.parametrize("name", LEARNERS)
def test_a_missing_model_gives_the_command_that_trains_it(name):
    with pytest.raises(MissingModel, match=f"plyground train coin:pile=30 {name} --out "):
        load_agent(name, load_game("coin:pile=30"))


def test_identity_follows_the_settings_and_the_model_but_not_the_label():
    game = load_game("coin")
    folders = {found.agent: found.folder for found in find_models(game)}

    def identity(spec):
        return agent_identity(spec, load_agent(spec, game))

    assert identity("mcts") == identity("mcts:label=x,proofs=true") != identity("mcts:proofs=false")
    assert identity("alphazero") == identity(f"alphazero:model={folders['alphazero']}")
    assert identity("alphazero") != identity(f"alphazero:model={folders['actor-critic']}")


def test_a_file_with_a_function_is_an_agent(tmp_path):
    (tmp_path / "last.py").write_text("def choose(state, turn):\n    return turn.game.legal_actions(state)[-1]")
    game = load_game("coin")
    assert load_agent(str(tmp_path / "last.py"), game).choose(game.initial_state(), Turn(game)) == 1
    with pytest.raises(UserError, match="no setting 'depth'"):
        load_agent(f"{tmp_path / 'last.py'}:depth=3", game)
