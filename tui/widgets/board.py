"""A game's position, on which a move can be chosen by keys or mouse."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from rich.text import Text
from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, ScrollableContainer
from textual.geometry import Offset
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget
from textual.widgets import OptionList, Static

from plyground.games import Game, Grid, State, move_name
from plyground.games.protocol import HasGrid, HasText
from plyground.games.view import mark_move
from plyground.tui.drawing.layout import Layout, Place, fit, paint
from plyground.tui.drawing.palette import palette_for


@dataclass
class Chosen(Message):
    action: int


class GridView(Widget):
    """A board as large as fits. One that does not fit at all shows the part where the play is."""

    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left", "step(0, -1)", "Move the cursor", show=False, key_display="←↑↓→"),
        Binding("right", "step(0, 1)", "Move the cursor", show=False),
        Binding("up", "step(-1, 0)", "Move the cursor", show=False),
        Binding("down", "step(1, 0)", "Move the cursor", show=False),
        Binding("enter,space", "choose", "Play the move at the cursor", show=False),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.grid = Grid([])
        self.moves: dict[int, str] = {}
        self.mover = 0
        self.cursor: int | None = None
        self._place: Place | None = None  # where the cursor last was
        self._fitted = Layout(self.grid, 1, 1)
        self._lines: list[Strip] = []
        self._corner = Offset()

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self._redraw())

    def show(self, grid: Grid, mover: int, moves: dict[int, str]) -> None:
        self.grid, self.mover, self.moves = grid, mover, moves
        self._fitted = fit(grid, *self.size)
        targets = self._targets()
        if self.cursor not in targets:
            row, column = self._place or (len(grid.rows) // 2, self._fitted.columns // 2)
            self.cursor = min(
                targets, key=lambda a: abs(targets[a][0] - row) + abs(targets[a][1] - column), default=None
            )
            if grid.look in ("coins", "pits"):
                self.cursor = min(targets, default=None)
        self._redraw()

    def point_at(self, action: int | None) -> None:
        if action != self.cursor:
            self.cursor = action
            self._redraw()

    def _targets(self) -> dict[int, Place]:
        return {action: place for action, place in self._fitted.targets().items() if action in self.moves}

    def _redraw(self) -> None:
        layout = self._fitted
        palette = palette_for(self.grid.look, self.app.current_theme)
        self._lines = [Strip(line) for line in paint(layout, palette, self.moves, self.cursor, self.mover)]
        self._place = self._targets().get(self.cursor, self._place) if self.cursor is not None else self._place
        busy = [place for place, cell in layout.cells() if cell.moved or cell.action is not None]
        row, column = self._place if self.moves and self._place else busy[0] if busy else (0, 0)
        width, height = layout.size
        self._corner = Offset(
            _margin(self.size.width, width, layout.left + column * layout.cell_width),
            _margin(self.size.height, height, layout.top + row * layout.cell_height),
        )
        self.refresh()

    def render_line(self, y: int) -> Strip:
        left, row = self._corner.x, y - self._corner.y
        line = self._lines[row] if 0 <= row < len(self._lines) else Strip([])
        line = Strip.join([Strip.blank(left), line]) if left > 0 else line.crop(-left)
        return line.adjust_cell_length(self.size.width).apply_style(self.rich_style)

    def on_resize(self) -> None:
        self._fitted = fit(self.grid, *self.size)
        self._redraw()

    def action_step(self, down: int, right: int) -> None:
        targets = self._targets()
        if self.cursor not in targets:
            return
        row, column = targets[self.cursor]
        if self.grid.look in ("drop", "coins"):  # their moves form one line, wherever they are drawn
            order = sorted(targets, key=lambda a: targets[a][1] if self.grid.look == "drop" else targets[a])
            self.point_at(order[(order.index(self.cursor) + down + right) % len(order)])
            return
        distances = {}
        for action, (y, x) in targets.items():
            ahead, aside = (y - row) * down + (x - column) * right, (y - row) * right + (x - column) * down
            if ahead > 0:
                distances[action] = ahead + 2 * abs(aside)
        self.point_at(min(distances, key=distances.__getitem__, default=self.cursor))

    def action_choose(self) -> None:
        if self.cursor in self.moves:
            self.post_message(Chosen(self.cursor))

    def _action_under(self, event: events.MouseEvent) -> int | None:
        cell = self._fitted.cell_at(*(event.offset - self._corner))
        return cell.action if cell and cell.action in self.moves else None

    def on_mouse_move(self, event: events.MouseMove) -> None:
        # A cropped board scrolls with the cursor, and would slide from under the mouse.
        if (action := self._action_under(event)) is not None and self._fitted.fits(*self.size):
            self.point_at(action)

    def on_click(self, event: events.Click) -> None:
        if (action := self._action_under(event)) is not None:
            self.point_at(action)
            self.post_message(Chosen(action))


def _margin(window: int, picture: int, focus: int) -> int:
    """Centre the picture, or if it is too large, the focus."""
    if picture <= window:
        return (window - picture) // 2
    return max(window - picture, min(0, window // 2 - focus))


class Board(Horizontal):
    """The game's grid, or else its text, beside a list of the moves that no cell offers."""

    def __init__(self) -> None:
        super().__init__()
        self.view = GridView()
        self.text = Static(markup=False)
        self.page = ScrollableContainer(self.text, can_focus=False)
        self.others = OptionList()
        self.others.border_title = "Moves"
        self.page.display = self.others.display = self.others.can_focus = False
        self._listed: list[int] = []

    def compose(self) -> ComposeResult:
        yield from (self.view, self.page, self.others)

    @property
    def look(self) -> str:
        return self.view.grid.look if self.view.display else "marks"

    def show(self, game: Game, states: Sequence[State], moves: Sequence[int], playable: bool = False) -> None:
        """Show the position after `moves`. `states` holds the start, then the position after each."""
        state = states[len(moves)]
        over = game.returns(state) is not None
        legal = game.legal_actions(state) if playable and not over else ()
        names = {action: move_name(game, state, action) for action in legal}
        self.view.display, self.page.display = isinstance(game, HasGrid), not isinstance(game, HasGrid)
        if isinstance(game, HasGrid):
            grid = game.grid(state)
            if moves:
                grid = mark_move(game.grid(states[len(moves) - 1]), moves[-1], grid)
            self.view.show(grid, 0 if over else game.current_player(state), names)
            drawn = {cell.action for row in grid.rows for cell in row if cell}
        else:
            self.text.update(Text(game.text(state) if isinstance(game, HasText) else str(state)))
            drawn = set()
        self._listed = [action for action in names if action not in drawn]
        self.others.set_options(Text(names[action]) for action in self._listed)
        self.others.highlighted = 0 if self._listed else None
        self.view.can_focus = self.others.can_focus = self.view.can_focus or playable
        self.others.display = bool(self._listed) or (self.page.display and self.view.can_focus)
        if names:
            (self.others if len(self._listed) == len(names) else self.view).focus()

    def point_at(self, action: int | None) -> None:
        """Put the cursor on a move."""
        if action in self._listed:
            self.others.highlighted = self._listed.index(action)
            self.others.focus()
        else:
            self.view.point_at(action)

    @on(OptionList.OptionSelected)
    def _choose_listed(self, event: OptionList.OptionSelected) -> None:
        event.stop()
        if event.option in self.others.options:  # and not one from a position that has gone
            self.post_message(Chosen(self._listed[event.option_index]))
