"""The training loop of `reinforce` and `actor-critic`: gather a batch of experience, update, repeat."""

import math
from statistics import fmean

import numpy as np
import torch

from plyground.agents.architecture import Architecture, is_large
from plyground.agents.environments import Environments
from plyground.agents.episodes import exploring_starts
from plyground.agents.experience import Experience, game_experience
from plyground.agents.learning.network import Network, weights_of
from plyground.agents.learning.optimiser import Optimiser
from plyground.agents.learning.policy_gradient import update
from plyground.agents.models import Arrays
from plyground.agents.policy import CriticTraining, PolicyTraining
from plyground.agents.trainer import Gain, Resources, Step
from plyground.games import Game
from plyground.games.kernels import Floats
from plyground.games.native import native, observation_shape
from plyground.games.tasks import Task


class PolicyTrainer:
    def __init__(self, task: Task, settings: PolicyTraining, resources: Resources) -> None:
        self.task, self.settings = task, settings
        shape = settings.shape(default_architecture(task, settings))
        self.network = Network(shape, np.random.default_rng(resources.seed)).to(resources.device)
        self.optimiser = Optimiser(self.network, clip=1 if settings.tuned else None)
        self.networks = {"network": shape.model_dump()}
        self.updates = self.episodes = 0
        if isinstance(task, Game):
            self.rules = native(task)
        else:
            # Where the environment steps whole arrays, more copies cost next to nothing.
            self.environments = Environments(
                task, settings.batch or (128 if task.is_vectorised else 32), settings.max_steps
            )

    def iterate(self, step: Step) -> Gain:
        torch.set_num_threads(1)  # these batches are too small to share
        moves, returns, records = 0, list[float](), list[dict[str, float]]()
        wanted = self.settings.episodes or math.inf
        # One update an iteration at first, when each matters; later several, so that the record stays short.
        while len(records) < min(1 + step.iteration // 50, 16) and self.episodes < wanted:
            experience, opening_moves = self._gather(step.rng)
            records.append(update(self.optimiser, experience, *self._schedule(step)))
            self.updates += 1
            self.episodes += len(experience.returns)
            moves += opening_moves + len(experience.actions)
            returns += experience.returns
        metrics = {name: fmean(record[name] for record in records) for record in records[:1] for name in record}
        rewards = () if isinstance(self.task, Game) else returns
        return Gain(len(returns), moves, metrics, returns=rewards)

    def _gather(self, rng: np.random.Generator) -> tuple[Experience, int]:
        settings, policy = self.settings, self.network.logits
        if not isinstance(self.task, Game):
            experience = self.environments.experience(policy, rng, getattr(settings, "horizon", None))
            if scales := self.network.scales:
                scales.follow(self.network.tensor(experience.observations), 1 / (1 + self.updates))
                if not self.updates:
                    scales.expect(experience.steady_value(settings.discount))
            return experience, 0
        self.rules.make_room()
        # Small batches learn the easy things in the fewest games; large ones then see through the noise.
        games = settings.batch or min(16 + self.updates // 4, 256)
        starts, moves = (
            exploring_starts(self.rules, games, rng, 2) if settings.exploring_starts else (self.rules.starts(games), 0)
        )
        return game_experience(self.rules, starts, rng, policy, plies=settings.max_steps), moves

    def _schedule(self, step: Step) -> tuple[PolicyTraining, float]:
        """Bold steps and much exploration at first; both fade as the run goes on."""
        settings = self.settings
        fade = step.cooling / math.sqrt(1 + self.updates / 300) if settings.tuned else 1
        rate = settings.learning_rate or 0.5 / self.network.shape.width
        return settings.model_copy(update={"entropy": settings.entropy * fade}), rate * fade

    def logits(self, observations: Floats) -> Floats:
        return self.network.logits(observations)

    def weights(self) -> Arrays:
        return weights_of({"network": self.network})

    def state(self) -> Arrays:
        return self.optimiser.state() | {"counters": np.array([self.updates, self.episodes])}

    def restore(self, state: Arrays) -> None:
        self.optimiser.restore(state)
        self.updates, self.episodes = state["counters"].tolist()


def default_architecture(task: Task, settings: PolicyTraining) -> Architecture:
    has_critic = isinstance(settings, CriticTraining)
    if isinstance(task, Game):
        observation = observation_shape(task)
        return Architecture(
            observation=observation,
            actions=task.action_count,
            width=256 if is_large(observation) else 64 if len(observation) == 1 else 128,
            layers=3 if is_large(observation) else 2,
            residual=is_large(observation),
            critic="shared" if has_critic else "none",
        )
    # A control task's values are unbounded, and far larger than logits: they get a trunk of their own.
    return Architecture(
        observation=task.observation_shape,
        actions=task.action_count,
        width=64,
        critic="separate" if has_critic else "none",
        bounded=False,
        scaled=settings.tuned,
    )
