"""AlphaZero's training loop. In each iteration, self-play and gradient steps run side by side."""

import math
from collections.abc import Callable
from concurrent.futures import Future
from copy import deepcopy
from typing import Any

import numpy as np
import torch

from plyground.agents.alphazero import AlphaZeroTraining
from plyground.agents.learning.network import Network, weights_of
from plyground.agents.learning.optimiser import Optimiser
from plyground.agents.learning.replay import Replay, supervised_losses
from plyground.agents.learning.selfplay import Harvest, Job, self_play
from plyground.agents.models import Arrays, prefixed, section
from plyground.agents.trainer import Gain, Resources, Step
from plyground.games import Game, game_spec
from plyground.games.kernels import Floats
from plyground.games.native import native

FEWEST_GAMES, MOST_GAMES = 16, 4096
VALUE_WEIGHT, WEIGHT_DECAY, WARM_UP_STEPS, AVERAGED_STEPS = 2.0, 0.05, 20, 100
BOLD_STEPS = 10_000
"""After about this many, steps shrink, so that a long run forgets less of what it has learnt."""
SECONDS_TO_GROW = 20 * 60
"""With less time left, a run would end with a slower network that had not yet learnt more."""
FIRST_WINDOW = 20_000
"""Until there are this many positions, all are learnt from."""


class AlphaZeroTrainer:
    def __init__(self, game: Game, settings: AlphaZeroTraining, resources: Resources) -> None:
        self.game, self.settings, self.resources = game, settings, resources
        self.replay = Replay(native(game))
        self._adopt(Network(settings.architecture(game), np.random.default_rng(resources.seed)))
        self.fresh, self.games = 0, FEWEST_GAMES * 2

    @property
    def networks(self) -> dict[str, Any]:
        return {"network": self.network.shape.model_dump()}

    def _adopt(self, network: Network) -> None:
        self.network = network.to(self.resources.device)
        self.average = deepcopy(self.network).requires_grad_(False)
        """A running average of the weights. It is steadier than they are, so it is the one that plays."""
        self.optimiser = Optimiser(self.network, decay=WEIGHT_DECAY)
        self.steps = 0

    def iterate(self, step: Step) -> Gain:
        shape = self.settings.architecture(self.game, self.replay.seen)
        if shape != self.network.shape and step.seconds_left > SECONDS_TO_GROW:
            self._adopt(self.average.grown(shape, step.rng))
        jobs = self._jobs(step)
        executor = self.resources.executor
        futures: list[Future[Harvest]] = [executor.submit(self_play, job) for job in jobs] if executor else []
        # Against the clock, no core should wait for another, so learning ends when self-play does.
        elastic = bool(futures) and step.seconds is not None
        losses = self._learn(step, (lambda: all(future.done() for future in futures)) if elastic else None)
        harvests = [future.result() for future in futures] or list(map(self_play, jobs))

        self.fresh = sum(len(harvest.examples.values) for harvest in harvests)
        for harvest in harvests:
            self.replay.add(harvest.examples)
        seconds = max(harvest.seconds for harvest in harvests)
        if step.seconds:
            wanted = self.games * min(2, self._iteration_seconds(step) / seconds)
            self.games = int(np.clip(wanted, FEWEST_GAMES, MOST_GAMES))
        rate = sum(harvest.simulations / harvest.seconds for harvest in harvests)
        return Gain(sum(harvest.games for harvest in harvests), self.fresh, losses | {"simulations_per_second": rate})

    def _jobs(self, step: Step) -> list[Job]:
        settings, resources = self.settings, self.resources
        in_process = not resources.is_remote and (self.replay.rules.is_compiled or resources.executor is None)
        simulations = round(settings.simulations * settings.effort(self.game, self.network.shape))
        # A cluster's workers may have no GPU, and Apple's crashes when two threads use it.
        shares_gpu = resources.device.startswith("cuda") and not resources.is_remote
        job = Job(
            game=self.game if in_process else game_spec(self.game),
            shape=self.average.shape,
            weights=self.average.arrays(),
            settings=settings.model_copy(update={"simulations": simulations}),
            games=self.games if step.seconds else math.ceil(settings.games / resources.actors),
            rng=step.rng,
            device=resources.device if shares_gpu else "cpu",
            seconds=min(4 * self._iteration_seconds(step), step.seconds_left),
        )
        return [job._replace(rng=rng) for rng in step.rng.spawn(resources.actors)]

    def _iteration_seconds(self, step: Step) -> float:
        """Short at first, while the network changes fast; longer later, for larger batches."""
        if step.seconds is None:
            return math.inf
        return float(np.clip(step.fraction * step.seconds / 20, 0.3, min(4.0, max(0.3, step.seconds / 60))))

    def _learn(self, step: Step, enough: Callable[[], bool] | None) -> dict[str, float]:
        settings, resources, losses = self.settings, self.resources, []
        cores = resources.workers - (0 if resources.is_remote else resources.actors)
        torch.set_num_threads(max(1, cores) if resources.device == "cpu" else 1)
        rate = settings.learning_rate * step.cooling / math.sqrt(1 + self.steps / BOLD_STEPS)
        size = min(settings.batch, max(64, self.replay.seen // 16))
        window = self._window()
        for _ in range(math.ceil(self.fresh * settings.reuse * (3 if enough else 1) / size)):
            batch = self.replay.sample(size, step.rng, window)
            policy_loss, value_loss = supervised_losses(self.network, batch)
            self.steps += 1
            self.optimiser.descend(policy_loss + VALUE_WEIGHT * value_loss, rate * min(1, self.steps / WARM_UP_STEPS))
            share = max(1 / AVERAGED_STEPS, 8 / (8 + self.steps))  # at first, the latest eighth of the steps
            for slow, fast in zip(self.average.parameters(), self.network.parameters(), strict=True):
                slow.lerp_(fast.detach(), share)
            losses.append((policy_loss.item(), value_loss.item()))
            if enough and enough():
                break
        return dict(zip(("policy_loss", "value_loss"), np.mean(losses, axis=0), strict=True)) if losses else {}

    def _window(self) -> int:
        """Early games are soon outdated, so those that are learnt from grow more slowly than the run."""
        return int(FIRST_WINDOW**0.25 * self.replay.seen**0.75)

    def logits(self, observations: Floats) -> Floats:
        return self.average.logits(observations)

    def weights(self) -> Arrays:
        return weights_of({"network": self.average})

    def state(self) -> Arrays:
        counters = {"counters": np.array([self.steps, self.fresh, self.games])}
        if self.settings.growth:
            counters["tower"] = np.array([self.network.shape.channels, self.network.shape.blocks])
        learnt = prefixed("optimiser", self.optimiser.state()) | prefixed("replay", self.replay.state(self._window()))
        return counters | learnt | self.weights()

    def restore(self, state: Arrays) -> None:
        if "tower" in state:
            channels, blocks = state["tower"].tolist()
            self._adopt(Network(self.network.shape.model_copy(update={"channels": channels, "blocks": blocks})))
        else:  # a run that began without growth goes on without it
            self.settings = self.settings.model_copy(update={"growth": False})
        self.steps, self.fresh, self.games = state["counters"].tolist()
        self.optimiser.restore(section("optimiser", state))
        self.replay.restore(section("replay", state))
        self.average.load(section("network", state))
