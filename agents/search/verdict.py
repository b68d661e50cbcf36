"""Reading a searched tree: the move to play, and why."""

import math
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from plyground.agents.protocol import Candidate, Decision
from plyground.agents.search.tree import NONE, UNPROVEN, Tree

LONGEST_LINE = 12
DOUBT = 0.7
"""About how far one leaf's value may be out; the mean of n is out by this over the root of n."""


class _Edge(NamedTuple):
    """The fields of `tree.EDGE`, in its order."""

    mean: float
    prior: float
    visits: int
    waiting: int
    proof: int
    child: int
    action: int

    @property
    def value(self) -> float | None:
        if self.proof != UNPROVEN:
            return float((self.proof > 0) - (self.proof < 0))
        return self.mean if self.visits else None


def by_visits(edge: _Edge) -> tuple[float, ...]:
    return edge.visits, edge.mean, edge.prior


def by_value(edge: _Edge) -> tuple[float, ...]:
    """The value that a move is fairly sure to have. Visits lag behind what a search found late."""
    return (edge.mean - DOUBT / math.sqrt(edge.visits) if edge.visits else -math.inf), edge.prior


Ranking: TypeAlias = Callable[[_Edge], tuple[float, ...]]


def verdict(tree: Tree, root: int, simulations: int, ranking: Ranking = by_visits) -> Decision:
    edges = _edges(tree, root)
    best = _best(edges, ranking)
    exact = bool(tree.nodes[root]["proof"] != UNPROVEN)
    # Visits that went to a move since refuted, or before a proof, say nothing of what to play.
    weights = [edge.visits if edge.proof == UNPROVEN or edge.proof == 0 else 0 for edge in edges]
    if exact or not any(weights):
        weights = [edge is best for edge in edges]
    total = sum(weights)
    return Decision(
        action=best.action,
        value=best.value,
        policy={edge.action: weight / total for edge, weight in zip(edges, weights, strict=True)},
        simulations=simulations,
        candidates=[Candidate(e.action, e.prior, e.visits, e.value, e.proof != UNPROVEN) for e in edges],
        line=_line(tree, best, ranking),
        exact=exact,
    )


def _edges(tree: Tree, node: int) -> list[_Edge]:
    _, _, first, count, *_ = tree.nodes.item(node)
    return list(map(_Edge._make, tree.edges[first : first + count].tolist()))


def _best(edges: list[_Edge], ranking: Ranking) -> _Edge:
    """The fastest proven win; else the first in rank, unless a proven draw beats it; else the longest loss."""
    proven = max(edges, key=lambda edge: edge.proof)
    open_edges = [edge for edge in edges if edge.proof == UNPROVEN]
    if proven.proof > 0 or not open_edges:
        return proven
    favourite = max(open_edges, key=ranking)
    return proven if proven.proof == 0 and favourite.mean < 0 else favourite


def _line(tree: Tree, edge: _Edge, ranking: Ranking) -> list[int]:
    line = [edge.action]
    while edge.child != NONE and len(line) < LONGEST_LINE and (edges := _edges(tree, edge.child)):
        edge = _best(edges, ranking)
        if edge.value is None:
            break
        line.append(edge.action)
    return line
