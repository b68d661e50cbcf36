"""Networks as evaluators, with or without rollouts, and what an evaluator thinks with no search at all."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from plyground.agents.episodes import play_out, sample_actions, softmax, worth_to
from plyground.agents.protocol import Candidate, Decision
from plyground.agents.search.fast_rollouts import FastPolicy, play_fast
from plyground.agents.search.search import Evaluator
from plyground.agents.symmetry import Predict
from plyground.games import State
from plyground.games.kernels import ONGOING, OUTCOME, PLAYER, Floats, Words
from plyground.games.native import Native


@dataclass
class NetworkEvaluator:
    rules: Native
    policy: Predict
    value: Predict
    rollout: Predict | FastPolicy
    """Picks the moves of rollouts. `value` judges those that are cut off."""
    depth: int = 0
    """The most plies of a rollout; 0 for none."""
    mix: float = 1.0
    """The rollout's share of a leaf's value; the rest is the value network's."""
    softness: float = 1.0
    """Divides the logits, so that the search also looks at moves that the policy scorns."""
    rng: np.random.Generator = field(default_factory=np.random.default_rng)

    @property
    def is_random(self) -> bool:
        return bool(self.depth and self.mix)

    def __call__(self, states: Words) -> tuple[Floats, Floats]:
        observations = self.rules.observe(states)
        logits, values = self.policy(observations)
        if self.value is not self.policy:
            values = self.value(observations)[1]
        if self.is_random:
            values = (1 - self.mix) * values + self.mix * self._roll_out(states)
        return logits / np.float32(self.softness), values

    def _roll_out(self, starts: Words) -> Floats:
        finals = self._play_on(starts)
        values, cut = worth_to(starts[:, PLAYER], finals), finals[:, OUTCOME] == ONGOING
        if cut.any():
            sides = np.where(finals[cut, PLAYER] == starts[cut, PLAYER], 1, -1)
            values[cut] = sides * self.value(self.rules.observe(finals[cut]))[1]
        return values

    def _play_on(self, starts: Words) -> Words:
        if isinstance(policy := self.rollout, FastPolicy):
            return play_fast(self.rules.rules, policy, starts, self.depth, int(self.rng.integers(2**62)))

        def choose(states: Words, _: Words) -> Words:
            return sample_actions(policy(self.rules.observe(states))[0], self.rules.legal_masks(states), self.rng)

        return play_out(self.rules, starts, choose, self.depth).finals


def first_impressions(rules: Native, evaluator: Evaluator, states: Sequence[State]) -> list[Decision]:
    """The policy's top move in each state, and the evaluator's value."""
    words = np.stack([rules.encode(state) for state in states])
    logits, values = evaluator(words)
    masks, decisions = rules.legal_masks(words), []
    for mask, shares, value in zip(masks, softmax(logits, masks), values.tolist(), strict=True):
        policy = dict(zip(np.flatnonzero(mask).tolist(), shares[mask].tolist(), strict=True))
        candidates = [Candidate(action, share) for action, share in policy.items()]
        decisions.append(Decision(max(policy, key=policy.__getitem__), value, policy, candidates=candidates))
    return decisions
