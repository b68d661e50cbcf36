"""The stored games, and those left unfinished."""

from datetime import datetime
from typing import ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen
from textual.widgets import DataTable

from plyground.arena.levels import YOU, short_name
from plyground.arena.playing import Unfinished, unfinished_games
from plyground.arena.records import GameRecord
from plyground.arena.store import EVERYTHING, Selection, Store
from plyground.games import UserError, load_game
from plyground.tui.background import in_background
from plyground.tui.screens.page import Page
from plyground.tui.screens.play import Play
from plyground.tui.screens.review import Review
from plyground.tui.words import counted, literal

PAGE = 100
RESULTS = {1.0: "1-0", 0.5: "½-½", 0.0: "0-1"}


class History(Page):
    HELP = """
        Every game that you played or watched, and every game of every tournament, newest first. Enter reviews
        one. Unfinished games come at the top, and Enter continues them.
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "open", "Open", priority=True),
        Binding("right", "turn(1)", "Pages", key_display="←→", priority=True),
        Binding("left", "turn(-1)", "Newer games", show=False, priority=True),
        Binding("end", "turn(1000000000)", "Oldest games", show=False, priority=True),
        Binding("home", "turn(-1000000000)", "Newest games", show=False, priority=True),
        Binding("y", "only_yours", "Yours"),
        Binding("d,delete", "discard", "Discard"),
    ]

    def __init__(self, selection: Selection = EVERYTHING, opponent: str | None = None) -> None:
        super().__init__("games", *filter(None, (selection.tournament, selection.player, opponent)))
        self.selection, self.opponent, self.page, self.total = selection, opponent, 0, 0
        self.rows: list[GameRecord | Unfinished] = []
        self.table = DataTable[Text](cursor_type="row", zebra_stripes=True)

    def body(self) -> ComposeResult:
        yield self.table

    def on_screen_resume(self) -> None:
        self.action_turn(0)

    def on_resize(self) -> None:
        self._fill()

    def action_turn(self, pages: int) -> None:
        self.page = min(max(self.page + pages, 0), max(0, self.total - 1) // PAGE)
        self.run_worker(self._load, exclusive=True)  # type: ignore[arg-type]

    async def _load(self) -> None:
        selection, page = self.selection, self.page

        def read() -> tuple[int, list[GameRecord | Unfinished]]:
            saved = [] if page or selection.tournament else unfinished_games()[0]
            with Store() as store, store.snapshot():
                if self.opponent:
                    met = [g for g in store.games(selection) if self.opponent in (g.first.name, g.second.name)]
                    return len(met), [*met[page * PAGE : (page + 1) * PAGE]]
                return store.count(selection), [*saved, *store.games(selection, limit=PAGE, offset=page * PAGE)]

        try:
            self.total, self.rows = await in_background(read)
        except UserError as error:
            self.say(str(error), tone="bad")
            return
        self._fill()
        pages = f" Page {page + 1:,} of {-(-self.total // PAGE):,}." if self.total > PAGE else ""
        self.say(f"{counted(self.total, 'game')}.{pages}" if self.rows else "No games yet. Play one!")

    def _fill(self) -> None:
        wide, row = self.size.width >= 110, self.table.cursor_row
        names = max(8, (self.size.width - (80 if wide else 46)) // 2)
        widths = {"When": 12, "Game": 12, "First": names, "": 3, "Second": names, "Moves": 5}
        widths |= {"Ended by": 10, "Event": 20} if wide else {}
        self.table.clear(columns=True)
        for title, width in widths.items():
            self.table.add_column(title, width=width)
        for game in self.rows:
            cells = _cells(game)[: len(widths)]
            for cell, width in zip(cells, widths.values(), strict=True):
                cell.truncate(width, overflow="ellipsis")
            self.table.add_row(*cells)
        self.table.move_cursor(row=row)

    @property
    def current(self) -> GameRecord | Unfinished | None:
        return self.rows[self.table.cursor_row] if self.rows else None

    @on(DataTable.RowHighlighted)
    def _moved(self) -> None:
        self.refresh_bindings()

    @on(DataTable.RowSelected)
    def action_open(self) -> None:
        self.run_worker(self._open, group="open", exclusive=True)  # type: ignore[arg-type]

    async def _open(self) -> None:
        game = self.current
        screen: Screen[None]
        try:
            if isinstance(game, GameRecord):
                rules = await in_background(lambda: load_game(game.game_spec))
                screen = Review(rules, (game.first.name, game.second.name), game.played)
            elif game:
                screen = Play(await in_background(game.resume))
            else:
                return
        except Exception as error:  # its rules may have changed, or gone
            self.complain(error)
        else:
            await self.app.push_screen(screen)

    def action_only_yours(self) -> None:
        self.selection = EVERYTHING if self.selection.player else Selection(player=YOU.name)
        self.set_heading("games", *(["yours"] if self.selection.player else []))
        self.action_turn(-self.page)

    def action_discard(self) -> None:
        if isinstance(game := self.current, Unfinished):
            self.confirm("Discard?", "This unfinished game will be deleted.", "Discard", game.discard)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "discard":
            return isinstance(self.current, Unfinished)
        return {"turn": self.total > PAGE, "only_yours": not self.selection.tournament}.get(action, True)


def _cells(game: GameRecord | Unfinished) -> list[Text]:
    if isinstance(game, Unfinished):
        first, second = (seat.name for seat in game.seats)
        row = ("unfinished", short_name(game.game), first, " … ", second, f"{len(game.moves):5}", "", "")
        return [literal(cell, "italic") for cell in row]
    played = game.played
    return [
        Text(f"{datetime.fromtimestamp(game.played_at):%d %b %H:%M}", "dim"),
        literal(game.pool.game),
        literal(game.first.name, "bold" if played.score == 1 else ""),
        Text(RESULTS[played.score]),
        literal(game.second.name, "bold" if played.score == 0 else ""),
        Text(f"{len(played.moves.split()):5}"),
        Text(played.ending, "dim"),
        literal(game.tournament or ("rated" if game.rated else "unrated"), "dim"),
    ]
