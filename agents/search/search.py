"""The search from Python: plant roots, run simulations, read the result. Only the evaluator varies."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from plyground.agents.search import batches, rollouts
from plyground.agents.search.steps import Plan, plant
from plyground.agents.search.tree import (
    NODES,
    NONE,
    empty_tree,
    find_state,
    keep_subtree,
    node_bytes,
)
from plyground.games.kernels import Floats, Words
from plyground.games.native import Native

TREE_BYTES = 240 * 2**20

Evaluator: TypeAlias = Callable[[Words], tuple[Floats, Floats]]
"""From a batch of unfinished states to [state, action] logits, and [state] values for their movers."""


class Rollouts(NamedTuple):
    """In place of an evaluator: equal priors, and the result of random play for at most `plies` plies."""

    plies: int


class Search:
    def __init__(self, rules: Native, plan: Plan, evaluator: Evaluator | Rollouts, cache_megabytes: int = 0):
        self.native, self.plan, self.evaluator = rules, plan, evaluator
        actions = rules.game.action_count
        self.capacity = TREE_BYTES // node_bytes(rules.width, actions)
        self.tree = empty_tree(self.capacity, rules.width, actions)
        self.cache = batches.empty_cache(cache_megabytes, actions)
        self.roots = 0
        self.seed = 0

    def forget(self) -> None:
        self.roots = 0
        self.cache.keys[:] = 0

    def plant(self, states: Words) -> None:
        """Start a fresh tree from each state."""
        self.roots = 0  # until they are whole
        with self.native.guarded():
            plant(self.tree, self.native.rules, self.plan, states)
        if isinstance(self.evaluator, Rollouts):
            self.tree.nodes["visits"][: len(states)] = 1
        else:
            self._evaluate(self.evaluator, np.arange(len(states)))
        self.roots = len(states)

    def move_to(self, state: Words) -> None:
        """Make `state` the only root, keeping what the last search learnt beneath it."""
        node = find_state(self.tree, state) if self.roots == 1 else NONE
        if node == NONE:
            self.plant(state[None])
        else:
            keep_subtree(self.tree, node, 0)

    def run(self, simulations: int, leaves_each: int = 1) -> None:
        """Add simulations to every root whose result is open, evaluating `leaves_each` of each at a time."""
        self._make_room(simulations * self.roots)
        roots, self.roots = self.roots, 0  # a tree that an error cuts short is not searched again
        tree, rules, plan = self.tree, self.native.rules, self.plan
        if isinstance(self.evaluator, Rollouts):
            with self.native.guarded():
                for root in range(roots):
                    rollouts.simulate(tree, rules, plan, root, simulations, self.evaluator.plies, self.seed)
        else:
            goals = tree.nodes["visits"][:roots].astype(np.int64) + simulations
            leaves = np.empty(roots * leaves_each, np.int64)
            while True:
                with self.native.guarded():
                    count = batches.gather(tree, rules, plan, self.cache, goals, leaves)
                if not count:
                    break
                self._evaluate(self.evaluator, leaves[:count])
        self.roots = roots

    def root_edges(self) -> NDArray[Any]:
        """The edges of all the roots, in order. Writing to their priors steers the search."""
        last = self.tree.nodes[self.roots - 1]
        return self.tree.edges[: last["first"] + last["count"]]

    def _evaluate(self, evaluator: Evaluator, leaves: Words) -> None:
        logits, values = (np.ascontiguousarray(part, "f4") for part in evaluator(self.tree.states[leaves]))
        # Compiled code would read past the end of anything smaller.
        if logits.shape != (len(leaves), self.native.game.action_count) or values.shape != leaves.shape:
            raise ValueError(
                f"For {len(leaves)} states, the evaluator gave {logits.shape} and {values.shape}."
            )
        batches.deliver(self.tree, self.plan, self.cache, leaves, logits, values)

    def _make_room(self, nodes: int) -> None:
        """Prune a full tree of its least visited nodes, so that memory is bounded however long the search."""
        if nodes > self.capacity - self.roots or (self.roots > 1 and nodes > self._room()):
            raise ValueError(f"{nodes:,} simulations at once do not fit a tree of {self.capacity:,} nodes.")
        if nodes > self._room():
            least_visits = 2
            while self._room() < max(nodes, self.capacity // 2):
                keep_subtree(self.tree, 0, least_visits)
                least_visits *= 2

    def _room(self) -> int:
        return self.capacity - int(self.tree.used[NODES])
