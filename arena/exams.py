"""Solved positions as arrays, on which a policy can be marked after every iteration of its training."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from plyground.agents.episodes import best_actions
from plyground.arena.labels import Labelled
from plyground.arena.samples import solved_sample
from plyground.games import Game
from plyground.games.kernels import Floats
from plyground.games.native import Masks, native

SAMPLE = 300


class Exam(NamedTuple):
    observations: Floats
    legal: Masks
    good: Masks

    def score(self, policy: Callable[[Floats], Floats]) -> float:
        """How often the top move is no mistake."""
        if not len(self.good):
            return 1.0
        actions = best_actions(policy(self.observations), self.legal)
        return float(self.good[np.arange(len(actions)), actions].mean())


def exam_of(game: Game, positions: Iterable[Labelled]) -> Exam:
    """Of those positions that allow a mistake."""
    rules, positions = native(game), [position for position in positions if position.allows_mistake()]
    good = np.zeros((len(positions), game.action_count), np.bool_)
    for row, position in enumerate(positions):
        good[row, position.good_actions()] = True
    if not positions:
        return Exam(np.zeros(0, np.float32), good, good)
    states = np.stack([rules.encode(position.state) for position in positions])
    return Exam(rules.observe(states), rules.legal_masks(states), good)


def sampled_exam(game: Game) -> Exam:
    """For a game too large to list."""
    return exam_of(game, solved_sample(game, SAMPLE, 10_000 if native(game).is_compiled else 150))
