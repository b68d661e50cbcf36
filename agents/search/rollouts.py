"""Simulations that value a leaf by playing on at random. They never leave compiled code."""

from plyground.agents.search.steps import Plan, back_up, back_up_settled, descend
from plyground.agents.search.tree import UNPROVEN, Tree
from plyground.games.compiling import compiled, helper
from plyground.games.kernels import (
    ONGOING,
    OUTCOME,
    PLAYER,
    Rules,
    call_heuristic,
    call_playout,
    copy_state,
    mix,
    worth,
)


@helper
def rollout(tree: Tree, rules: Rules, leaf: int, plies: int, seed: int) -> float:
    """The result of random play for the leaf's mover; if it is cut off, the heuristic's guess or else 0."""
    state, mover = tree.scratch, tree.states[leaf, PLAYER]
    copy_state(tree.states[leaf], state)
    call_playout(rules.playout, (state, plies, seed))
    if state[OUTCOME] != ONGOING:
        return worth(state[OUTCOME], mover)
    guess: float = call_heuristic(rules.heuristic, (state,)) if rules.heuristic else 0.0
    return guess if state[PLAYER] == mover else -guess


@compiled
def simulate(tree: Tree, rules: Rules, plan: Plan, root: int, count: int, plies: int, seed: int) -> None:
    """Run `count` simulations, or fewer if the root's result is proven first."""
    for _ in range(count):
        if tree.nodes[root].proof != UNPROVEN:
            break
        leaf = descend(tree, rules, plan, root)
        if tree.nodes[leaf].proof != UNPROVEN:
            back_up_settled(tree, plan, leaf)
        else:
            # Each simulation has its own seed, so the result does not depend on how the work is sliced.
            back_up(tree, plan, leaf, rollout(tree, rules, leaf, plies, mix(seed + tree.nodes[root].visits)))
