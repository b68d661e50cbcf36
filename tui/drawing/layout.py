"""A grid fitted to a window: how large its cells are, which of them show, and how they look."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from rich.segment import Segment
from rich.style import Style

from plyground.games import Cell, Grid
from plyground.tui.drawing.palette import Palette
from plyground.tui.drawing.tiles import Tile, draw_tile

Place = tuple[int, int]
"""A row and a column."""

HEIGHTS = {"coins": (5, 3, 2), "marks": (9, 7, 6, 5, 4, 3, 2), "drop": (7, 5, 3, 2), "discs": (5, 4, 3, 2)}
LABEL, CHOSEN_LABEL = Style(dim=True), Style(bold=True)


class Layout(NamedTuple):
    grid: Grid
    cell_width: int
    cell_height: int

    @property
    def columns(self) -> int:
        return max(map(len, self.grid.rows), default=0)

    @property
    def left(self) -> int:
        """The room that the row labels take."""
        return max((len(label) + 1 for label in self.grid.row_labels), default=0)

    @property
    def top(self) -> int:
        return 1 if self.grid.column_labels else 0

    @property
    def size(self) -> tuple[int, int]:
        return self.left + self.columns * self.cell_width, self.top + len(self.grid.rows) * self.cell_height

    def fits(self, width: int, height: int) -> bool:
        return self.size[0] <= width and self.size[1] <= height

    def cells(self) -> Iterator[tuple[Place, Cell]]:
        for row, cells in enumerate(self.grid.rows):
            yield from (((row, column), cell) for column, cell in enumerate(cells) if cell is not None)

    def cell_at(self, x: int, y: int) -> Cell | None:
        place = (y - self.top) // self.cell_height, (x - self.left) // self.cell_width
        return dict(self.cells()).get(place)

    def targets(self) -> dict[int, Place]:
        """Where each move is played. A dropped disc is played at the lowest free cell of its column."""
        cells = sorted(self.cells(), key=lambda each: each[1].owner is None)
        return {cell.action: place for place, cell in cells if cell.action is not None}


def fit(grid: Grid, width: int, height: int) -> Layout:
    """The largest layout that fits, or else the smallest there is."""
    if grid.look == "pits":
        across = min(11, max(3, width // max(1, Layout(grid, 1, 1).columns)))
        return Layout(grid, across, min(across + 3, 11, max(2, height // max(1, len(grid.rows)))))
    for cell_width, cell_height in [*((2 * each + 1, each) for each in HEIGHTS[grid.look]), (3, 1), (2, 1)]:
        layout = Layout(grid, cell_width, cell_height)
        if grid.look == "coins" and not layout.fits(width, height):
            layout = layout._replace(grid=_in_rows_of(grid, max(5, width // cell_width // 5 * 5)))
        if layout.fits(width, height):
            break
    return layout


def _in_rows_of(grid: Grid, columns: int) -> Grid:
    cells = [cell for row in grid.rows for cell in row]
    return grid._replace(rows=[cells[start : start + columns] for start in range(0, len(cells), columns)])


def paint(
    layout: Layout, palette: Palette, moves: Mapping[int, str], cursor: int | None, mover: int
) -> list[list[Segment]]:
    """The lines of a board. `moves` names those on offer, and `cursor` is the one that `mover` considers."""
    grid, width, height = layout
    target = layout.targets().get(cursor) if cursor is not None else None
    cells = dict(layout.cells())

    def tile(row: int, column: int) -> Sequence[list[Segment]]:
        places = [(each, column) for each in range(len(grid.rows)) if grid.look == "pits"]
        filled = [place for place in places if place in cells]
        store = len(filled) == 1
        place = filled[0] if store else (row, column)
        if place not in cells:
            return [[Segment(" " * width, Style(bgcolor=palette.board if places else None))]] * height
        cell = cells[place]
        taken_too = grid.look == "coins" and target is not None and place > target and cell.owner is not None
        move = "" if cell.action is None else moves.get(cell.action, "")
        lines = draw_tile(
            Tile(
                grid.look,
                cell._replace(action=None),  # so that cells which look alike are drawn once
                width,
                height * len(grid.rows) if store else height,
                palette,
                move if grid.look in ("coins", "pits") else move and "+",
                mover if place == target or taken_too else None,
                shaded=grid.look in ("discs", "marks") and (row + column) % 2 == 1,
            )
        )
        return lines[row * height :] if store else lines

    lines = [_column_labels(layout, target[1] if target else None)] if layout.top else []
    for row in range(len(grid.rows)):
        tiles = [tile(row, column) for column in range(layout.columns)]
        for line in range(height):
            label = grid.row_labels[row] if line == (height - 1) // 2 and row < len(grid.row_labels) else ""
            margin = Segment(label.ljust(layout.left), CHOSEN_LABEL if target and target[0] == row else LABEL)
            lines.append([margin, *(segment for each in tiles for segment in each[line])])
    return lines


def _column_labels(layout: Layout, chosen: int | None) -> list[Segment]:
    segments = [Segment(" " * layout.left, LABEL)]
    for column, label in enumerate(layout.grid.column_labels):
        if column == chosen and layout.grid.look == "drop" and layout.cell_width >= len(label) + 4:
            label = f"▼ {label} ▼"
        text = label.center(layout.cell_width)[: layout.cell_width]
        segments.append(Segment(text, CHOSEN_LABEL if column == chosen else LABEL))
    return segments
