"""Alpha-beta search with a null window: it only ever asks "is this position worth at least `beta`?".

It runs on an explicit stack, so that it can pause after any number of positions and has no depth limit of its own.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plyground.agents.scores import GUESS, WIN, one_ply_earlier, winning_action
from plyground.games.compiling import compiled, helper
from plyground.games.kernels import (
    ONGOING,
    OUTCOME,
    PLAYER,
    Floats,
    Rules,
    Words,
    call_canonical,
    call_heuristic,
    call_legal,
    call_play,
    copy_state,
    mix,
    state_hash,
    worth,
)

FRAME = np.dtype(
    [
        ("key", "i8"),
        ("beta", "i4"),
        ("depth", "i4"),  # plies left before the horizon
        ("left", "i4"),  # moves not yet tried
        ("trying", "i4"),
        ("score", "i4"),  # a lower bound if it reaches `beta`, else an upper bound
        ("action", "i4"),  # the move that gave `score`
        ("guessed", "?"),  # whether `score` rests on the horizon anywhere
    ],
    align=True,
)

ENTRY = np.dtype([("key", "i8"), ("score", "i2"), ("depth", "i2"), ("action", "u2"), ("lower", "?")], align=True)
NO_HORIZON = 32767
"""The depth of an entry that rests on no guess."""

CONTROL = np.dtype(
    [
        ("ply", "i8"),  # the top of the stack: -1 once the answer is in frame 0
        ("entering", "?"),
        ("guessing", "?"),  # whether the horizon asks the heuristic, or counts as 0
        ("salt", "i8"),  # part of every key: changing it empties the table at no cost
        ("seed", "i8"),  # breaks ties between the root's moves
    ],
    align=True,
)


class Stack(NamedTuple):
    control: NDArray[Any]
    """[1]"""
    frames: NDArray[Any]
    """[ply]"""
    states: Words
    """[ply, word]"""
    actions: Words
    """[ply, index]: the moves not yet tried."""
    promise: Floats
    """[ply, index]: the order in which to try them."""
    history: Floats
    """[seat, action]: how often each move has refuted something."""
    table: NDArray[Any]
    """[slot]: the transposition table. A new entry takes the slot of an old one."""


def empty_stack(plies: int, width: int, action_count: int, slots: int) -> Stack:
    return Stack(
        control=np.zeros(1, CONTROL),
        frames=np.zeros(plies + 2, FRAME),
        states=np.zeros((plies + 2, width), np.int64),
        actions=np.zeros((plies + 2, action_count), np.int64),
        promise=np.zeros((plies + 2, action_count), np.float32),
        history=np.zeros((2, action_count), np.float32),
        table=np.zeros(slots, ENTRY),
    )


@helper
def entry_for(stack: Stack, key: int) -> Any:
    return stack.table[(key >> 32 & 0xFFFFFFFF) * len(stack.table) >> 32]


@helper
def answer_at_once(stack: Stack, rules: Rules, ply: int) -> bool:
    """Score a position without trying its moves, if that can be done; else list them."""
    frame, state, scratch = stack.frames[ply], stack.states[ply], stack.states[ply + 1]
    frame.guessed, frame.left = False, 0
    if state[OUTCOME] != ONGOING:
        frame.score = WIN * worth(state[OUTCOME], state[PLAYER])
        return True
    if ply and not -WIN + 1 < frame.beta < WIN:  # an unfinished game lasts at least one more ply
        frame.score = (WIN - 1) * np.sign(frame.beta)
        return True
    if frame.depth == 0:
        guessing = stack.control[0].guessing and rules.heuristic
        guess = call_heuristic(rules.heuristic, (state,)) if guessing else 0.0
        frame.score, frame.guessed = round(GUESS * max(-1.0, min(1.0, guess))), True
        return True

    count = call_legal(rules.legal, (state, stack.actions[ply]))
    frame.action = winning_action(rules, state, stack.actions[ply], count, scratch)
    if frame.action >= 0:
        frame.score = WIN - 1
        return True

    copy_state(state, scratch)
    if rules.canonical:
        call_canonical(rules.canonical, (scratch,))
    frame.key = state_hash(scratch) ^ stack.control[0].salt
    entry = entry_for(stack, frame.key)
    known = entry.key == frame.key
    if known and ply and entry.depth >= frame.depth and entry.lower == (entry.score >= frame.beta):
        frame.score, frame.guessed = entry.score, entry.depth != NO_HORIZON
        return True
    frame.score, frame.left = -WIN, count
    rank_moves(stack, rules, ply, entry.action if known and entry.lower else -1)
    return False


@helper
def rank_moves(stack: Stack, rules: Rules, ply: int, favourite: int) -> None:
    """The move that worked here before comes first, then by the heuristic, then by history."""
    state, after = stack.states[ply], stack.states[ply + 1]
    for index in range(stack.frames[ply].left):
        action = stack.actions[ply, index]
        refutations = stack.history[state[PLAYER], action]
        promise = 0.01 * refutations / (refutations + 1000) + 10 * (action == favourite)
        if rules.heuristic and stack.frames[ply].depth > 1:
            copy_state(state, after)
            call_play(rules.play, (after, action))
            if after[OUTCOME] == ONGOING:
                guess = call_heuristic(rules.heuristic, (after,))
                promise += guess if after[PLAYER] == state[PLAYER] else -guess
        if ply == 0:
            promise += (mix(stack.control[0].seed + action) & 1023) * 1e-5
        stack.promise[ply, index] = promise


@helper
def try_next_move(stack: Stack, rules: Rules, ply: int) -> None:
    """Set up the frame above with the most promising move that is left."""
    frame, child, actions, promise = (stack.frames[ply], stack.frames[ply + 1], stack.actions[ply], stack.promise[ply])
    frame.left -= 1
    best = frame.left
    for index in range(frame.left):
        best = index if promise[index] > promise[best] else best
    frame.trying = actions[best]
    actions[best], promise[best] = actions[frame.left], promise[frame.left]
    copy_state(stack.states[ply], stack.states[ply + 1])
    call_play(rules.play, (stack.states[ply + 1], frame.trying))
    beta = 2 * frame.beta - one_ply_earlier(frame.beta)  # the same result is one ply nearer there
    child.beta = beta if stack.states[ply + 1, PLAYER] == stack.states[ply, PLAYER] else 1 - beta
    child.depth = frame.depth - 1


@helper
def hear_child(stack: Stack, ply: int) -> None:
    frame, child, mover = stack.frames[ply], stack.frames[ply + 1], stack.states[ply, PLAYER]
    score = one_ply_earlier(child.score if stack.states[ply + 1, PLAYER] == mover else -child.score)
    frame.guessed |= child.guessed
    if score > frame.score:
        frame.score, frame.action = score, frame.trying
    if score >= frame.beta:  # one move is enough, and the answer rests on it alone
        frame.left, frame.guessed = 0, child.guessed
        stack.history[mover, frame.trying] += 1


@helper
def remember(stack: Stack, ply: int) -> None:
    frame = stack.frames[ply]
    entry = entry_for(stack, frame.key)
    entry.key, entry.score, entry.action, entry.lower = (
        frame.key,
        frame.score,
        frame.action,
        frame.score >= frame.beta,
    )
    entry.depth = frame.depth if frame.guessed else NO_HORIZON


@compiled
def advance(stack: Stack, rules: Rules, positions: int) -> int:
    """Search on until the answer is in or `positions` were visited. Returns how many were."""
    control = stack.control[0]
    ply, entering, visited = control.ply, control.entering, 0
    while ply >= 0 and visited < positions:
        if entering:
            visited += 1
            if answer_at_once(stack, rules, ply):
                ply, entering = ply - 1, False
                continue
        else:
            hear_child(stack, ply)
        entering = stack.frames[ply].left > 0
        if entering:
            try_next_move(stack, rules, ply)
            ply += 1
        else:
            remember(stack, ply)
            ply -= 1
    control.ply, control.entering = ply, entering
    return visited
