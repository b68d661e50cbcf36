"""The search tree as flat arrays. Several trees may share them: their roots are the first nodes."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plyground.games.compiling import compiled, helper
from plyground.games.kernels import Words, copy_state

NONE = -1
UNPROVEN = -32768
"""In place of an exact score (see `scores`)."""

NODE = np.dtype(
    [
        ("parent", "i4"),
        ("via", "i4"),  # the parent's edge that leads here
        ("first", "i4"),  # this node's edges are `count` in a row from `first`
        ("count", "i4"),
        ("choice", "i4"),  # the edge that `select` would pick now, or NONE if that is not known
        ("visits", "i4"),
        ("waiting", "i2"),  # simulations through here whose leaf awaits its evaluation
        ("proof", "i2"),  # for this node's mover
        ("side", "f4"),  # 1 if the first seat is to move, else -1
    ],
    align=True,
)

EDGE = np.dtype(
    [
        ("mean", "f4"),  # of the values seen, for the player who makes this move
        ("prior", "f4"),
        ("visits", "i4"),
        ("waiting", "i2"),
        ("proof", "i2"),  # for the player who makes this move
        ("child", "i4"),
        ("action", "i4"),
    ],
    align=True,
)

NODES, EDGES = 0, 1


class Tree(NamedTuple):
    nodes: NDArray[Any]
    """[node], each after its parent."""
    edges: NDArray[Any]
    """[edge], in the order of their nodes."""
    states: Words
    """[node, word]"""
    used: Words
    """How many `NODES` and `EDGES` are taken."""
    actions: Words
    """Scratch space for one list of legal actions."""
    scratch: Words
    """Scratch space for one state."""


def node_bytes(width: int, action_count: int) -> int:
    return NODE.itemsize + 8 * width + EDGE.itemsize * action_count


def empty_tree(capacity: int, width: int, action_count: int) -> Tree:
    """Room for `capacity` nodes. Memory is only taken as they are added."""
    nodes = max(capacity, 2**18)  # where few of a game's many actions are legal at once, far more fit
    return Tree(
        nodes=np.empty(nodes, NODE),
        edges=np.empty(capacity * action_count, EDGE),
        states=np.empty((nodes, width), np.int64),
        used=np.zeros(2, np.int64),
        actions=np.empty(action_count, np.int64),
        scratch=np.empty(width, np.int64),
    )


@compiled
def find_state(tree: Tree, state: Words) -> int:
    """The oldest node that holds `state`, or `NONE`."""
    for node in range(tree.used[NODES]):
        word = len(state) - 1
        while word >= 0 and tree.states[node, word] == state[word]:
            word -= 1
        if word < 0:
            return node
    return NONE


@helper
def marked(node: int) -> int:
    """A node's number in a form below `NONE`, which no plain number has. Marking it again undoes that."""
    return -3 - node


@compiled
def keep_subtree(tree: Tree, root: int, least_visits: int) -> None:
    """Make `root` the only root, moving its descendants to the front and dropping the little-visited ones.

    What was learnt of a dropped node stays on the edge that led to it.
    """
    nodes, edges = tree.nodes, tree.edges
    kept = kept_edges = 0
    # A kept parent marks the children to keep, by writing its new number in them.
    nodes[root].parent, nodes[root].via = marked(NONE), NONE
    for old in range(root, tree.used[NODES]):
        if nodes[old].parent >= NONE:
            continue
        nodes[kept] = nodes[old]
        copy_state(tree.states[old], tree.states[kept])
        node = nodes[kept]
        node.parent = marked(node.parent)
        if node.via != NONE:
            edges[node.via].child = kept
        for offset in range(node.count):
            edges[kept_edges + offset] = edges[node.first + offset]
            edge = edges[kept_edges + offset]
            is_open_draw = edge.proof == 0 and node.proof == UNPROVEN  # the search will come back to it
            if edge.child != NONE and (edge.visits >= least_visits or is_open_draw):
                nodes[edge.child].parent, nodes[edge.child].via = marked(kept), kept_edges + offset
            edge.child = NONE
        node.first, node.choice = kept_edges, NONE
        kept_edges += node.count
        kept += 1
    tree.used[NODES], tree.used[EDGES] = kept, kept_edges
