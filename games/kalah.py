"""Kalah, with six pits a side and four seeds in each.

The holes run anticlockwise: the first seat's six pits, its store, the second seat's six pits, its store.
"""

import numpy as np

from plyground.games.compiled import CompiledGame, Position
from plyground.games.compiling import helper
from plyground.games.kernels import DRAW, ONGOING, OUTCOME, PLAYER, Floats, Kernels, Words
from plyground.games.view import Cell, Grid

PITS, SEEDS = 6, 4
SIDE = PITS + 1
LAP = 2 * SIDE - 1  # sowing skips the opponent's store
HOLES = 2  # the word of the first hole
LEVELS = 16
"""The observation tells each number of seeds apart, up to one less than this."""


@helper
def hole(seat: int, place: int) -> int:
    """The word of a hole, counted from the seat's leftmost pit round to its opponent's store."""
    index = seat * SIDE + place
    return HOLES + (index if index < 2 * SIDE else index - 2 * SIDE)


def sowing(seat: int, pit: int, seeds: int) -> list[int]:
    """How each hole changes when a pit is emptied and its seeds go one by one into the next holes."""
    change = [0] * (2 * SIDE)
    change[hole(seat, pit) - HOLES] = -seeds
    for step in range(1, seeds + 1):
        change[hole(seat, (pit + step) % LAP) - HOLES] += 1
    return change


# Adding a row of this table is far faster than a loop whose length the processor cannot foresee.
SOWINGS = np.array(
    [[[sowing(seat, pit, seeds) for seeds in range(2 * PITS * SEEDS + 1)] for pit in range(PITS)] for seat in (0, 1)],
    np.int8,
)


@helper
def seeds_in_pits(state: Words, seat: int) -> int:
    seeds = 0
    for pit in range(PITS):
        seeds += state[HOLES + seat * SIDE + pit]
    return seeds


def legal(state: Words, actions: Words) -> int:
    count = 0
    for pit in range(PITS):
        actions[count] = pit  # kept only if the pit has seeds: no branch to mispredict
        count += state[HOLES + state[PLAYER] * SIDE + pit] > 0
    return count


def play(state: Words, pit: int) -> None:
    mover = state[PLAYER]
    seeds = state[hole(mover, pit)]
    for index in range(2 * SIDE):
        state[HOLES + index] += SOWINGS[mover, pit, seeds, index]
    place = (pit + seeds) % LAP
    if place < PITS and state[hole(mover, place)] == 1 and state[hole(mover, 2 * PITS - place)]:
        state[hole(mover, PITS)] += 1 + state[hole(mover, 2 * PITS - place)]
        state[hole(mover, place)] = state[hole(mover, 2 * PITS - place)] = 0
    if place != PITS:  # ending in one's own store earns another move
        state[PLAYER] = 1 - mover
    if seeds_in_pits(state, 0) == 0 or seeds_in_pits(state, 1) == 0:
        for seat in range(2):  # each side keeps what is left on it
            state[hole(seat, PITS)] += seeds_in_pits(state, seat)
            for place in range(PITS):
                state[hole(seat, place)] = 0
        lead = state[hole(0, PITS)] - state[hole(1, PITS)]
        state[OUTCOME] = DRAW if lead == 0 else 0 if lead > 0 else 1


def observe(state: Words, features: Floats) -> None:
    """Each hole's seeds twice: as one of `LEVELS` flags, since exact counts decide moves, and as an amount."""
    for place in range(2 * SIDE):
        seeds = state[hole(state[PLAYER], place)]
        features[place * LEVELS + min(seeds // 2 if place % SIDE == PITS else seeds, LEVELS - 1)] = 1
        features[2 * SIDE * LEVELS + place] = seeds / 8
    features[2 * SIDE * (LEVELS + 1)] = (state[hole(state[PLAYER], PITS)] - state[hole(1 - state[PLAYER], PITS)]) / 4


def heuristic(state: Words) -> float:
    mover = state[PLAYER]
    lead = state[hole(mover, PITS)] - state[hole(1 - mover, PITS)]
    lead += (seeds_in_pits(state, mover) - seeds_in_pits(state, 1 - mover)) / 4
    return lead / (abs(lead) + 10)  # type: ignore[no-any-return]


class Kalah(CompiledGame):
    """Sow seeds round the board, and gather the most in your store."""

    action_count = PITS
    observation_shape = (2 * SIDE * (LEVELS + 1) + 1,)
    kernels = Kernels(legal, play, observe, heuristic)

    def initial_state(self) -> Position:
        return (0, ONGOING, *([SEEDS] * PITS + [0]) * 2)

    def action_name(self, state: Position, action: int) -> str:
        return str(action + 1)

    def grid(self, state: Position) -> Grid:
        def side(seat: int) -> list[Cell]:
            playable = self.legal_actions(state) if seat == state[PLAYER] else ()
            return [
                Cell(seat, place if place in playable else None, seeds=state[hole(seat, place)])
                for place in range(SIDE)
            ]

        return Grid([[*reversed(side(1)), None], [None, *side(0)]], "pits")
