"""The search from Python: plant roots, run simulations, read the result. Only the evaluator varies."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from plyground.agents.search import batches, rollouts
from plyground.agents.search.steps import Plan, plant
from plyground.agents.search.tree import NONE, empty_tree, find_state, keep_subtree, node_bytes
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

    def run(self, simulations: int, leaves_each: int = 1, batches_at_most: float = math.inf) -> None:
        """Add simulations to every root whose result is open, evaluating `leaves_each` of each at a time."""
        if simulations * self.roots > self.room():
            raise ValueError(f"{simulations:,} more simulations for {self.roots:,} roots do not fit the tree.")
        roots, self.roots = self.roots, 0  # a tree that an error cuts short is not searched again
        tree, rules, plan = self.tree, self.native.rules, self.plan
        if isinstance(self.evaluator, Rollouts):
            with self.native.guarded():
                for root in range(roots):
                    rollouts.simulate(tree, rules, plan, root, simulations, self.evaluator.plies, self.seed)
        else:
            goals = tree.nodes["visits"][:roots].astype(np.int64) + simulations
            leaves = np.empty(roots * leaves_each, np.int64)
            while batches_at_most:
                with self.native.guarded():
                    count = batches.gather(tree, rules, plan, self.cache, goals, leaves)
                if not count:
                    break
                self._evaluate(self.evaluator, leaves[:count])
                batches_at_most -= 1
        self.roots = roots

    def room(self) -> int:
        """How many more nodes are sure to fit."""
        nodes, edges = self.tree.used.tolist()
        return min(len(self.tree.nodes) - nodes, (len(self.tree.edges) - edges) // len(self.tree.actions))  # type: ignore[no-any-return]

    def prune(self) -> None:
        """Drop a single tree's least visited nodes, so that memory is bounded however long the search."""
        least_visits = 2
        while self.room() < self.capacity // 2 and least_visits < 2**31:
            keep_subtree(self.tree, 0, least_visits)
            least_visits *= 2

    def root_edges(self) -> NDArray[Any]:
        """The edges of all the roots, in order."""
        last = self.tree.nodes[self.roots - 1]
        return self.tree.edges[: last["first"] + last["count"]]

    def steer(self, priors: NDArray[Any]) -> None:
        """Replace the priors of `root_edges`."""
        self.root_edges()["prior"] = priors
        self.tree.nodes["choice"][: self.roots] = NONE

    def _evaluate(self, evaluator: Evaluator, leaves: Words) -> None:
        logits, values = (np.ascontiguousarray(part, "f4") for part in evaluator(self.tree.states[leaves]))
        # Compiled code would read past the end of anything smaller.
        if logits.shape != (len(leaves), self.native.game.action_count) or values.shape != leaves.shape:
            raise ValueError(f"For {len(leaves)} states, the evaluator gave {logits.shape} and {values.shape}.")
        batches.deliver(self.tree, self.plan, self.cache, leaves, logits, values)
