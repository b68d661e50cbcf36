"""Othello on bitboards. Each seat's discs are one word, row by row from the top left."""

from collections.abc import Sequence

from plyground.games.compiled import CompiledGame, Position
from plyground.games.compiling import helper
from plyground.games.kernels import DRAW, ONGOING, OUTCOME, PLAYER, Floats, Kernels, Words, count_bits
from plyground.games.protocol import Symmetry
from plyground.games.squares import square_name, square_symmetries
from plyground.games.view import Cell, Grid

DISCS = 2  # the first seat's word; the second's follows
MOVES = 4  # the cells where the mover can play, kept because finding them is most of a move's cost
PASS = 64
INNER_COLUMNS = 0x7E7E7E7E7E7E7E7E
CORNERS = 0x8100000000000081 - 2**64  # words are signed
DIRECTIONS = ((1, INNER_COLUMNS), (7, INNER_COLUMNS), (8, -1), (9, INNER_COLUMNS))
"""Each step, with the cells that a line can pass through without wrapping round the board."""


@helper
def forward(cells: int, step: int) -> int:
    return cells << step


@helper
def backward(cells: int, step: int) -> int:
    return cells >> step & (1 << 63 - step) * 2 - 1  # without the copies of the sign bit


@helper
def runs_from(starts: int, through: int, step: int) -> tuple[int, int]:
    """The unbroken runs of `through` that begin next to `starts`, going forward and going backward."""
    ahead, behind = forward(starts, step) & through, backward(starts, step) & through
    for _ in range(5):
        ahead |= forward(ahead, step) & through
        behind |= backward(behind, step) & through
    return ahead, behind


@helper
def moves(mine: int, theirs: int) -> int:
    cells = 0
    for step, passable in DIRECTIONS:
        ahead, behind = runs_from(mine, theirs & passable, step)
        cells |= forward(ahead, step) | backward(behind, step)
    return cells & ~(mine | theirs)


@helper
def flips(disc: int, mine: int, theirs: int) -> int:
    cells = 0
    for step, passable in DIRECTIONS:
        ahead, behind = runs_from(disc, theirs & passable, step)
        cells |= (ahead if forward(ahead, step) & mine else 0) | (behind if backward(behind, step) & mine else 0)
    return cells


def legal(state: Words, actions: Words) -> int:
    cells, count = state[MOVES], 0
    actions[0] = PASS
    while cells:
        actions[count] = count_bits((cells & -cells) - 1)
        cells &= cells - 1
        count += 1
    return max(count, 1)


def play(state: Words, action: int) -> None:
    mover = state[PLAYER]
    mine, theirs = state[DISCS + mover], state[DISCS + 1 - mover]
    if action != PASS:
        flipped = flips(1 << action, mine, theirs)
        mine, theirs = mine | flipped | 1 << action, theirs ^ flipped
    state[DISCS + mover], state[DISCS + 1 - mover] = mine, theirs
    state[PLAYER], state[MOVES] = 1 - mover, moves(theirs, mine)
    if not state[MOVES] and not moves(mine, theirs):
        lead = count_bits(mine) - count_bits(theirs)
        state[OUTCOME] = DRAW if lead == 0 else mover if lead > 0 else 1 - mover


def observe(state: Words, planes: Floats) -> None:
    mine, theirs = state[DISCS + state[PLAYER]], state[DISCS + 1 - state[PLAYER]]
    for plane, board in enumerate((mine, theirs, state[MOVES], moves(theirs, mine))):
        for cell in range(64):
            planes[64 * plane + cell] = board >> cell & 1


@helper
def promise(mine: int, theirs: int) -> int:
    """Corners and free choice are good; the cell that opens an empty corner diagonally is bad."""
    free = CORNERS & ~(mine | theirs)
    risky = (forward(free, 9) | forward(free, 7) | backward(free, 7) | backward(free, 9)) & 0x0042000000004200
    points: int = 8 * count_bits(mine & CORNERS) - 4 * count_bits(mine & risky) + count_bits(moves(mine, theirs))
    return points


def heuristic(state: Words) -> float:
    mine, theirs = state[DISCS + state[PLAYER]], state[DISCS + 1 - state[PLAYER]]
    lead = promise(mine, theirs) - promise(theirs, mine)
    return lead / (abs(lead) + 16)


class Othello(CompiledGame):
    """Outflank your opponent's discs to turn them over. The most discs at the end wins."""

    action_count = 65
    observation_shape = (4, 8, 8)
    kernels = Kernels(legal, play, observe, heuristic)

    def initial_state(self) -> Position:
        black, white = 1 << 28 | 1 << 35, 1 << 27 | 1 << 36
        return (0, ONGOING, black, white, moves(black, white))

    def action_name(self, state: Position, action: int) -> str:
        return "pass" if action == PASS else square_name(8, action)

    def symmetries(self) -> Sequence[Symmetry]:
        """The three that leave the starting discs in place."""
        kept = [image for image, _ in square_symmetries(8) if image[27] in (27, 36)]
        return [Symmetry(image, [*image, PASS]) for image in kept]

    def grid(self, state: Position) -> Grid:
        playable = self.legal_actions(state)
        owners = [next((seat for seat in (0, 1) if state[DISCS + seat] >> cell & 1), None) for cell in range(64)]
        cells = [Cell(owner, cell if cell in playable else None) for cell, owner in enumerate(owners)]
        return Grid([cells[row : row + 8] for row in range(0, 64, 8)], "discs", "abcdefgh", "12345678")
