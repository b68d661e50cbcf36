"""The winning chances through a game, as an area that the two seats share."""

from collections.abc import Collection, Mapping

from rich.style import Style
from rich.text import Text
from textual import events
from textual.widget import Widget

from plyground.tui.drawing.palette import blend, seat_colours


class ChancesGraph(Widget):
    """The first seat's share rises from the bottom. A click runs the screen's `go_to`."""

    ALLOW_SELECT = False
    look = "discs"
    _chances: Mapping[int, float] = {}
    _mistakes: Collection[int] = ()
    _positions, _current = 1, 0

    def show(self, chances: Mapping[int, float], mistakes: Collection[int], positions: int, current: int) -> None:
        """`chances` and `mistakes` go by the number of moves played."""
        self._chances, self._mistakes, self._positions, self._current = chances, mistakes, positions, current
        self.refresh()

    def _position_at(self, column: int) -> int:
        return column * self._positions // max(1, self.size.width)

    def _column_of(self, position: int) -> int:
        return int((position + 0.5) * self.size.width / self._positions)

    def render(self) -> Text:
        theme, (width, height) = self.app.current_theme, self.size
        first, second = seat_colours(self.look, theme)
        area = Style() if theme.ansi else Style(color=first, bgcolor=blend(second, theme.background or second, 0.3))
        text = Text(no_wrap=True)
        for row in reversed(range(height - 1)):
            for column in range(width):
                share = self._chances.get(self._position_at(column))
                if share is None:
                    text.append("·" if row == (height - 1) // 2 else " ", "dim")
                else:
                    text.append(" ▁▂▃▄▅▆▇█"[min(8, max(0, round(8 * (share * (height - 1) - row))))], area)
            text.append("\n")
        marks = {self._column_of(each): "?" for each in self._mistakes} | {self._column_of(self._current): "▲"}
        for column in range(width):
            mark = marks.get(column, " ")
            text.append(mark, f"bold {theme.error}" if mark == "?" and not theme.ansi else "bold")
        return text

    async def on_click(self, event: events.Click) -> None:
        if offset := event.get_content_offset(self):
            await self.run_action(f"screen.go_to({self._position_at(offset.x)})")
