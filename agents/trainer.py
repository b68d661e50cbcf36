"""What a learner provides so that `train` can run, save and resume it.

A learner is an agent class with a nested pydantic `Training` class and a static method
`trainer(game, training, resources)` that returns a `Trainer`. `Training` may have a method `for_task(task)` that
fills in defaults, and an attribute `for_control` if it can learn Gymnasium tasks. With a true `plays_on_clusters`,
the learner may be given a cluster as its executor.
"""

import math
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np

from plyground.agents.models import Arrays
from plyground.games import UserError
from plyground.games.kernels import Floats


class Diverged(UserError):
    """A loss or a weight is no longer a number."""


class Resources(NamedTuple):
    seed: int = 0
    device: str = "cpu"
    workers: int = 1
    """How many cores to use."""
    executor: Executor | None = None
    """Runs self-play jobs while the learner learns."""
    actors: int = 1
    """How many jobs it runs at once."""
    is_remote: bool = False
    """Whether those jobs leave this machine's cores and its device to the learner."""


class Step(NamedTuple):
    """One iteration's place in the run."""

    iteration: int
    """Counted from 0."""
    rng: np.random.Generator
    """Made from the seed and the iteration, so a resumed run draws what an unbroken one would."""
    fraction: float
    """How much of the budget is spent."""
    seconds: float | None
    """The whole run's time budget. None when it counts iterations: then nothing may depend on a clock."""

    @property
    def seconds_left(self) -> float:
        return (1 - self.fraction) * self.seconds if self.seconds else math.inf

    @property
    def cooling(self) -> float:
        """A factor on the step size that falls as time runs out, to let the weights settle."""
        return min(1.0, 0.05 + 1.5 * (1 - self.fraction)) if self.seconds else 1.0


class Gain(NamedTuple):
    """What one iteration did."""

    episodes: int
    moves: int
    metrics: Mapping[str, float]
    stage: str = ""
    returns: Sequence[float] = ()
    """The total reward of each episode that ended, for a control task."""


class Trainer(Protocol):
    @property
    def networks(self) -> Mapping[str, Any]:
        """Stored in the model's metadata: what it takes to rebuild each network."""

    def iterate(self, step: Step) -> Gain:
        """Play and learn for a moment: a few seconds at the most."""

    def weights(self) -> Arrays:
        """What the agent needs in order to play."""

    def state(self) -> Arrays:
        """All that it takes to go on training."""

    def restore(self, state: Arrays) -> None:
        """Go on from an earlier `state()`."""


@runtime_checkable
class HasPolicy(Protocol):
    """Lets `train` measure strength as it goes."""

    def logits(self, observations: Floats) -> Floats:
        """What the model would think of each action, with no search, if it were saved now."""


@runtime_checkable
class Staged(Protocol):
    stages: Sequence[str]
    """They divide the budget between them, so the run neither stops early nor can be lengthened."""
