"""Ratings as tables."""

from collections.abc import Iterator, Sequence

from rich.text import Text
from textual.widgets import DataTable

from plyground.arena.ratings import Ratings, Standing
from plyground.tui.words import literal

MOST_COLUMNS, LIVE_COLUMNS = 100, 12
"""The leaders whom a crosstable shows as opponents: at the end, and while it is redrawn again and again."""


class RatingsTable(DataTable[Text]):
    """A table of players that is redrawn as their ratings change, with the cursor staying on its player."""

    ratings: Ratings | None = None
    names: Sequence[str] = ()

    @property
    def player(self) -> str | None:
        return self.names[self.cursor_row] if self.names else None

    def show(self, ratings: Ratings) -> None:
        player, column, scroll = self.player, self.cursor_column, self.scroll_offset
        self.ratings, self.names = ratings, [row.name for row in ratings.standings]
        self.clear(columns=True)
        if ratings.standings:
            titles, *rows = self.cells(ratings)
            for title, *cells in zip(titles, *rows, strict=True):
                # Left to Textual, widths come a frame later, and that frame may show cut cells.
                self.add_column(title, width=max(cell.cell_len for cell in (title, *cells)))
            self.add_rows(rows)
        self.scroll_to(*scroll, animate=False)
        self.move_cursor(row=self.names.index(player) if player in self.names else 0, column=column, scroll=False)

    def cells(self, ratings: Ratings) -> Iterator[list[Text]]:
        """The titles, and then each row."""
        raise NotImplementedError

    def on_resize(self) -> None:
        if self.ratings:
            self.show(self.ratings)

    def name_cell(self, name: str, style: str = "") -> Text:
        cell = literal(name, style)
        cell.truncate(max(12, self.size.width // 4 + 1), overflow="ellipsis")
        return cell


class Standings(RatingsTable):
    """Each Elo with its interval, in figures and drawn to scale."""

    def __init__(self) -> None:
        super().__init__(cursor_type="row", zebra_stripes=True, cursor_foreground_priority="css")
        self.highlighted: str | None = None
        """A player who is to stand out."""

    def cells(self, ratings: Ratings) -> Iterator[list[Text]]:
        rows, grouped = ratings.standings, len(ratings.groups) > 1
        columns = {
            "": [f"{row.group}:" * grouped + str(rank) for rank, row in enumerate(rows, 1)],
            "Elo": [f"{row.elo:+.0f}" for row in rows],
            "±": [f"{(row.high - row.low) / 2:.0f}" for row in rows],
            "Won-drawn-lost" if self.size.width > 100 else "W-D-L": [f"{r.wins}-{r.draws}-{r.losses}" for r in rows],
        }
        if any(row.forfeits for row in rows):
            columns["Forfeits"] = [str(row.forfeits) for row in rows]
        names = [self.name_cell(row.name) for row in rows]
        used = sum(2 + max(map(len, [title, *cells])) for title, cells in columns.items())
        room = max(12, self.size.width - used - max(6, *(name.cell_len for name in names)) - 6)
        rank, *titles = (Text(title, justify="right") for title in columns)
        yield [rank, Text("Player"), *titles, Text("95% interval")]
        scale = min(row.low for row in rows), max(row.high for row in rows)
        theme = self.app.current_theme
        for at, row in enumerate(rows):
            rank, *figures = (Text(cells[at], justify="right") for cells in columns.values())
            cells = [rank, names[at], *figures, Text(_whiskers(row, *scale, room), "" if theme.ansi else theme.primary)]
            for cell in cells if row.name == self.highlighted else ():
                cell.stylize("bold" if theme.ansi else f"bold {theme.accent}")
            yield cells


def _whiskers(row: Standing, least: float, most: float, width: int) -> str:
    low, elo, high = (round((x - least) / (most - least or 1) * (width - 1)) for x in (row.low, row.elo, row.high))
    marks = dict.fromkeys(range(low, high), "─") | {low: "├", high: "┤", elo: "●"}
    return "".join(marks.get(at, " ") for at in range(width))


class Crosstable(RatingsTable):
    """The row's wins, draws and losses against the column."""

    def __init__(self) -> None:
        super().__init__(fixed_columns=1)
        self.most_columns = MOST_COLUMNS

    @property
    def opponent(self) -> str | None:
        return self.names[self.cursor_column - 1] if self.cursor_column else None

    def cells(self, ratings: Ratings) -> Iterator[list[Text]]:
        theme = self.app.current_theme
        opponents = self.names[: self.most_columns]
        numbers = (Text(str(number), justify="center") for number in range(1, len(opponents) + 1))
        yield [Text("W-D-L against"), *numbers]
        for number, name in enumerate(self.names, 1):
            cells = []
            for opponent in opponents:
                tally = ratings.crosstable[name].get(opponent)
                cell = Text("-".join(map(str, tally)) if tally else "·", justify="center")
                if tally and tally.score != 0.5 and not theme.ansi:
                    cell.stylize(str(theme.success if tally.score > 0.5 else theme.error))
                cells.append(cell)
            yield [Text(f"{number} ") + self.name_cell(name), *cells]
