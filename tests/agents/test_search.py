import signal
import threading
import time
from random import Random

import numpy as np
import pytest

from plyground.agents import Turn, budget, load_agent
from plyground.agents.learning.network import load_network
from plyground.agents.mcts import Mcts
from plyground.agents.minimax import Minimax
from plyground.agents.perfect import Unsolved
from plyground.agents.scores import WIN
from plyground.agents.search import search
from plyground.agents.search.agent import BatchedSettings, SearchAgent
from plyground.agents.search.evaluators import NetworkEvaluator
from plyground.agents.search.fast_rollouts import FastPolicy
from plyground.agents.search.tree import NODES
from plyground.agents.search.verdict import by_value, by_visits, verdict
from plyground.agents.solving import Solver
from plyground.games import load_game, replay
from plyground.games.native import native
from tests.samples.broken import Fragile
from tests.truth import ENDLESS, STRIP, move_scores, positions, sign

SMALL = ["coin:pile=12,take=3", "tic-tac-toe", STRIP]


def choose(agent, game, state=None, **turn):
    return agent.choose(game.initial_state() if state is None else state, Turn(game, rng=Random(0), **turn))


def with_evaluator(game, logits, **settings):
    def evaluate(states):
        return np.tile(np.float32(logits), (len(states), 1)), np.zeros(len(states))

    return SearchAgent(native(game), BatchedSettings(**settings), evaluate)


@pytest.mark.parametrize("spec", SMALL)
def test_the_solver_gives_every_move_its_exact_distance(spec):
    game = load_game(spec)
    solver = Solver(game)
    for state in positions(game)[::3]:
        found = solver.scores(state, Turn(game))
        assert {a: score - sign(score) * (WIN - 100) for a, score in found.items()} == move_scores(game, state)


@pytest.mark.parametrize("spec", SMALL)
@pytest.mark.parametrize("name", ["perfect", "minimax:depth=12"])
def test_alpha_beta_picks_the_fastest_win_and_the_longest_defence(spec, name):
    game = load_game(spec)
    agent = load_agent(name, game)
    for state in positions(game)[::3]:
        decision, scores = choose(agent, game, state), move_scores(game, state)
        assert scores[decision.action] == max(scores.values())
        assert (decision.value, decision.exact) == (sign(max(scores.values())), True)


def test_perfect_agrees_with_plain_minimax_late_in_connect_four():
    game, rng, checked = load_game("connect-four"), Random(0), 0
    agent = load_agent("perfect", game)
    while checked < 25:
        state = game.initial_state()
        for _ in range(31):
            onward = (game.next_state(state, action) for action in game.legal_actions(state))
            state = rng.choice([after for after in onward if game.returns(after) is None] or [state])
        scores, checked = move_scores(game, state), checked + 1
        assert scores[choose(agent, game, state).action] == max(scores.values())


@pytest.mark.parametrize("spec", SMALL)
@pytest.mark.parametrize("batched", [False, True])
def test_tree_search_proves_the_true_result(spec, batched):
    game = load_game(spec)
    agent = load_agent("mcts:simulations=20000", game)
    if batched:
        agent = with_evaluator(game, [0] * game.action_count, simulations=20_000)
    for state in positions(game)[1::17]:
        decision, scores = choose(agent, game, state), move_scores(game, state)
        assert decision.exact or max(scores.values()) == 0  # to prove a draw, every bad line must be followed too
        assert round(decision.value, 1) == sign(scores[decision.action]) == sign(max(scores.values()))


def test_tree_search_takes_the_longest_defence_and_an_immediate_win():
    game = load_game("tic-tac-toe")
    agent = load_agent("mcts", game)
    for moves in ("a1 b1 b2", "a1 c1 b2 c2"):
        state = replay(game, moves)[0]
        assert game.action_name(state, choose(agent, game, state).action) == "c3"


@pytest.mark.parametrize("settings", ["proofs=false", "proofs=false,weight=0.9"])
def test_values_follow_the_player_through_extra_turns_without_proofs(settings):
    game = load_game(STRIP)
    agent = load_agent(f"mcts:simulations=1500,{settings}", game)
    for state in [state for state in positions(game) if len(state[0]) >= 3][::4]:
        decision, scores = choose(agent, game, state), move_scores(game, state)
        assert decision.simulations == 1500 and not decision.exact
        assert decision.value == pytest.approx(sign(max(scores.values())), abs=0.3)


def test_the_textbook_rule_shares_visits_as_its_formula_says():
    """With every value 0, the move with the largest prior / (1 + visits) is next, so visits follow the priors."""
    game = load_game(ENDLESS)
    decision = choose(with_evaluator(game, np.log([0.75, 0.25]), simulations=398, weight=0.95, batch=1), game)
    assert [candidate.visits for candidate in decision.candidates] == pytest.approx([299, 99], abs=1)
    assert len(decision.line) > 3


def test_all_the_weight_on_an_illegal_move():
    game = load_game("connect-four")
    for simulations in (0, 50):
        agent = with_evaluator(game, [1e30, *[-1e30] * 6], simulations=simulations)
        decision = choose(agent, game, replay(game, "1 1 1 1 1 1")[0])
        assert decision.action != 0 and 0 not in decision.policy
        assert sum(decision.policy.values()) == pytest.approx(1)


def test_batched_leaves_leave_no_trace_and_the_cache_spares_evaluations():
    game, batches = load_game("connect-four"), []

    def evaluate(states):
        batches.append(len(states))
        return np.zeros((len(states), 7)), np.zeros(len(states))

    agent = SearchAgent(native(game), BatchedSettings(simulations=3000), evaluate)
    decision = choose(agent, game)
    assert sum(candidate.visits for candidate in decision.candidates) == decision.simulations == 3000
    assert max(batches) > 16 and sum(batches) < 2500
    assert not agent.search.tree.nodes["waiting"][: agent.search.tree.used[NODES]].any()


def test_the_tree_is_reused_within_a_game_and_a_new_game_inherits_nothing():
    game = load_game("connect-four")
    agent = load_agent("mcts:simulations=5000", game)
    first = choose(agent, game)
    after = game.next_state(game.next_state(game.initial_state(), first.line[0]), first.line[1])
    assert sum(candidate.visits for candidate in choose(agent, game, after).candidates) > 5000
    agent.new_game()
    assert choose(agent, game) == first


def test_a_full_tree_is_pruned_and_the_search_goes_on(monkeypatch):
    monkeypatch.setattr(search, "TREE_BYTES", 2**19)
    game = load_game("connect-four")
    agent = load_agent("mcts:simulations=200000", game)
    decision = choose(agent, game)
    assert agent.search.capacity < 3000
    assert (decision.action, sum(candidate.visits for candidate in decision.candidates)) == (3, 200_000)


def test_a_game_without_end_is_searched_and_never_called_solved():
    game = load_game(ENDLESS)
    assert choose(load_agent("mcts:simulations=20", game), game).value == 0
    assert not choose(load_agent("minimax:nodes=50000", game), game).exact
    with pytest.raises(Unsolved, match="cannot solve"):
        choose(load_agent("perfect:nodes=50000", game), game)


def test_a_thousand_plies_are_solved_without_recursion():
    game = load_game("coin:pile=1000")
    assert choose(load_agent("perfect", game), game)[:2] == (0, 1)


@pytest.mark.parametrize("name", ["mcts", "minimax"])
def test_a_time_budget_is_used_and_kept(name, monkeypatch):
    game, now = load_game("connect-four"), [0.0]
    agent = load_agent(name, game)
    next_slice = budget.Budget.next_slice

    def at_a_million_a_second(self):
        now[0] = self.spent * 1e-6
        return next_slice(self)

    monkeypatch.setattr(budget, "perf_counter", lambda: now[0])
    monkeypatch.setattr(budget.Budget, "next_slice", at_a_million_a_second)
    reports = []
    assert 280_000 < choose(agent, game, seconds=0.3, report=reports.append).simulations <= 300_000
    assert len(reports) >= 2


@pytest.mark.parametrize("name", ["mcts", "minimax"])
@pytest.mark.parametrize("spec", ["connect-four", "openspiel:id=hex"])
def test_ctrl_c_and_the_stop_flag_end_a_long_search(name, spec):
    game, stop, started = load_game(spec), threading.Event(), time.monotonic()
    agent = load_agent(name, game)
    threading.Timer(0.1, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        choose(agent, game, seconds=100)
    threading.Timer(0.1, stop.set).start()
    assert choose(agent, game, seconds=100, stop=stop).simulations > 0
    assert time.monotonic() - started < 30


@pytest.mark.parametrize("agent", [Mcts, Minimax])
@pytest.mark.parametrize("error", [ZeroDivisionError, KeyboardInterrupt])
def test_an_error_in_python_rules_reaches_the_caller_with_its_moves(agent, error):
    game = Fragile()
    game.next_state = super(Fragile, game).next_state  # sound while the agent warms up
    player = agent(game)
    del game.next_state
    game.error = error
    with pytest.raises(error, match="the rules gave way") as caught:
        player.choose(game.next_state(game.initial_state(), 5), Turn(game, [5]))
    assert caught.traceback[-1].name == "next_state"
    moves = caught.value.__notes__[0].partition("from the start, with the moves: ")[2].split()
    assert "5" in moves and moves[-1] == "6"


@pytest.mark.parametrize("depth", [1, 3, 100])
def test_compiled_rollouts_follow_the_fast_policy_as_torch_runs_it(depth):
    game = load_game("tic-tac-toe")
    rules, fast = native(game), load_network(load_agent("alphago", game).model, "fast")
    starts = np.tile(rules.encode(replay(game, "a1 b1")[0]), (20_000, 1))

    def mean_picture(rollout):
        evaluator = NetworkEvaluator(rules, fast.predict, fast.predict, rollout, depth, rng=np.random.default_rng(0))
        return rules.observe(evaluator._play_on(starts)).mean(axis=0)

    def uniform(observations):
        return np.zeros((len(observations), 9), np.float32), None

    by_torch = mean_picture(fast.predict)
    assert np.abs(mean_picture(FastPolicy.of(fast.arrays())) - by_torch).max() < 0.02
    assert np.abs(mean_picture(uniform) - by_torch).max() > 0.1


def test_by_value_a_late_discovery_is_played_and_a_lucky_visit_is_not():
    game = load_game("connect-four")
    agent = with_evaluator(game, np.zeros(7), simulations=1)
    choose(agent, game)
    edges = agent.search.root_edges()
    edges["visits"], edges["mean"] = [400, 150, 1, 0, 0, 0, 0], [0.1, 0.3, 0.8, 1, 0, 0, 0]
    assert [verdict(agent.search.tree, 0, 0, ranking).action for ranking in (by_visits, by_value)] == [0, 1]
