"""A learner with no network: it counts how random games end from each observation, and searches on that."""

from pathlib import Path

import numpy as np

from plyground.agents.episodes import play_out, sample_actions
from plyground.agents.models import load_model
from plyground.agents.search.agent import BatchedSettings, SearchAgent
from plyground.agents.trainer import Gain
from plyground.games import Settings
from plyground.games.native import native


class Counting:
    def __init__(self, game, training):
        self.rules, self.games, self.networks = native(game), training.games, {}
        self.sums = np.zeros((2, *game.observation_shape))  # of results, and of visits

    def iterate(self, step):
        def choose(states, _):
            masks = self.rules.legal_masks(states)
            return sample_actions(np.zeros(masks.shape), masks, step.rng)

        played = play_out(self.rules, self.rules.starts(self.games), choose)
        seen = self.rules.observe(played.states)
        self.sums += [played.results() @ seen, seen.sum(axis=0)]
        return Gain(self.games, len(seen), {})

    def weights(self):
        return {"values": self.sums[0] / (self.sums[1] + 1)}

    def state(self):
        return {"sums": self.sums}

    def restore(self, state):
        self.sums = state["sums"].copy()


class Counter(SearchAgent):
    class Training(Settings):
        games: int = 100

    class Settings(BatchedSettings):
        model: Path | None = None

    def __init__(self, game, settings):
        self.model, rules = load_model(game, settings.model, "Counter"), native(game)

        def evaluate(states):
            return np.zeros((len(states), game.action_count)), rules.observe(states) @ self.model.arrays["values"]

        super().__init__(rules, settings, evaluate)

    @staticmethod
    def trainer(game, training, resources):
        return Counting(game, training)
