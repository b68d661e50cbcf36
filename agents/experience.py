"""What policy gradient learns from, in one form, whether self-play or an environment supplies it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from plyground.agents.episodes import accumulate, play_out, sample_actions
from plyground.games.kernels import PLAYER, Floats, Words
from plyground.games.native import Masks, Native
from plyground.games.protocol import MAX_PLIES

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
