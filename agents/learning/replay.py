"""Positions with their targets, kept for supervised steps, and the loss that those steps lower."""

from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from plyground.agents.learning.network import Network
from plyground.agents.models import Arrays
from plyground.agents.symmetry import views_of
from plyground.games.kernels import Floats
from plyground.games.native import Masks, Native

MOST_BYTES = 256 * 2**20
ILLEGAL = -1
"""Stands in a stored policy for the moves that are not legal."""


class Examples(NamedTuple):
    packed: NDArray[Any]
    policies: NDArray[np.float16]
    values: NDArray[np.float16]

    @classmethod
    def of(cls, packed: NDArray[Any], masks: Masks, policies: np.ndarray, values: np.ndarray) -> "Examples":
        return cls(packed, np.where(masks, policies, ILLEGAL).astype(np.float16), values.astype(np.float16))


class Batch(NamedTuple):
    observations: Floats
    policies: Floats
    values: Floats


class Replay:
    """The latest examples, up to a fixed amount of memory."""

    def __init__(self, rules: Native) -> None:
        self.rules = rules
        packed, actions = rules.pack(rules.starts(1)), rules.game.action_count
        self.capacity = MOST_BYTES // (packed.nbytes + 2 * actions + 2)
        self.ring = Examples(
            np.zeros((self.capacity, *packed.shape[1:]), packed.dtype),
            np.zeros((self.capacity, actions), np.float16),
            np.zeros(self.capacity, np.float16),
        )
        self.seen = 0
        self._views = views_of(rules.game)

    def add(self, examples: Examples) -> None:
        rows = (self.seen + np.arange(len(examples.values))) % self.capacity
        for store, new in zip(self.ring, examples, strict=True):
            store[rows] = new
        self.seen += len(rows)

    def sample(self, count: int, rng: np.random.Generator, window: int | None = None) -> Batch:
        """Examples from among the latest `window`, spread evenly over the game's symmetries."""
        ages = rng.integers(min(window or self.seen, self.seen, self.capacity), size=count)
        rows = (self.seen - 1 - ages) % self.capacity
        batch = self.as_batch(Examples(*(store[rows] for store in self.ring)))
        for index, view in enumerate(self._views[:count]):
            share = slice(index, None, len(self._views) + 1)
            batch.observations[share] = view.observations(batch.observations[share])
            batch.policies[share] = batch.policies[share].take(view.actions, axis=1)
        return batch

    def as_batch(self, examples: Examples) -> Batch:
        return Batch(self.rules.unpack(examples.packed), examples.policies.astype("f4"), examples.values.astype("f4"))

    def state(self, window: int | None = None) -> Arrays:
        """With a `window`, only the latest so many: the rest will not be sampled again."""
        first = self.seen - min(window or self.seen, self.seen, self.capacity)
        rows = np.arange(first, self.seen) % self.capacity
        examples = {name: store.take(rows, axis=0) for name, store in self.ring._asdict().items()}
        return {"seen": np.array(self.seen), "first": np.array(first)} | examples

    def restore(self, state: Arrays) -> None:
        self.seen = int(state["seen"])
        rows = (state.get("first", 0) + np.arange(len(state["values"]))) % self.capacity
        for name, store in self.ring._asdict().items():
            store[rows] = state[name]


def log_policy(logits: Tensor, masks: Tensor) -> Tensor:
    """Log-probabilities over the legal actions. Illegal ones get a huge but finite cost, so no gradient is NaN."""
    return logits.masked_fill(~masks, torch.finfo(logits.dtype).min / 4).log_softmax(dim=1)


def supervised_losses(network: Network, batch: Batch) -> tuple[Tensor, Tensor]:
    """The policy's cross-entropy and the value's squared error."""
    observations, policies, targets = map(network.tensor, batch)
    logits, values = network(observations)
    cross_entropy = -(policies.clamp(min=0) * log_policy(logits, policies != ILLEGAL)).sum(dim=1).mean()
    return cross_entropy, (values - targets).square().mean()
