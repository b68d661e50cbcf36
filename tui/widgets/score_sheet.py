"""The players of a game, and its moves."""

from collections.abc import Mapping, Sequence

from rich.text import Text
from textual.widget import Widget

from plyground.tui.drawing.palette import badge
from plyground.tui.words import literal


class Players(Widget):
    """Each seat's piece and name, with a note such as whose turn it is."""

    look = "discs"
    _rows: Sequence[tuple[str, str]] = ()

    def show(self, look: str, names: Sequence[str], notes: Sequence[str]) -> None:
        self.look, self._rows = look, list(zip(names, notes, strict=True))
        self.refresh()

    def render(self) -> Text:
        lines = []
        for seat, (name, note) in enumerate(self._rows):
            shown = literal(" " + name.replace("\n", " "), "bold" if note else "")
            shown.truncate(max(1, self.size.width - len(note) - 4), overflow="ellipsis", pad=True)
            lines.append(Text.assemble(badge(self.look, seat, self.app.current_theme), shown, " ", note))
        return Text("\n").join(lines)


class MoveList(Widget):
    """The moves, numbered and wrapped, scrolled to the current one. A click runs the screen's `go_to`."""

    _names: Sequence[str] = ()
    _current = 0
    _marks: Mapping[int, str] = {}

    def on_mount(self) -> None:
        self.border_title = "Moves"
        self.auto_links = False

    def show(self, names: Sequence[str], current: int, marks: Mapping[int, str] | None = None) -> None:
        """`current` counts the moves that are on the board."""
        self._names, self._current, self._marks = list(names), current, marks or {}
        self.refresh()

    def render(self) -> Text:
        digits, longest = len(str(len(self._names))), max(map(len, self._names), default=0)
        width = digits + longest + (5 if self._marks else 3)
        across = max(1, self.size.width // width)
        across -= across % 2 if across > 3 else 0  # so that each seat's moves tend to line up
        rows = -(-len(self._names) // across)
        first = max(0, min((self._current - 1) // across - self.size.height // 2, rows - self.size.height))
        text = Text(no_wrap=True)
        for ply in range(first * across, min(len(self._names), (first + self.size.height) * across)):
            mark = self._marks.get(ply, "")
            move = literal(self._names[ply] + mark, "reverse" if ply + 1 == self._current else "bold")
            if mark and not self.app.current_theme.ansi:
                move.stylize(f"bold {self.app.current_theme.error}")
            entry = Text.assemble((f"{ply + 1:>{digits}} ", "dim"), move)
            entry.apply_meta({"@click": f"screen.go_to({ply + 1})"})
            entry.pad_right(width - entry.cell_len)
            text += entry + "\n" * ((ply + 1) % across == 0)
        return text
