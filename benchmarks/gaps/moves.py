"""Each agent on each game, in positions from random games, beside the rules alone or the network alone."""

from functools import partial
from random import Random

import numpy as np

from benchmarks.gaps.timing import PYTHON, Gap, timed
from plyground.agents import Turn, decide, load_agent
from plyground.agents.learning.network import load_network
from plyground.agents.models import find_models
from plyground.agents.protocol import start_game
from plyground.agents.symmetry import views_of
from plyground.games import load_game
from plyground.games.compiling import allocating
from plyground.games.kernels import ONGOING, OUTCOME, call_legal, call_play, call_playout, copy_state
from plyground.games.native import native

GAMES = {"coin:pile=21": 2, "tic-tac-toe": 1, "connect-four": 6, "othello": 12, "kalah": 6}
"""With the random plies before each position."""
PLIES_FOR_PERFECT = {"connect-four": 20, "othello": 48, "kalah": 26}
SEARCHES = {"minimax": ("nodes", 20_000), "mcts": ("simulations", 1000)}
SEARCHES |= dict.fromkeys(("alphago", "alphazero"), ("simulations", 600))


@allocating
def playouts(rules, start, count):
    state = start.copy()
    for seed in range(count):
        copy_state(start, state)
        call_playout(rules.playout, (state, 10_000, seed * 0x2545F4914F6CDD1D))


@allocating
def plies(rules, start, count):
    state, actions = start.copy(), np.empty(100, np.int64)
    for ply in range(count):
        legal = call_legal(rules.legal, (state, actions))
        call_play(rules.play, (state, actions[ply * 7 % legal]))
        if state[OUTCOME] != ONGOING:
            copy_state(start, state)


def positions(game, length, rng, count=4):
    found = []
    while len(found) < count:
        state = game.initial_state()
        for _ in range(length):
            if game.returns(state) is None:
                state = game.next_state(state, rng.choice(game.legal_actions(state)))
        found += [state] * (game.returns(state) is None)
    return found


def searching(game, agent, states):
    """The seconds for a fresh move in each state, and the simulations of each."""
    turn, work = Turn(game, rng=Random(0)), {}

    def move_in_each():
        for state in states:
            start_game(agent)
            work[state] = decide(agent, state, turn).simulations

    return timed(move_in_each, 0.1), [(state, max(work[state], 1)) for state in states]


def rules_alone(game, kernel, work):
    rules = native(game)
    kernel(rules.rules, rules.encode(work[0][0]), 1)
    calls = [partial(kernel, rules.rules, rules.encode(state), count) for state, count in work]
    return timed(lambda: [call() for call in calls], 0.02)


def network_alone(game, agent, name, batch):
    """The seconds for each position of a batch."""
    network, observations = load_network(agent.model, name), native(game).observe(native(game).starts(batch))
    return timed(lambda: network.predict(observations), 0.03) / batch


def look_ahead(game, state, depth):
    for action in game.legal_actions(state) if game.returns(state) is None else ():
        if depth:
            after = game.next_state(state, action)
            look_ahead(game, after, depth - 1) if depth > 1 else game.returns(after)


def floor_of(name, game, agent, work):
    total = sum(count for _, count in work)
    if name in ("random", "rule"):
        depth = 0 if name == "random" or hasattr(game, "rule_of_thumb") else 2
        return timed(lambda: [look_ahead(game, state, depth) for state, _ in work], 0.02), "rules"
    if name in ("minimax", "perfect", "mcts"):
        return rules_alone(game, playouts if name == "mcts" else plies, work), "rules"
    if name == "alphazero":
        return total * min(2, 1 + len(views_of(game))) * network_alone(game, agent, "network", 256), "network"
    if name == "alphago":
        length = np.mean([len(list(_random_game(game, state, Random(n)))) for state, _ in work for n in range(20)])
        each = partial(network_alone, game, agent, batch=256)
        return total * (each("reinforced") + each("value") + length * each("fast")), "network"
    return total * network_alone(game, agent, "network", 1), "network"


def _random_game(game, state, rng):
    while game.returns(state) is None:
        yield (state := game.next_state(state, rng.choice(game.legal_actions(state))))


def gaps(folder, rng):
    for spec, length in GAMES.items():
        game, title = load_game(spec), spec.partition(":")[0]
        for name in ("random", "rule", "minimax", "perfect", "mcts", *(model.agent for model in find_models(game))):
            states = positions(game, PLIES_FOR_PERFECT.get(spec, length) if name == "perfect" else length, rng)
            setting, usual = SEARCHES.get(name, ("", 0))
            # A small game is solved before a larger search would differ.
            for size in (usual, 10 * usual) if usual and spec in PLIES_FOR_PERFECT else (usual,):
                agent = load_agent(f"{name}:{setting}={size}" if size else name, game)
                seconds, work = searching(game, agent, states)
                floor, floor_is = floor_of(name, game, agent, work)
                label = f"{size:,} {setting}" if size else "a move"
                yield Gap(f"{name} on {title}", PYTHON, label, seconds / len(states), floor / len(states), floor_is)
