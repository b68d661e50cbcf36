"""What games on a square board share, when an action is a cell counted row by row from the top left."""

from collections.abc import Sequence

import numpy as np

from plyground.games.protocol import Symmetry


def square_symmetries(size: int) -> Sequence[Symmetry]:
    """The seven rotations and reflections."""
    board = np.arange(size * size).reshape(size, size)
    images = [np.rot90(side, turns).ravel().tolist() for side in (board, board.T) for turns in range(4)]
    return [Symmetry(image, image) for image in images[1:]]


def square_name(size: int, cell: int) -> str:
    """`a1` is the top left cell, and `b1` is to its right."""
    return f"{chr(ord('a') + cell % size)}{cell // size + 1}"
