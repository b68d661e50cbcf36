"""The bots' ratings at one game, and the person's place among them."""

from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import DataTable, Static

from plyground.arena.ladder import Ladder, ladder, rated_sitting
from plyground.games import Game, UserError, game_key
from plyground.tui.background import in_background
from plyground.tui.screens.page import Page
from plyground.tui.screens.play import Play
from plyground.tui.widgets.standings import Standings
from plyground.tui.words import counted, literal


class LadderPage(Page):
    HELP = """
        The bots' ratings come from a tournament that ships with plyground, and from your own tournaments
        without a clock. The mean is 0, and a gap of 200 means that the stronger scores about 76%.

        Enter starts a rated game against the highlighted bot. Your seat alternates from one rated game to the
        next. A game with a hint, an undo or the panel open does not count.
    """
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "challenge", "Play a rated game", priority=True)]

    def __init__(self, game: Game) -> None:
        super().__init__(game_key(game), "ladder")
        self.game, self.table, self.summary = game, Standings(), Static("Rating…", id="summary")
        self.ladder: Ladder | None = None

    def body(self) -> ComposeResult:
        yield from (self.summary, self.table)

    def on_screen_resume(self) -> None:
        self.run_worker(self._load, exclusive=True)  # type: ignore[arg-type]

    async def _load(self) -> None:
        try:
            self.ladder = await in_background(lambda: ladder(self.game))
        except UserError as error:
            self.summary.update(literal(error))
            return
        ratings, you, suggestion = self.ladder.ratings, self.ladder.you, self.ladder.suggestion
        if you:
            text = literal(f"Your Elo: {you.elo:+.0f}", "bold")
            text += literal(
                f", between {you.low:+.0f} and {you.high:+.0f}, from {counted(you.games, 'game')}.", "not bold"
            )
        else:
            text = literal("You have no rating yet. ")
        if suggestion:
            text += literal("\nNearest your strength: " if you else "\nA good one to start with: ", "not bold")
            text += literal(suggestion.name, "bold")
        else:
            text += literal("\nNo bot is rated at this game. Run a tournament, or play a rated game.", "not bold")
        self.summary.update(text)
        self.table.highlighted = you.name if you else None
        self.table.show(ratings)
        if suggestion:
            self.table.move_cursor(row=self.table.names.index(suggestion.name))
        self.say(" ".join([f"From {counted(ratings.games, 'game')}.", *ratings.notes]))

    @on(DataTable.RowSelected)
    def action_challenge(self) -> None:
        if self.ladder and (name := self.table.player):
            if name not in self.ladder.seats:
                self.say(f"{name} cannot be challenged from here. Choose a rated game on the first screen.")
                return
            try:
                self.app.push_screen(Play(rated_sitting(self.game, self.ladder.seats[name])))
            except UserError as error:
                self.complain(error)
