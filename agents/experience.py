"""What policy gradient learns from, in one form, whether self-play or an environment supplies it."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np

from plyground.agents.episodes import accumulate, best_actions, play_out, sample_actions
from plyground.games.kernels import PLAYER, Floats, Words
from plyground.games.native import Masks, Native
from plyground.games.protocol import MAX_PLIES

if TYPE_CHECKING:
    from plyground.games.control import ControlTask

Policy: TypeAlias = Callable[[Floats], Floats]
"""From observations to logits."""


class Experience(NamedTuple):
    observations: Floats
    """One for each step, and after those, the ones at which play stopped."""
    masks: Masks
    actions: Words
    rewards: Floats
    followers: Words
    """The row of the observation that each step led to."""
    carries: Floats
    """Turns the follower's value into this step's: 1, or -1 for the other seat, or 0 where the episode ended."""
    own: Masks
    """Which steps the learner chose."""
    returns: Sequence[float]
    """For each episode that ended: its total reward; in a game, the result for the learner or the first seat."""

    def steady_value(self, discount: float) -> float:
        """What it would be worth to go on for ever, earning as these steps did."""
        return float(self.rewards.mean()) / max(1 - discount, 1e-3)

    def advantages(self, values: Floats, discount: float, gae: float) -> Floats:
        """How much better each step turned out than the critic expected. With `gae` 1 and no critic: returns."""
        surprises = self.rewards + discount * self.carries * values[self.followers] - values[: len(self.actions)]
        return accumulate(surprises, discount * gae * self.carries, self.followers)


def game_experience(
    rules: Native,
    starts: Words,
    rng: np.random.Generator,
    learner: Policy,
    opponent: Policy | None = None,
    plies: int | None = None,
) -> Experience:
    """Games of the learner against itself, or against an opponent with the seats alternating."""
    seats = np.arange(len(starts)) % 2 * (opponent is not None)
    seen = []

    def choose(states: Words, games: Words) -> Words:
        observations, masks = rules.observe(states), rules.legal_masks(states)
        own = (states[:, PLAYER] == seats[games]) | (opponent is None)
        logits = np.empty(masks.shape, np.float32)
        for network, rows in ((learner, own), (opponent, ~own)):
            if network and rows.any():
                logits[rows] = network(observations[rows])
        seen.append((observations, masks, own))
        return sample_actions(logits, masks, rng)

    played = play_out(rules, starts, choose, plies or MAX_PLIES)
    observations, masks, own = map(np.concatenate, zip(*seen, strict=True))
    finals = np.zeros((len(starts), *observations.shape[1:]), np.float32)
    if played.cut_off.any():
        finals[played.cut_off] = rules.observe(played.finals[played.cut_off])
    rewards = played.results() * (played.carries == 0)
    returns = played.results_for(seats).tolist()
    every = np.concatenate([observations, finals])
    return Experience(every, masks, played.actions, rewards, played.followers, played.carries, own, returns)


class Environments:
    """Copies of a control task that step together."""

    def __init__(self, task: "ControlTask", count: int, max_steps: int | None = None) -> None:
        self.task, self.count = task, count
        self.vector = task.many(count, max_steps)
        self.observations: Floats | None = None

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
        ended = (terminated | truncated) & self.live
        returns += self.totals[ended].tolist()
        self.totals[ended] = 0
        self.live = ~ended if again else self.live & ~ended
        return rewards, terminated
