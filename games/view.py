"""A position described cell by cell, so that a game needs no drawing code of its own."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

NEUTRAL = -1
"""The owner of a piece that belongs to neither seat, such as a coin."""


class Cell(NamedTuple):
    owner: int | None = None
    """The seat whose piece (or pit) this is, `NEUTRAL`, or None where it is empty."""
    action: int | None = None
    """The legal action that a click here plays."""
    winning: bool = False
    """Part of the line that won."""
    seeds: int | None = None
    """How many seeds a pit holds."""
    moved: bool = False
    """Where the last move was played. A game leaves this to `mark_move`."""


class Grid(NamedTuple):
    rows: Sequence[Sequence[Cell | None]]
    """Top row first. None leaves a gap in the board."""
    look: Literal["discs", "drop", "marks", "coins", "pits"] = "discs"
    """`drop` is discs that fall down a column; `marks` is noughts and crosses.

    `coins` are laid out afresh to suit the window, and a click on one takes those after it too.
    Among `pits`, a cell that is alone in its column is drawn as a tall store.
    """
    column_labels: Sequence[str] = ()
    row_labels: Sequence[str] = ()


def mark_move(before: Grid, action: int, after: Grid) -> Grid:
    """`after`, with `moved` set where `action` was played: on cells that offered it and have changed."""
    earlier = {(y, x): cell for y, row in enumerate(before.rows) for x, cell in enumerate(row)}

    def marked(old: Cell | None, new: Cell | None) -> Cell | None:
        if old is None or new is None or (old.owner, old.seeds) == (new.owner, new.seeds):
            return new
        return new._replace(moved=old.action == action or after.look == "coins")

    rows = [[marked(earlier.get((y, x)), cell) for x, cell in enumerate(row)] for y, row in enumerate(after.rows)]
    return after._replace(rows=rows)
