"""Set up a round robin, and follow it."""

import shlex
from collections.abc import Sequence
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.widgets import DataTable

from plyground.arena.admission import MAX_WORKERS
from plyground.arena.clocks import DAY, TimeControl
from plyground.arena.levels import short_name
from plyground.arena.processes import usable_cores
from plyground.arena.schedule import Plan
from plyground.arena.store import Selection
from plyground.arena.tournament import Progress, run_tournament
from plyground.games import Game, UserError, game_key, game_spec
from plyground.tui.screens.history import History
from plyground.tui.screens.running import FormPage, RunPage, field, number_in
from plyground.tui.widgets.choices import Checklist
from plyground.tui.widgets.standings import LIVE_COLUMNS, MOST_COLUMNS, Crosstable, Standings
from plyground.tui.words import clock

USUAL = ("random", "rule", "minimax", "mcts", "alphazero")


class TournamentForm(FormPage):
    HELP = """
        Every entrant meets every other, in pairs of games with the seats swapped on one random opening. Under
        More, give any further specs, .py files or folders of bots, with spaces between them.

        Games without a clock also count on the ladder. A tournament with a name continues where it stopped.
    """

    def __init__(self, game: Game, agents: Sequence[str]) -> None:
        super().__init__(game_key(game), "tournament")
        self.game = game
        self.entrants = Checklist("Entrants", {spec: short_name(spec) for spec in agents}, USUAL)
        self.more = field("More", placeholder="specs, files or folders")
        self.games = field("Games for each pairing", "20")
        self.move_time = field("Seconds for each move", placeholder="no clock")
        self.processes = field("Workers", str(usable_cores()))
        self.event = field("Name", placeholder="needed only to resume")

    def body(self) -> ComposeResult:
        yield from self.form(self.entrants, self.more, self.games, self.move_time, self.processes, self.event)

    def on_mount(self) -> None:
        self.say("Space adds or removes an entrant. Enter starts the round robin.")

    def run(self) -> "Tournament":
        try:
            agents = [*self.entrants.ticked, *shlex.split(self.more.value)]
        except ValueError as error:
            raise UserError(f"More: {error}.") from None
        control = TimeControl(number_in(self.move_time, DAY) if self.move_time.value.strip() else None)
        games, workers = (
            int(number_in(*each, whole=True)) for each in ((self.games, 10**6), (self.processes, MAX_WORKERS))
        )
        return Tournament(
            self.game, agents, Plan(games, control=control, name=self.event.value.strip() or None), workers
        )


class Tournament(RunPage):
    HELP = """
        The standings and the crosstable follow the games as they end. In the crosstable, a cell holds the
        row's wins, draws and losses against the column: the first 12 players during the run, and up to 100 after
        it. Enter lists the games of a player, or of a pairing.
    """
    KEPT = "The games played so far are kept."
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "games", "Their games", priority=True),
        Binding("tab", "app.focus_next", "Other table"),
    ]

    def __init__(self, game: Game, agents: Sequence[str], plan: Plan, workers: int) -> None:
        super().__init__(game_key(game), "tournament")
        self.game, self.agents, self.plan, self.processes = game, agents, plan, workers
        self.standings, self.crosstable = Standings(), Crosstable()
        self.standings.border_title, self.crosstable.border_title = "Standings", "Crosstable"
        self.progress: Progress | None = None

    def body(self) -> ComposeResult:
        yield self.meter
        yield Vertical(self.standings, self.crosstable)

    def on_mount(self) -> None:
        self.meter.show(0, "loading the entrants")
        self.run_worker(self._play())

    async def _play(self) -> None:
        def report(progress: Progress) -> None:
            self.call_later(self._show, progress)

        def play() -> Progress:
            spec, stop = game_spec(self.game), self.stopping
            return run_tournament(spec, self.agents, self.plan, workers=self.processes, stop=stop, report=report)

        outcome = await self.attempt(play)
        self.running = False
        self.refresh_bindings()
        if outcome:
            self.call_later(self._show, outcome)
        else:
            self.meter.show(self.meter.share, "failed")

    def _show(self, progress: Progress) -> None:
        columns = LIVE_COLUMNS if self.running else MOST_COLUMNS
        if not self.progress or (progress.done, columns) != (self.progress.done, self.crosstable.most_columns):
            self.crosstable.most_columns = columns
            self.set_heading(game_key(self.game), f"tournament {progress.name}")
            self.standings.show(progress.ratings)
            self.crosstable.show(progress.ratings)
        self.progress = progress
        left = f"{clock(progress.seconds_left)} left" if progress.seconds_left else "playing"
        state = left if self.running else f"finished in {clock(progress.seconds)}" if progress.finished else "stopped"
        self.meter.show(progress.done / max(1, progress.total), f"{progress.done:,}/{progress.total:,} games, {state}")
        self.say(" ".join([*progress.notices, *(() if self.running else progress.ratings.notes)]))

    @on(DataTable.RowSelected)
    @on(DataTable.CellSelected)
    def action_games(self) -> None:
        table = self.crosstable if self.crosstable.has_focus else self.standings
        if self.progress and table.player:
            opponent = self.crosstable.opponent if table is self.crosstable else None
            opponent = None if opponent == table.player else opponent
            self.app.push_screen(History(Selection(tournament=self.progress.name, player=table.player), opponent))
