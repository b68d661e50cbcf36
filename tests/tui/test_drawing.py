import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.segment import Segment

from plyground.games import NEUTRAL, Cell, Grid, load_game, replay
from plyground.games.view import mark_move
from plyground.tui.drawing.layout import fit, paint
from plyground.tui.drawing.palette import palette_for
from plyground.tui.drawing.tiles import Tile, draw_tile
from plyground.tui.themes import DARK, LIGHT, PLAIN

LOOKS = ("discs", "drop", "marks", "coins", "pits")
cells = st.builds(
    Cell,
    st.sampled_from([None, 0, 1, NEUTRAL]),
    st.none() | st.integers(0, 3),
    st.booleans(),
    st.none() | st.integers(0, 1000),
    st.booleans(),
)


@pytest.mark.parametrize("look", LOOKS)
@given(
    st.lists(st.lists(st.none() | cells, max_size=4), max_size=3),
    st.integers(0, 60),
    st.integers(0, 20),
    st.sampled_from([DARK, LIGHT, PLAIN]),
)
def test_any_grid_is_painted_as_the_rectangle_that_its_layout_claims(look, rows, width, height, theme):
    layout = fit(Grid(rows, look), width, height)
    lines = paint(layout, palette_for(look, theme), {0: "0", 1: "a long name"}, 1, 0)
    assert [Segment.get_line_length(line) for line in lines] == [layout.size[0]] * layout.size[1]


@pytest.mark.parametrize("look", ["discs", "drop", "marks"])
@pytest.mark.parametrize("height", [1, 2, 3, 4, 5, 7])
def test_without_colour_every_state_of_a_cell_has_its_own_shape(look, height):
    def shape(cell, preview=None):
        lines = draw_tile(Tile(look, cell, 2 * height + 1, height, palette_for(look, PLAIN), preview=preview))
        return tuple((part.text, part.style.reverse) for line in lines for part in line)

    pieces = [Cell(seat, **marks) for seat in (0, 1) for marks in ({}, {"moved": True}, {"winning": True})]
    shapes = [shape(Cell()), shape(Cell(), preview=0), *map(shape, pieces)]
    assert len(set(shapes)) == len(shapes)


@pytest.mark.parametrize(
    ("spec", "moves", "marked"),
    [("connect-four", "4 4", [(4, 3)]), ("tic-tac-toe", "a1 c2", [(1, 2)]), ("coin", "1 2", [(2, 4), (2, 5)])],
)
def test_the_last_move_is_marked(spec, moves, marked):
    game = load_game(spec)
    before, (after, actions) = replay(game, moves.split()[:-1])[0], replay(game, moves)
    grid = mark_move(game.grid(before), actions[-1], game.grid(after))
    assert [(y, x) for y, row in enumerate(grid.rows) for x, cell in enumerate(row) if cell.moved] == marked
