"""AlphaZero: one network gives the search its priors and its values, and learns from that search alone."""

import math
from pathlib import Path
from typing import Literal

from pydantic import Field

from plyground.agents.architecture import Architecture, NetworkSettings
from plyground.agents.models import load_model
from plyground.agents.search.agent import BatchedSettings, SearchAgent
from plyground.agents.search.evaluators import NetworkEvaluator
from plyground.agents.trainer import Resources, Trainer
from plyground.games import Game
from plyground.games.native import native, observation_shape


class AlphaZeroTraining(NetworkSettings):
    simulations: int = Field(48, ge=2, le=10_000)
    """Simulations for each move of self-play."""
    root: Literal["gumbel", "dirichlet", "hybrid"] = "dirichlet"
    """How self-play explores: Gumbel selection, or AlphaZero's noisy priors with visit counts as targets."""
    exploration: float = Field(1.5, ge=0, le=1000)
    """How much the search tries moves that it knows little of."""
    sharpness: float = 6
    temperature: float = 1
    earliness: float = Field(2.0, gt=0)
    """Games start some random moves in. At 1, anywhere in a random game; more favours the opening."""
    result_weight: float = Field(0.7, ge=0, le=1)
    """The value target: 0 is the search's own value, and 1 follows the game to its result."""
    games: int = Field(256, ge=1, le=100_000)
    """Games in each iteration, under --iterations."""
    batch: int = Field(1024, ge=1, le=65_536)
    """Positions in each gradient step."""
    reuse: float = Field(4.0, gt=0, le=1000)
    """How often each position is learnt from. Under --minutes, up to three times that while self-play runs."""
    learning_rate: float = Field(0.003, gt=0)
    """The largest step size. Under --minutes it falls towards the end."""
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    """The number type of self-play's network; auto takes the faster."""
    muon: bool = True
    decay: float = 0.05
    window: float = 1
    value_weight: float = 1.5
    average: float = 0.02

    def architecture(self, game: Game) -> Architecture:
        observation = observation_shape(game)
        width, layers = (256, 5) if math.prod(observation) > 100 else (128, 3)
        return self.shape(
            Architecture(
                observation=observation, actions=game.action_count, width=width, layers=layers, residual=True
            )
        )


class AlphaZero(SearchAgent):
    """Tree search guided by one two-headed network that learnt from self-play alone."""

    class Settings(BatchedSettings):
        model: Path | None = None
        """A folder that `train` wrote, for alphazero or actor-critic. Unset, the shipped or newest model."""

    Training = AlphaZeroTraining

    def __init__(self, game: Game, settings: Settings | None = None) -> None:
        settings = settings or self.Settings()
        self.model = load_model(game, settings.model, "alphazero", "actor-critic")
        self.version = f"1-{self.model.metadata.checksum}"

        from plyground.agents.learning.network import load_network

        rules, network = native(game), load_network(self.model, "network", game).predict
        evaluator = NetworkEvaluator(
            rules, policy=network, value=network, rollout=network, depth=settings.depth or 0
        )
        super().__init__(rules, settings, evaluator)

    @staticmethod
    def trainer(game: Game, training: AlphaZeroTraining, resources: Resources) -> Trainer:
        from plyground.agents.learning.zero_trainer import AlphaZeroTrainer

        return AlphaZeroTrainer(game, training, resources)
