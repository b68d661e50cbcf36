"""Simulations whose leaves are valued outside, many at once: `gather` them, evaluate them, `deliver` them."""

import math
from typing import NamedTuple

import numpy as np

from plyground.agents.search.steps import Plan, back_up, back_up_settled, descend
from plyground.agents.search.tree import NONE, UNPROVEN, Tree
from plyground.games.compiling import compiled, helper
from plyground.games.kernels import Floats, Rules, Words, state_hash


class Cache(NamedTuple):
    """Evaluations by the hash of their state. A new one takes the slot of an old one."""

    keys: Words
    """[slot]"""
    logits: Floats
    """[slot, action]"""
    values: Floats
    """[slot]"""


def empty_cache(megabytes: int, action_count: int) -> Cache:
    slots = megabytes * 2**20 // (12 + 4 * action_count)
    return Cache(np.zeros(slots, np.int64), np.empty((slots, action_count), "f4"), np.empty(slots, "f4"))


@helper
def slot_of(cache: Cache, key: int) -> int:
    return (key >> 32 & 0xFFFFFFFF) * len(cache.keys) >> 32


@helper
def mark_waiting(tree: Tree, leaf: int, change: int) -> None:
    node = tree.nodes[leaf]
    node.waiting += change
    while node.parent != NONE:
        tree.edges[node.via].waiting += change
        node = tree.nodes[node.parent]
        node.waiting += change
        node.choice = NONE


@helper
def settle(tree: Tree, plan: Plan, leaf: int, logits: Floats, value: float) -> None:
    """Give a leaf its priors, as a softmax over the legal moves alone, and back up its value."""
    edges = tree.edges[tree.nodes[leaf].first : tree.nodes[leaf].first + tree.nodes[leaf].count]
    largest, total = -np.inf, 0.0
    for index in range(len(edges)):
        largest = max(largest, logits[edges[index].action])
    for index in range(len(edges)):
        edges[index].prior = math.exp(logits[edges[index].action] - largest)
        total += edges[index].prior
    for index in range(len(edges)):
        edges[index].prior /= total
        edges[index].mean = plan.untried + plan.trust * value
    back_up(tree, plan, leaf, value)


@compiled
def gather(tree: Tree, rules: Rules, plan: Plan, cache: Cache, goals: Words, leaves: Words) -> int:
    """Simulate from each root towards its goal of visits, until it has its share of `leaves` to evaluate."""
    count, share = 0, len(leaves) // len(goals)
    for root in range(len(goals)):
        top, found = tree.nodes[root], 0
        while found < share and top.proof == UNPROVEN and top.visits + found < goals[root]:
            leaf = descend(tree, rules, plan, root)
            key = state_hash(tree.states[leaf])
            slot = slot_of(cache, key)
            if tree.nodes[leaf].proof != UNPROVEN:
                back_up_settled(tree, plan, leaf)
            elif tree.nodes[leaf].waiting:
                # This leaf is in the batch already. One more virtual loss turns the next descent aside.
                mark_waiting(tree, leaf, 1)
                if top.waiting > 4 * share:
                    break
            elif len(cache.keys) and cache.keys[slot] == key:
                settle(tree, plan, leaf, cache.logits[slot], cache.values[slot])
            else:
                mark_waiting(tree, leaf, 1)
                leaves[count + found] = leaf
                found += 1
        count += found
    return count


@compiled
def deliver(tree: Tree, plan: Plan, cache: Cache, leaves: Words, logits: Floats, values: Floats) -> None:
    for row in range(len(leaves)):
        leaf = leaves[row]
        mark_waiting(tree, leaf, -tree.nodes[leaf].waiting)
        settle(tree, plan, leaf, logits[row], values[row])
        if len(cache.keys):
            key = state_hash(tree.states[leaf])
            slot = slot_of(cache, key)
            cache.keys[slot], cache.values[slot] = key, values[row]
            for action in range(logits.shape[1]):
                cache.logits[slot, action] = logits[row, action]
