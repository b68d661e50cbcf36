"""AlphaZero: one network gives the search its priors and its values, and learns from that search alone."""

from pathlib import Path
from typing import Literal, NamedTuple, Self

from pydantic import Field

from plyground.agents.architecture import Architecture, NetworkSettings, is_large
from plyground.agents.models import load_model
from plyground.agents.protocol import Decision, Turn
from plyground.agents.search.agent import BatchedSettings, SearchAgent
from plyground.agents.search.evaluators import NetworkEvaluator
from plyground.agents.search.verdict import by_value, by_visits
from plyground.agents.symmetry import averaged, views_of
from plyground.agents.trainer import Resources, Trainer
from plyground.games import Game, State
from plyground.games.native import native, observation_shape

MOST_CORES = 4
"""For one search with a tower, since its batches are small. The gain is measured only up to two."""


class Size(NamedTuple):
    """How large a run's tower and search are, once it has played so many moves."""

    moves: int
    channels: int
    blocks: int
    effort: float
    """A factor on the simulations."""


# A small network plays the most games, which counts at first. A larger one learns more from each, which counts later.
SIZES = (Size(0, 16, 1, 1), Size(4_000_000, 24, 2, 1.4))


def is_large_board(observation: tuple[int, ...]) -> bool:
    """Whether a game gets the settings tuned on Connect Four. They did worse at tic-tac-toe and at Kalah."""
    return len(observation) == 3 and is_large(observation)


FOR_OTHER_GAMES = {"temperature": 0.7, "earliness": 1.3, "result_weight": 0.85, "learning_rate": 0.003}


class AlphaZeroTraining(NetworkSettings):
    """The defaults suit a large board. Where other games have another, it is given in brackets."""

    simulations: int = Field(20, ge=2, le=10_000)
    """Simulations for each move of self-play, at the start of the run."""
    growth: bool = True
    """In a long run, enlarge a tower whose size is not set, and from then on search more."""
    exploration: float = Field(1.5, ge=0, le=1000)
    """How much the search tries moves that it knows little of."""
    temperature: float = Field(0.5, gt=0)
    """Self-play draws each move in proportion to its visits, raised to 1 / temperature (0.7)."""
    earliness: float = Field(1.7, gt=0)
    """Games start some random moves in. At 1, anywhere in a random game; more favours the opening (1.3)."""
    result_weight: float = Field(0.92, ge=0, le=1)
    """The value target: 0 is the search's own value, and 1 follows the game to its result (0.85)."""
    games: int = Field(256, ge=1, le=100_000)
    """Games in each iteration, under --iterations."""
    batch: int = Field(512, ge=1, le=65_536)
    """Positions in each gradient step."""
    reuse: float = Field(4.0, gt=0, le=1000)
    """How often each position is learnt from. Under --minutes, up to three times that while self-play runs."""
    learning_rate: float = Field(0.008, gt=0)
    """The first step size. It falls as the run goes on (0.003)."""
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    """The number type of self-play's network; auto takes the faster."""

    def for_task(self, game: Game) -> Self:
        return self if is_large_board(observation_shape(game)) else self.over(FOR_OTHER_GAMES)

    def effort(self, game: Game, shape: Architecture) -> float:
        return next((size.effort for size in SIZES if self.architecture(game, size.moves) == shape), 1)

    def architecture(self, game: Game, moves: int = 0) -> Architecture:
        may_grow = self.growth and self.channels is None and self.blocks is None
        size = max(size for size in SIZES if size.moves <= moves * may_grow)
        return self.shape(
            Architecture(
                observation=observation_shape(game),
                actions=game.action_count,
                channels=size.channels,
                blocks=size.blocks,
                width=192 if is_large(observation_shape(game)) else 128,
                layers=3,
                residual=True,
            )
        )


class AlphaZero(SearchAgent):
    """Tree search guided by one two-headed network that learnt from self-play alone."""

    version = 2

    class Settings(BatchedSettings):
        model: Path | None = None
        """A folder that `train` wrote, for alphazero or actor-critic. Unset, the shipped or newest model."""
        views: int = Field(2, ge=1)
        """Average the network over this many symmetric images of a position, where the game has them."""
        softness: float | None = Field(None, ge=0.1, le=100)
        """Flatten the policy by this temperature to make the priors. Unset, 1.6 on a large board and else 1."""
        pick: Literal["value", "visits"] | None = None
        """Play the move of the best assured value, or the most visited. Unset, by value on a large board."""

    Training = AlphaZeroTraining
    plays_on_clusters = True

    def __init__(self, game: Game, settings: Settings | None = None) -> None:
        settings = settings or self.Settings()
        self.model = load_model(game, settings.model, "alphazero", "actor-critic")

        from plyground.agents.learning.network import load_network

        rules, views = native(game), views_of(game)[: settings.views - 1]
        loaded = load_network(self.model, "network", game)
        network, self._has_tower = averaged(loaded.predict, views), loaded.shape.channels > 0
        wants_plain = settings.weight is not None or settings.simulations == 0
        is_plain = wants_plain or not is_large_board(loaded.shape.observation)
        softness = settings.softness or (1 if is_plain else 1.6)
        pick = settings.pick or ("visits" if is_plain else "value")
        evaluator = NetworkEvaluator(rules, network, network, network, settings.depth or 0, softness=softness)
        super().__init__(rules, settings, evaluator)
        self.ranking = by_value if pick == "value" else by_visits

    def choose(self, state: State, turn: Turn) -> Decision:
        from plyground.agents.learning.devices import torch_threads

        with torch_threads(min(turn.cores, MOST_CORES) if self._has_tower else 1):
            return super().choose(state, turn)

    @staticmethod
    def trainer(game: Game, training: AlphaZeroTraining, resources: Resources) -> Trainer:
        from plyground.agents.learning.zero_trainer import AlphaZeroTrainer

        return AlphaZeroTrainer(game, training, resources)
