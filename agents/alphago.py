"""AlphaGo: policies that first imitate an expert, a value network, and a search that uses all of them."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from plyground.agents.architecture import NetworkSettings
from plyground.agents.models import load_model
from plyground.agents.search.agent import BatchedSettings, SearchAgent
from plyground.agents.search.evaluators import NetworkEvaluator
from plyground.agents.search.fast_rollouts import FastPolicy
from plyground.agents.trainer import Resources, Trainer
from plyground.games import Game
from plyground.games.native import native
from plyground.games.protocol import MAX_PLIES


class AlphaGoTraining(NetworkSettings):
    expert: str = "mcts"
    """The spec of the agent to imitate. Quote it if it holds a comma."""
    learning_rate: float = Field(0.003, gt=0)
    """The step size of the supervised stages; policy gradient takes a fraction of it."""


class AlphaGo(SearchAgent):
    """Tree search with a policy learnt from an expert and self-play, a value network and fast rollouts."""

    version = 2

    class Settings(BatchedSettings):
        model: Path | None = None
        """A folder that `train` wrote. Unset, the shipped or newest model."""
        mix: float = Field(0.5, ge=0, le=1)
        """The rollout's share of a leaf's value; the rest is the value network's."""
        priors: Literal["reinforced", "imitation", "fast"] = "reinforced"
        """Which policy gives the priors."""

    Training = AlphaGoTraining

    def __init__(self, game: Game, settings: Settings | None = None) -> None:
        settings = settings or self.Settings()
        self.model = load_model(game, settings.model, "alphago")

        from plyground.agents.learning.network import load_network

        policy, value, fast = (load_network(self.model, name, game) for name in (settings.priors, "value", "fast"))
        depth = 0 if settings.simulations == 0 else MAX_PLIES if settings.depth is None else settings.depth
        rules = native(game)
        rollout = FastPolicy.of(fast.arrays()) if rules.is_compiled else fast.predict
        evaluator = NetworkEvaluator(rules, policy.predict, value.predict, rollout, depth, settings.mix)
        super().__init__(rules, settings, evaluator)

    @staticmethod
    def trainer(game: Game, training: AlphaGoTraining, resources: Resources) -> Trainer:
        from plyground.agents.learning.go_trainer import AlphaGoTrainer

        return AlphaGoTrainer(game, training, resources)
