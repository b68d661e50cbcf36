"""Solved positions as arrays, on which a policy can be marked after every iteration of its training."""

import hashlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from random import Random
from typing import NamedTuple

import numpy as np
from platformdirs import user_cache_path
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from plyground.agents.episodes import best_actions
from plyground.agents.models import write_whole
from plyground.arena.fingerprints import pool_of, product_hash
from plyground.arena.labels import Labelled, sample_positions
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
    """For a game too large to list. Solving the sample takes seconds, so it is kept in the cache folder."""
    name = hashlib.sha256(repr((pool_of(game), product_hash())).encode()).hexdigest()[:16]
    path = user_cache_path("plyground") / "exams" / f"{name}.safetensors"
    with suppress(OSError, SafetensorError):
        return Exam(**load_file(path))
    exam = exam_of(game, sample_positions(game, SAMPLE, Random(0), 10_000 if native(game).is_compiled else 150))
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, save(exam._asdict()))
    return exam
