"""Exact results as integers, for both kinds of search.

A win in `n` plies scores `WIN - n`, a loss in `n` the negative of that, and a draw 0. So the largest score is the
fastest win or the longest defence.
"""

from collections.abc import Sequence

from plyground.games import winner
from plyground.games.compiling import helper
from plyground.games.kernels import OUTCOME, PLAYER, Rules, Words, call_play, call_winning, copy_state

WIN = 30_000
GUESS = 100
"""Heuristic scores lie within this much of 0; any score beyond is a win or a loss."""


@helper
def one_ply_earlier(score: int) -> int:
    return score - 1 if score > GUESS else score + 1 if score < -GUESS else score


@helper
def winning_action(rules: Rules, state: Words, actions: Words, count: int, scratch: Words) -> int:
    """One of the first `count` actions that wins at once, or -1."""
    if rules.winning:
        return call_winning(rules.winning, (state,))  # type: ignore[no-any-return]
    for index in range(count):
        copy_state(state, scratch)
        call_play(rules.play, (scratch, actions[index]))
        if scratch[OUTCOME] == state[PLAYER]:
            return actions[index]  # type: ignore[no-any-return]
    return -1


def result_for(seat: int, returns: Sequence[float]) -> int:
    """1, 0 or -1: whether a finished game is a win, a draw or a loss for a seat."""
    return {None: 0, seat: 1}.get(winner(returns), -1)


def as_value(score: int) -> float:
    """A score on the scale of values, where only a proven result reaches 1."""
    return max(-1.0, min(1.0, score / (GUESS + 1)))
