"""Reading a searched tree: the move to play, and why."""

from typing import NamedTuple

from plyground.agents.protocol import Candidate, Decision
from plyground.agents.search.tree import NONE, UNPROVEN, Tree

LONGEST_LINE = 12


class _Edge(NamedTuple):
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


def verdict(tree: Tree, root: int, simulations: int) -> Decision:
    edges = _edges(tree, root)
    best = _best(edges)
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
        line=_line(tree, best),
        exact=exact,
    )


def _edges(tree: Tree, node: int) -> list[_Edge]:
    _, _, first, count, *_ = tree.nodes.item(node)
    return list(map(_Edge._make, tree.edges[first : first + count].tolist()))


def _best(edges: list[_Edge]) -> _Edge:
    """The fastest proven win; else the most visited move, unless a proven draw beats it; else the longest loss."""
    proven = max(edges, key=lambda edge: edge.proof)
    open_edges = [edge for edge in edges if edge.proof == UNPROVEN]
    if proven.proof > 0 or not open_edges:
        return proven
    favourite = max(open_edges, key=lambda edge: (edge.visits, edge.mean, edge.prior))
    return proven if proven.proof == 0 and favourite.mean < 0 else favourite


def _line(tree: Tree, edge: _Edge) -> list[int]:
    line = [edge.action]
    while edge.child != NONE and len(line) < LONGEST_LINE and (edges := _edges(tree, edge.child)):
        edge = _best(edges)
        if edge.value is None:
            break
        line.append(edge.action)
    return line
