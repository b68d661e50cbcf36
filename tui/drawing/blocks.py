"""Smooth shapes from block characters.

A character shows two colours, split as its glyph is. So each is sampled at 4 by 8 points, and drawn with the
glyph that best separates its two commonest colours.
"""

from collections import Counter
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

ACROSS, DOWN = 4, 8
POINTS = [((x + 0.5) / ACROSS, (y + 0.5) / DOWN) for y in range(DOWN) for x in range(ACROSS)]

Colour = str | None
"""None is the terminal's own background."""


class Character(NamedTuple):
    glyph: str
    ink: Colour
    paper: Colour


def _mask(covers: Callable[[float, float], bool]) -> int:
    return sum(covers(x, y) << index for index, (x, y) in enumerate(POINTS))


def _quadrants(bits: int) -> int:
    return _mask(lambda x, y: bool(bits >> (x > 0.5) + 2 * (y > 0.5) & 1))


def _bar(width: float, height: float) -> int:
    return _mask(lambda x, y: x < width and y > 1 - height)


QUADRANTS = {glyph: _quadrants(bits) for bits, glyph in enumerate(" ▘▝▀▖▌▞▛▗▚▐▜▄▙▟█")}
INVERSES = dict(zip(QUADRANTS, reversed(QUADRANTS), strict=True))
BARS = {glyph: _bar(1, eighths / 8) for eighths, glyph in enumerate("▁▂▃▄▅▆▇", 1)}
GLYPHS = QUADRANTS | BARS | {"▎": _bar(0.25, 1), "▊": _bar(0.75, 1)}


def draw(colour_at: Callable[[float, float], Colour], width: int, height: int) -> list[list[Character]]:
    """A picture whose colours are given by position, counted in characters from its top left."""
    return [
        [_character([colour_at(column + x, row + y) for x, y in POINTS]) for column in range(width)]
        for row in range(height)
    ]


def _character(samples: list[Colour]) -> Character:
    paper, *others = (colour for colour, _ in Counter(samples).most_common(2))
    if not others:
        return Character(" ", None, paper)
    ink = others[0]
    inked = sum((colour == ink) << index for index, colour in enumerate(samples))
    papered = sum((colour == paper) << index for index, colour in enumerate(samples))
    error, glyph = _nearest(inked, papered)
    swapped_error, swapped = _nearest(papered, inked)
    return Character(swapped, paper, ink) if swapped_error < error else Character(glyph, ink, paper)


@cache
def _nearest(inked: int, papered: int) -> tuple[int, str]:
    """How many samples the best glyph gets wrong, and that glyph."""
    return min(((inked & ~mask | papered & mask).bit_count(), glyph) for glyph, mask in GLYPHS.items())
