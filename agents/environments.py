"""Experience from a Gymnasium task."""

from typing import TYPE_CHECKING

import numpy as np

from plyground.agents.episodes import best_actions, sample_actions
from plyground.agents.experience import Experience, Policy
from plyground.games.kernels import Floats, Words
from plyground.games.native import Masks

if TYPE_CHECKING:
    from plyground.games.control import ControlTask


class Environments:
    """Copies of a control task that step together."""

    def __init__(self, task: "ControlTask", count: int, max_steps: int | None = None) -> None:
        self.task, self.count = task, count
        self.vector = task.many(count, max_steps)
        self.observations: Floats | None = None
        self.steps = 0
        """In all episodes so far."""

    def experience(self, policy: Policy, rng: np.random.Generator, horizon: int | None) -> Experience:
        """The next `horizon` steps of each; or with no horizon, one whole episode of each."""
        if horizon is None or self.observations is None:
            self._reset(rng)
        steps, returns = list[tuple[np.ndarray, ...]](), list[float]()
        while len(steps) < horizon if horizon else self.live.any():
            observations, live = self.observations, self.live
            assert observations is not None
            actions = sample_actions(policy(observations), np.True_, rng)
            rewards, terminated = self._step(actions, returns, again=horizon is not None)
            # An episode that was only truncated carries on in value: the next row holds its last observation.
            steps.append((observations, live, actions, rewards, ~terminated))
        observations, live, actions, rewards, carries = map(np.concatenate, zip(*steps, strict=True))
        rows = np.flatnonzero(live)
        stops = np.setdiff1d(rows + self.count, rows, assume_unique=True)
        order = np.concatenate([rows, stops])
        places = np.empty(len(live) + self.count, np.int64)
        places[order] = np.arange(len(order))
        return Experience(
            observations=np.concatenate([observations, self.observations])[order],
            masks=np.ones((len(rows), self.task.action_count), np.bool_),
            actions=actions[rows],
            rewards=rewards[rows].astype(np.float32),
            followers=places[rows + self.count],
            carries=carries[rows].astype(np.float32),
            own=live[rows],
            returns=returns,
        )

    def evaluate(self, policy: Policy, rng: np.random.Generator) -> list[float]:
        """The total reward of one fresh episode in each, with the policy's top action, run to its end."""
        self._reset(rng)
        returns: list[float] = []
        while self.live.any():
            assert self.observations is not None
            self._step(best_actions(policy(self.observations), np.True_), returns, again=False)
        return returns

    def _reset(self, rng: np.random.Generator) -> None:
        self.observations = self.task.features(self.vector.reset(seed=int(rng.integers(2**62)))[0])
        self.live, self.totals = np.ones(self.count, np.bool_), np.zeros(self.count)

    def _step(self, actions: Words, returns: list[float], *, again: bool) -> tuple[np.ndarray, Masks]:
        observations, rewards, terminated, truncated, _ = self.vector.step(actions + self.task.first_action)
        self.observations = self.task.features(observations)
        self.totals += rewards * self.live
        self.steps += int(np.count_nonzero(self.live))
        ended = (terminated | truncated) & self.live
        returns += self.totals[ended].tolist()
        self.totals[ended] = 0
        self.live = ~ended if again else self.live & ~ended
        return rewards, terminated
