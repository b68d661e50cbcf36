"""The two learners that play straight from a policy network, with no search."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

from pydantic import Field

from plyground.agents.architecture import NetworkSettings
from plyground.agents.models import load_model
from plyground.agents.protocol import Decision, Turn
from plyground.agents.search.evaluators import first_impressions
from plyground.agents.trainer import Resources, Trainer
from plyground.games import Game, State, specs
from plyground.games.native import native
from plyground.games.tasks import Task

_PLAIN = {"gae": 1.0, "entropy": 0.0, "normalise": False, "tuned": False, "learning_rate": 0.001}
PRESETS: dict[str, dict[str, Any]] = {
    # The usual first exercise on a game, and the usual one on CartPole.
    "textbook": _PLAIN | {"width": 32, "layers": 2, "discount": 0.95, "batch": 10, "exploring_starts": False},
    "exercise": _PLAIN
    | {"width": 128, "layers": 1, "discount": 0.999, "batch": 1, "learning_rate": 0.01, "horizon": None}
    | {"max_steps": 200, "episodes": 500, "bootstrap": False},
}


class PolicyTraining(NetworkSettings):
    """Where a control task has another default than a game, it is given in brackets."""

    for_control: ClassVar[dict[str, Any]] = {"discount": 0.99, "entropy": 0.1}

    preset: Literal["textbook", "exercise"] | None = None
    """The settings of the usual exercise on a game (textbook), or on CartPole (exercise)."""
    batch: int | None = Field(None, ge=1, le=65_536)
    """Games, or environments, that step together and feed one update. Unset, it suits the task."""
    learning_rate: float | None = Field(None, gt=0)
    """Adam's step size. Unset, it suits the size of the network."""
    discount: float = Field(1.0, gt=0, le=1)
    """What a reward is worth one move earlier (0.99)."""
    entropy: float = Field(0.7, ge=0)
    """The bonus for an undecided policy, which keeps it exploring (0.1)."""
    normalise: bool = True
    """Scale each batch's advantages to mean 0 and deviation 1. For reinforce, that mean is its baseline."""
    exploring_starts: bool = True
    """Start games some random moves in."""
    tuned: bool = True
    """Clip gradients, scale a control task's numbers, and let the step size and the entropy bonus fade."""
    bootstrap: bool = True
    """Estimate what an episode that was cut off would still have earned."""
    max_steps: int | None = Field(None, ge=1)
    """Cut off episodes after this many moves while training."""
    episodes: int | None = Field(None, ge=1)
    """Train for this many episodes, rounded up to a batch, even if the task is solved sooner."""

    def for_task(self, task: Task) -> Self:
        """What was given, over the preset, over the task's defaults."""
        return self.over(({} if isinstance(task, Game) else self.for_control) | PRESETS.get(self.preset or "", {}))


class CriticTraining(PolicyTraining):
    for_control = PolicyTraining.for_control | {"gae": 0.97, "horizon": 32}

    gae: float = Field(0.7, ge=0, le=1)
    """Lambda of generalised advantage estimation: 0 trusts the critic after one step, 1 is plain returns (0.97)."""
    horizon: int | None = Field(None, ge=1, le=100_000)
    """Steps of each environment between updates; unset, whole episodes (32). Games are always whole."""


class PolicyAgent:
    name: ClassVar[str]
    has_critic: ClassVar[bool]

    version = 1

    class Settings(specs.Settings):
        model: Path | None = None
        """A folder that `train` wrote. Unset, the shipped or newest model."""
        sample: bool = False
        """Draw each move from the policy, and not always its top one."""

    def __init__(self, game: Game, settings: Settings | None = None) -> None:
        self.settings = settings or self.Settings()
        self.model = load_model(game, self.settings.model, self.name)

        from plyground.agents.learning.network import load_network

        self.rules, self.network = native(game), load_network(self.model, "network", game)
        self.choose(game.initial_state(), Turn(game))  # compile before any clock runs

    def choose(self, state: State, turn: Turn) -> Decision:
        return self.choose_many([state], turn)[0]

    def choose_many(self, states: Sequence[State], turn: Turn) -> list[Decision]:
        self.rules.make_room()
        decisions = first_impressions(self.rules, lambda words: self.network.predict(self.rules.observe(words)), states)
        return [self._finish(decision, turn) for decision in decisions]

    def _finish(self, decision: Decision, turn: Turn) -> Decision:
        if self.settings.sample and decision.policy:
            (action,) = turn.rng.choices(list(decision.policy), list(decision.policy.values()))
            decision = decision._replace(action=action)
        return decision if self.has_critic else decision._replace(value=None)

    @staticmethod
    def trainer(task: Task, training: PolicyTraining, resources: Resources) -> Trainer:
        from plyground.agents.learning.policy_trainer import PolicyTrainer

        return PolicyTrainer(task, training, resources)


class Reinforce(PolicyAgent):
    """A policy network trained by policy gradient in self-play. No search."""

    name, has_critic, Training = "reinforce", False, PolicyTraining


class ActorCritic(PolicyAgent):
    """A policy head and a value head, trained in self-play on the advantage. No search."""

    name, has_critic, Training = "actor-critic", True, CriticTraining
