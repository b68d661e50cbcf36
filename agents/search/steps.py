"""The three steps of a simulation: descend to a leaf, add a node there, and back its value up.

Values travel up the tree from the first seat's side, and each node turns them to its own mover's. So nothing
here assumes that the players alternate.
"""

import math
from typing import NamedTuple

import numpy as np

from plyground.agents.scores import WIN, one_ply_earlier, winning_action
from plyground.agents.search.tree import EDGES, NODES, NONE, UNPROVEN, Tree
from plyground.games.compiling import compiled, helper
from plyground.games.kernels import ONGOING, OUTCOME, PLAYER, Rules, Words, call_legal, call_play, copy_state, worth

LOST = -1e9
"""The mean of a move that is proven to lose, so that it is never tried again."""
VIRTUAL_LOSS = 0.5
"""How much each simulation in flight puts the next off the same path."""


class Plan(NamedTuple):
    """How to search. A move scores `mean + (exploration * sqrt(N) + bonus) * prior / (1 + visits)`."""

    exploration: float
    bonus: float
    untried: float
    """The mean of a move that has had no visit..."""
    trust: float
    """...plus this share of the evaluator's value for the position."""
    proofs: bool


@helper
def unsigned(index: int) -> int:
    """This spares Numba's check for an index that counts from the end."""
    return np.uint64(index)  # type: ignore[return-value]


@helper
def select(tree: Tree, plan: Plan, node: int) -> int:
    """The edge that best trades what is known against what is not."""
    here = tree.nodes[unsigned(node)]
    scale = np.float32(plan.exploration) * math.sqrt(np.float32(here.visits + here.waiting))
    scale += np.float32(plan.bonus)
    first = unsigned(here.first)
    best, best_score = first, np.float32(-np.inf)
    for index in range(first, first + unsigned(here.count)):
        edge = tree.edges[index]
        pull, visits = scale * edge.prior, np.float32(edge.visits) + np.float32(1)
        if here.waiting:
            pull -= np.float32(VIRTUAL_LOSS) * np.float32(edge.waiting)
            visits += np.float32(edge.waiting)
        score = edge.mean + pull / visits
        best = unsigned(index) if score > best_score else best
        best_score = max(best_score, score)
    return np.int64(best)  # type: ignore[return-value]


@helper
def descend(tree: Tree, rules: Rules, plan: Plan, node: int) -> int:
    """Follow the best edges down to a new node, or to one that is settled or awaits its evaluation."""
    while True:
        via = tree.nodes[unsigned(node)].choice
        if via == NONE:
            via = select(tree, plan, node)
        edge = tree.edges[unsigned(via)]
        child: int = edge.child
        if child == NONE:
            state = tree.states[unsigned(tree.used[NODES])]
            copy_state(tree.states[unsigned(node)], state)
            call_play(rules.play, (state, edge.action))
            child = edge.child = add_node(tree, rules, plan, node, via)
            return child
        if tree.nodes[unsigned(child)].proof != UNPROVEN or tree.nodes[unsigned(child)].visits == 0:
            return child
        node = child


@helper
def add_node(tree: Tree, rules: Rules, plan: Plan, parent: int, via: int) -> int:
    """Make a node of the first free state, with an edge of equal prior for each legal move."""
    index: int = tree.used[NODES]
    node, state, first = tree.nodes[index], tree.states[index], tree.used[EDGES]
    node.parent, node.via, node.first, node.side = parent, via, first, 1 - 2 * state[PLAYER]
    node.count = node.visits = node.waiting = 0
    node.choice = NONE
    tree.used[NODES] += 1
    if state[OUTCOME] != ONGOING:
        node.proof = WIN * worth(state[OUTCOME], state[PLAYER])
        return index
    count = call_legal(rules.legal, (state, tree.actions))
    winning = winning_action(rules, state, tree.actions, count, tree.scratch) if plan.proofs else NONE
    node.count, node.proof = count, UNPROVEN if winning == NONE else WIN - 1
    tree.used[EDGES] += count
    for offset in range(count):
        edge = tree.edges[unsigned(first + offset)]
        edge.action, edge.child, edge.prior, edge.mean = tree.actions[offset], NONE, 1 / count, plan.untried
        edge.visits = edge.waiting = 0
        edge.proof = WIN - 1 if edge.action == winning else UNPROVEN
    return index


@helper
def back_up(tree: Tree, plan: Plan, leaf: int, value: float) -> None:
    """Add a leaf's value, given for its own mover, to each edge on the way to the root."""
    node = tree.nodes[leaf]
    for_first_seat = np.float32(value) * node.side
    node.visits += 1
    while node.parent != NONE:
        above = unsigned(node.parent)
        edge, node = tree.edges[unsigned(node.via)], tree.nodes[above]
        node.visits += 1
        edge.visits += 1
        if edge.proof == UNPROVEN:
            edge.mean += (for_first_seat * node.side - edge.mean) / np.float32(edge.visits)
        # On the way down each choice must wait for the last. Here the processor can overlap them.
        node.choice = select(tree, plan, above)


@helper
def back_up_settled(tree: Tree, plan: Plan, leaf: int) -> None:
    """Back up a leaf whose result is known, and with it all that this proves."""
    node = tree.nodes[leaf]
    back_up(tree, plan, leaf, np.sign(node.proof))
    while plan.proofs and node.parent != NONE and node.proof != UNPROVEN:
        edge, parent = tree.edges[node.via], tree.nodes[node.parent]
        if edge.proof != UNPROVEN:
            break
        edge.proof = one_ply_earlier(node.proof if node.side == parent.side else -node.proof)
        edge.mean = LOST if edge.proof < 0 else np.sign(edge.proof)
        parent.choice = NONE
        best, all_proven = UNPROVEN, True
        for index in range(parent.first, parent.first + parent.count):
            best = max(best, tree.edges[index].proof)
            all_proven &= tree.edges[index].proof != UNPROVEN
        if best > 0 or all_proven:  # one winning move is enough; anything less takes them all
            parent.proof = best
        node = parent


@compiled
def plant(tree: Tree, rules: Rules, plan: Plan, states: Words) -> None:
    """Start afresh, with a root for each unfinished state."""
    tree.used[NODES] = tree.used[EDGES] = 0
    for root in range(len(states)):
        copy_state(states[root], tree.states[root])
        add_node(tree, rules, plan, NONE, NONE)
