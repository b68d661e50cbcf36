"""Connect Four on bitboards.

Each seat's stones are one word. A column takes seven bits, from the bottom up; the seventh stays empty, so
that shifting a line never wraps it into the next column.
"""

from collections.abc import Sequence

from plyground.games.compiled import CompiledGame, Position
from plyground.games.compiling import helper
from plyground.games.kernels import DRAW, ONGOING, OUTCOME, PLAYER, Floats, Kernels, Words, count_bits
from plyground.games.protocol import Symmetry
from plyground.games.view import Cell, Grid

ROWS, COLUMNS, STRIDE = 6, 7, 7
STONES = 2  # the first seat's word; the second's follows
COLUMN = 0b111111
BOTTOM = sum(1 << column * STRIDE for column in range(COLUMNS))
BOARD = BOTTOM * COLUMN
TOP = BOTTOM << ROWS - 1
ODD_ROWS = BOTTOM * 0b010101
CENTRE = COLUMN << 3 * STRIDE
MIDDLE = CENTRE | CENTRE << STRIDE | CENTRE >> STRIDE
DIRECTIONS = (1, STRIDE - 1, STRIDE, STRIDE + 1)


@helper
def line_starts(stones: int, step: int) -> int:
    """The lowest stone of each four in a row that runs in one direction."""
    pairs = stones & stones >> step
    return pairs & pairs >> 2 * step


@helper
def threats(stones: int, empty: int) -> int:
    """The empty cells that would complete a four."""
    cells = 0
    for step in DIRECTIONS:
        two_before, two_after = stones << step & stones << 2 * step, stones >> step & stones >> 2 * step
        cells |= two_before & (stones << 3 * step | stones >> step)
        cells |= two_after & (stones >> 3 * step | stones << step)
    return cells & empty


@helper
def openings(stones: int, empty: int) -> int:
    """The empty cells that would make a threat: those in a line of two stones and two gaps."""
    cells, usable = 0, stones | empty
    for step in DIRECTIONS:
        first, second, third, fourth = stones, stones >> step, stones >> 2 * step, stones >> 3 * step
        two = first & second | third & fourth | (first | second) & (third | fourth)
        starts = two & line_starts(usable, step)
        cells |= starts | starts << step | starts << 2 * step | starts << 3 * step
    return cells & empty


@helper
def mirror(stones: int) -> int:
    image = 0
    for column in range(COLUMNS):
        image |= (stones >> column * STRIDE & COLUMN) << (COLUMNS - 1 - column) * STRIDE
    return image


def legal(state: Words, actions: Words) -> int:
    empty = ~(state[STONES] | state[STONES + 1])
    if empty & TOP == TOP:  # as for most of a game
        for column in range(COLUMNS):
            actions[column] = column
        return COLUMNS
    count = 0
    for column in range(COLUMNS):
        actions[count] = column  # kept only if the top cell is empty: no branch to mispredict
        count += empty >> (column * STRIDE + ROWS - 1) & 1
    return count


def play(state: Words, column: int) -> None:
    mover, occupied = state[PLAYER], state[STONES] | state[STONES + 1]
    stone = (occupied + BOTTOM) & COLUMN << column * STRIDE
    stones = state[STONES + mover] | stone
    state[STONES + mover] = stones
    fours = 0
    for step in DIRECTIONS:
        fours |= line_starts(stones, step)
    if fours:
        state[OUTCOME] = mover
    elif occupied | stone == BOARD:
        state[OUTCOME] = DRAW
    state[PLAYER] = 1 - mover


def observe(state: Words, planes: Floats) -> None:
    mine, theirs = state[STONES + state[PLAYER]], state[STONES + 1 - state[PLAYER]]
    empty = BOARD & ~(mine | theirs)
    # When the board fills up, the odd rows fall to the first seat and the even rows to the second.
    my_rows = ODD_ROWS << state[PLAYER]
    boards = (
        mine,
        theirs,
        ((mine | theirs) + BOTTOM) & BOARD,
        empty & my_rows,
        empty & ~my_rows,
        threats(mine, empty),
        threats(theirs, empty),
        openings(mine, empty),
        openings(theirs, empty),
    )
    for plane, board in enumerate(boards):
        for row in range(ROWS):
            for column in range(COLUMNS):
                planes[(plane * ROWS + row) * COLUMNS + column] = board >> (column * STRIDE + row) & 1


@helper
def promise(stones: int, empty: int, own_rows: int) -> int:
    cells = threats(stones, empty)
    points: int = 4 * count_bits(cells) + 3 * count_bits(cells & own_rows)
    return points + count_bits(stones & MIDDLE) + count_bits(stones & CENTRE)  # type: ignore[no-any-return]


def heuristic(state: Words) -> float:
    mover, empty = state[PLAYER], BOARD & ~(state[STONES] | state[STONES + 1])
    lead = promise(state[STONES + mover], empty, ODD_ROWS << mover)
    lead -= promise(state[STONES + 1 - mover], empty, ODD_ROWS << 1 - mover)
    return lead / (abs(lead) + 12)


def canonical(state: Words) -> None:
    first, second = mirror(state[STONES]), mirror(state[STONES + 1])
    if (first, second) < (state[STONES], state[STONES + 1]):
        state[STONES], state[STONES + 1] = first, second


class ConnectFour(CompiledGame):
    """Drop discs into seven columns, and line up four."""

    action_count = COLUMNS
    observation_shape = (9, ROWS, COLUMNS)
    kernels = Kernels(legal, play, observe, heuristic, canonical)

    def initial_state(self) -> Position:
        return (0, ONGOING, 0, 0)

    def action_name(self, state: Position, action: int) -> str:
        return str(action + 1)

    def symmetries(self) -> Sequence[Symmetry]:
        columns = range(COLUMNS - 1, -1, -1)
        return [Symmetry([row * COLUMNS + column for row in range(ROWS) for column in columns], columns)]

    def forced_winner(self) -> int:
        return 0  # solved by Allen and by Allis in 1988

    def grid(self, state: Position) -> Grid:
        seats, playable = state[STONES:], self.legal_actions(state)
        won = 0
        for stones in seats:
            for step in DIRECTIONS:
                for offset in range(4):
                    won |= line_starts(stones, step) << offset * step

        def cell(row: int, column: int) -> Cell:
            bit = 1 << column * STRIDE + row
            owner = next((seat for seat, stones in enumerate(seats) if stones & bit), None)
            return Cell(owner, column if column in playable else None, bool(won & bit))

        rows = [[cell(row, column) for column in range(COLUMNS)] for row in reversed(range(ROWS))]
        return Grid(rows, "drop", "1234567")
