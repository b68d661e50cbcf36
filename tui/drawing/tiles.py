"""One cell of a board, drawn at any size."""

from collections.abc import Callable
from functools import lru_cache
from math import hypot
from typing import NamedTuple

from rich.segment import Segment
from rich.style import Style

from plyground.games import NEUTRAL, Cell
from plyground.tui.drawing.blocks import INVERSES, Character, Colour, draw
from plyground.tui.drawing.palette import INK, Palette, blend, symbol

Painter = Callable[[float, float], Colour]
"""The colour at a point, where the tile's top and bottom are at -1 and 1, and circles come out round."""
Canvas = list[list[Character]]


class Tile(NamedTuple):
    look: str
    cell: Cell
    width: int
    height: int
    palette: Palette
    move: str = ""
    """The name of the move that can be played here."""
    preview: int | None = None
    """The seat that is about to play here."""
    shaded: bool = False
    """One of the darker squares of a chequered board."""


@lru_cache(2048)
def draw_tile(tile: Tile) -> list[list[Segment]]:
    if tile.look == "pits":
        canvas = _pit(tile)
    elif tile.height == 1:
        canvas = _miniature(tile)
    else:
        painter = {"coins": _coin, "marks": _mark}.get(tile.look, _disc)(tile)
        canvas = _round(painter, tile.width, tile.height)
        _stamp(canvas, tile, painter(0, 0))
        if tile.look == "coins" and tile.cell.owner is not None and not tile.palette.plain:
            canvas = _shine(canvas, tile.palette.board)
    return [list(Segment.simplify(map(_segment, row))) for row in canvas]


def _segment(character: Character) -> Segment:
    glyph, ink, paper = character
    if paper == INK and glyph in INVERSES:
        return Segment(INVERSES[glyph], Style())
    return Segment(glyph, Style(reverse=True) if paper == INK else Style(color=ink, bgcolor=paper))


def _round(painter: Painter, width: int, height: int) -> Canvas:
    half_width = 2.4 if height == 2 else 1.06 * height  # a character is over twice as tall as it is wide
    return draw(lambda x, y: painter((x - width / 2) / half_width, 2 * y / height - 1), width, height)


def _shine(canvas: Canvas, table: Colour) -> Canvas:
    """Light a piece from the top left, as metal would catch it."""

    def lit(colour: Colour, row: int, column: int) -> Colour:
        if colour in (table, None):
            return colour
        shade = (row + 0.5) / len(canvas) + (column + 0.5) / len(canvas[0]) - 1
        return blend(colour, "#a8650a" if shade > 0 else "#fffbe0", 0.75 * abs(shade))

    return [
        [Character(glyph, lit(ink, y, x), lit(paper, y, x)) for x, (glyph, ink, paper) in enumerate(row)]
        for y, row in enumerate(canvas)
    ]


def _write(canvas: Canvas, row: int, text: str, ink: Colour, paper: Colour) -> None:
    """Centre text on a row."""
    text = text[: len(canvas[row])]
    start = (len(canvas[row]) - len(text) + 1) // 2
    canvas[row][start : start + len(text)] = [Character(glyph, ink, paper) for glyph in text]


def _ground(tile: Tile, usual: Colour) -> Colour:
    return tile.palette.won if tile.cell.winning else tile.palette.moved if tile.cell.moved else usual


def _piece(tile: Tile, behind: Colour) -> tuple[int | None, str]:
    """Whose piece to draw, and in what colour. A move that is only being considered is faint."""
    owner, palette = tile.cell.owner, tile.palette
    if owner is None and tile.preview is not None and not palette.plain:
        return tile.preview, blend(behind, palette.seats[tile.preview], 0.5)
    return owner, palette.neutral if owner in (None, NEUTRAL) else palette.seats[owner or 0]


def _disc(tile: Tile) -> Painter:
    palette, drop = tile.palette, tile.look == "drop"
    ground = _ground(tile, palette.board if drop or tile.shaded else palette.empty)
    owner, colour = _piece(tile, palette.empty if drop else ground)
    centre = None if palette.plain else blend(colour, "#000000", 0.22)
    hole = 0 if owner != 1 or (tile.height == 3 and not palette.plain) else 0.5

    def painter(x: float, y: float) -> Colour:
        radius = hypot(x, y)
        if radius > 0.86:
            return ground
        if owner is not None:
            return centre if radius < hole else colour  # the second seat's discs are rings
        if drop:
            return palette.empty
        return palette.label if tile.move and radius < 0.24 and not palette.plain else ground

    return painter


def _mark(tile: Tile) -> Painter:
    ground = _ground(tile, tile.palette.board if tile.shaded and tile.height <= 4 else tile.palette.empty)
    owner, colour = _piece(tile, ground)
    edge = 1 - 1 / tile.height if tile.height > 4 else 2  # half a line's gap, where there is room

    def painter(x: float, y: float) -> Colour:
        if abs(y) > edge or abs(x) > (edge + 0.5 / tile.height) / 1.06:
            return tile.palette.board
        if owner == 0:
            return colour if abs(abs(x) - abs(y)) < 0.17 and abs(x) + abs(y) < 1.1 else ground
        return colour if owner is not None and 0.36 < hypot(x, y) < 0.62 else ground

    return painter


def _coin(tile: Tile) -> Painter:
    palette, lifted = tile.palette, tile.preview is not None
    face: Colour
    rim: Colour
    if tile.cell.owner is None:
        face = rim = palette.empty if tile.cell.moved else palette.board
    elif palette.plain:
        face, rim = None if lifted else INK, INK
    elif lifted:
        face, rim = "#ff9d5c", "#e2611c"
    else:
        face, rim = palette.neutral, "#d9a014"
    # A small coin has no room for a rim.
    inner = 0.6 if tile.height > 3 or (lifted and palette.plain) else 0.88

    def painter(x: float, y: float) -> Colour:
        radius = hypot(x, y)
        return palette.board if radius > 0.88 else rim if radius > inner else face

    return painter


def _stamp(canvas: Canvas, tile: Tile, paper: Colour) -> None:
    """Write on a piece what shapes and colours do not say."""
    cell, plain = tile.cell, tile.palette.plain
    ink = "#6b4700"
    if tile.look == "coins" and cell.owner is not None:
        text = tile.move or ("$" if tile.height > 2 else "")
    elif cell.winning:
        text, ink = "★", ink if cell.owner == 1 else "#ffffff"
    elif tile.look == "coins" and not cell.moved:
        text, ink = "·", blend(paper, tile.palette.label, 0.3)
    elif plain:
        text = "[+]" if tile.preview is not None else "•" if cell.moved else ""
        text = text or ("" if cell.owner is not None else "+" if tile.move and tile.look != "drop" else "·")
    elif cell.owner in (0, 1) and tile.height > 2:
        # It shows only where a ring is too small to draw, but a copy of the screen's text always has it.
        text = symbol(tile.look, cell.owner or 0)
        ink = ink if text == "○" and tile.height == 3 and tile.look != "marks" else paper or ink
    else:
        text = ""
    if text:
        _write(canvas, (tile.height - 1) // 2, text, INK if plain else ink, paper)


def _miniature(tile: Tile) -> Canvas:
    """A board with room for only one line to a row."""
    cell, palette = tile.cell, tile.palette
    ground = _ground(tile, palette.empty if tile.shaded else palette.board)
    owner, ink = _piece(tile, ground)
    if owner is None:
        glyph, ink = "+" if tile.move and tile.look != "drop" else "·", blend(ground, palette.label, 0.6)
    else:
        glyph = "●" if owner == NEUTRAL else symbol(tile.look, owner)
    left, right = "[]" if tile.preview is not None else "**" if cell.winning else "()" if cell.moved else "  "
    return [[Character(each, ink, ground) for each in (left + glyph + right)[: tile.width]]]


def _pit(tile: Tile) -> Canvas:
    cell, palette, width, height = tile.cell, tile.palette, tile.width, tile.height
    hollow = _ground(tile, palette.empty)
    if tile.preview is not None and not palette.plain:
        hollow = "#1f5f6b"
    margin = 1 if height > 4 else 0  # a line above and below, for the move's name

    def painter(x: float, y: float) -> Colour:
        # A slot with round ends, measured in characters' widths.
        radius, reach = width / 2 - 0.5, height - 2 * margin
        distance = hypot(x - width / 2, max(0, abs(2 * y - height) - max(0, reach - radius)))
        if palette.plain:
            return INK if radius - 0.7 < distance < radius else None
        return hollow if distance < radius else palette.board

    canvas = draw(painter, width, height)
    seeds = cell.seeds or 0
    _write(canvas, max(0, height - margin - 2), str(seeds), palette.label, hollow)
    rows, across = range(height - margin - 3, margin, -1), max(1, (width - 2) // 2)
    seed = "● "
    if seeds > across * len(rows):
        seed, across = "•", max(1, width - 2)
    ink = palette.neutral if cell.owner in (None, NEUTRAL) else palette.seats[cell.owner or 0]
    for index, row in enumerate(rows):
        if (count := min(across, seeds - index * across)) > 0:
            _write(canvas, row, (seed * count).strip(), ink, hollow)
    name = f"[{tile.move}]" if tile.preview is not None else tile.move or "•" * (cell.moved and palette.plain)
    if name:
        _write(canvas, 0 if cell.owner == 1 else height - 1, name, palette.label, palette.board)
    return canvas
