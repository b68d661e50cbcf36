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
    count: int | None = None
    """How many seeds a pit holds."""


class Grid(NamedTuple):
    rows: Sequence[Sequence[Cell | None]]
    """Top row first. None leaves a gap in the board."""
    look: Literal["discs", "drop", "marks", "coins", "pits"] = "discs"
    """`drop` is discs that fall down a column; `marks` is noughts and crosses."""
    column_labels: Sequence[str] = ()
    row_labels: Sequence[str] = ()
