"""Tic-tac-toe. Each seat's marks are nine bits, row by row from the top left."""

from collections.abc import Sequence

import numpy as np

from plyground.games.compiled import CompiledGame, Position
from plyground.games.kernels import DRAW, ONGOING, OUTCOME, PLAYER, Floats, Kernels, Words
from plyground.games.protocol import Symmetry
from plyground.games.squares import square_name, square_symmetries
from plyground.games.view import Cell, Grid

MARKS = 2  # the first seat's word; the second's follows
FULL = 0o777
LINES = (0o007, 0o070, 0o700, 0o111, 0o222, 0o444, 0o421, 0o124)
HAS_LINE = np.array([any(marks & line == line for line in LINES) for marks in range(FULL + 1)])


def legal(state: Words, actions: Words) -> int:
    empty = ~(state[MARKS] | state[MARKS + 1])
    count = 0
    for cell in range(9):
        actions[count] = cell  # kept only if the cell is empty: no branch to mispredict
        count += empty >> cell & 1
    return count


def play(state: Words, cell: int) -> None:
    mover = state[PLAYER]
    state[MARKS + mover] |= 1 << cell
    if HAS_LINE[state[MARKS + mover]]:
        state[OUTCOME] = mover
    elif state[MARKS] | state[MARKS + 1] == FULL:
        state[OUTCOME] = DRAW
    state[PLAYER] = 1 - mover


def observe(state: Words, planes: Floats) -> None:
    mine, theirs = state[MARKS + state[PLAYER]], state[MARKS + 1 - state[PLAYER]]
    for cell in range(9):
        planes[cell] = mine >> cell & 1
        planes[9 + cell] = theirs >> cell & 1


class TicTacToe(CompiledGame):
    """Three in a row on a board of three by three."""

    action_count = 9
    observation_shape = (2, 3, 3)
    kernels = Kernels(legal, play, observe)

    def initial_state(self) -> Position:
        return (0, ONGOING, 0, 0)

    def action_name(self, state: Position, action: int) -> str:
        return square_name(3, action)

    def symmetries(self) -> Sequence[Symmetry]:
        return square_symmetries(3)

    def forced_winner(self) -> None:
        return None

    def grid(self, state: Position) -> Grid:
        seats, playable = state[MARKS:], self.legal_actions(state)
        lines = [line for line in LINES for marks in seats if marks & line == line]
        cells = [
            Cell(
                owner=next((seat for seat, marks in enumerate(seats) if marks >> cell & 1), None),
                action=cell if cell in playable else None,
                winning=any(line >> cell & 1 for line in lines),
            )
            for cell in range(9)
        ]
        return Grid([cells[:3], cells[3:6], cells[6:]], "marks", "abc", "123")
