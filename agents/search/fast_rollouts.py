"""AlphaGo's fast policy, playing games out in compiled code. For so small a network, torch is all overhead."""

import math
from typing import NamedTuple

import numpy as np

from plyground.agents.models import Arrays
from plyground.games.compiling import allocating, helper
from plyground.games.kernels import ONGOING, OUTCOME, Floats, Rules, Words, call_legal, call_observe, call_play, mix


class FastPolicy(NamedTuple):
    """A network with one hidden layer."""

    into_units: Floats
    """[input, unit]"""
    unit_biases: Floats
    into_logits: Floats
    """[action, unit]"""
    logit_biases: Floats

    @classmethod
    def of(cls, weights: Arrays) -> "FastPolicy":
        into_units = np.ascontiguousarray(weights["trunk.1.weight"].T)
        return cls(into_units, weights["trunk.1.bias"], weights["policy.weight"], weights["policy.bias"])


@helper
def activate(policy: FastPolicy, inputs: Floats, units: Floats) -> None:
    for unit in range(len(units)):
        units[unit] = policy.unit_biases[unit]
    for index in range(len(inputs)):
        amount = inputs[index]
        if amount != 0:  # most of a board's planes are empty
            for unit in range(len(units)):
                units[unit] += amount * policy.into_units[index, unit]


@helper
def draw(policy: FastPolicy, units: Floats, actions: Words, seed: int) -> int:
    """The largest logit after Gumbel noise is a draw from the softmax."""
    best, best_score = actions[0], -np.inf
    for action in actions:
        score = policy.logit_biases[action] - math.log(-math.log(((mix(seed + action) & 0xFFFFFF) + 0.5) / 2**24))
        for unit in range(len(units)):
            score += max(units[unit], 0) * policy.into_logits[action, unit]
        if score > best_score:
            best, best_score = action, score
    return best  # type: ignore[no-any-return]


@allocating
def play_fast(rules: Rules, policy: FastPolicy, starts: Words, plies: int, seed: int) -> Words:
    """The state that each game has reached at its end, or after `plies`."""
    states, actions = starts.copy(), np.empty(len(policy.logit_biases), np.int64)
    inputs, units = np.empty(len(policy.into_units), np.float32), np.empty_like(policy.unit_biases)
    for state in states:
        for _ in range(plies):
            inputs[:] = 0
            call_observe(rules.observe, (state, inputs))
            activate(policy, inputs, units)
            seed = mix(seed - 1)
            count = call_legal(rules.legal, (state, actions))
            call_play(rules.play, (state, draw(policy, units, actions[:count], seed)))
            if state[OUTCOME] != ONGOING:
                break
    return states
