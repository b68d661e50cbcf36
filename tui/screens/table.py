"""What playing and watching share: a board, and bots that think off the UI thread."""

import asyncio
from contextlib import suppress
from threading import Event, Thread
from time import monotonic
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical

from plyground.agents import Decision
from plyground.agents.models import MissingModel
from plyground.arena.levels import YOU, Seat
from plyground.arena.play_bot import Bot
from plyground.arena.playing import Sitting
from plyground.arena.records import Forfeit, Played, person
from plyground.games import Spec, UserError, game_key
from plyground.tui.background import in_background
from plyground.tui.screens.dialogs import Question, ask
from plyground.tui.screens.page import Page, explain
from plyground.tui.widgets.board import Board
from plyground.tui.widgets.score_sheet import MoveList, Players
from plyground.tui.widgets.thinking import Thinking, Thought
from plyground.tui.words import literal


class Table(Page):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("n", "again", "Again"),
        Binding("s", "swap", "Swap seats"),
        Binding("v", "review", "Review"),
        Binding("p", "panel", "Panel"),
        Binding("m", "move_now", "Make the bot move now", show=False),
    ]
    pace = 0.4
    """The fewest seconds that a bot's move takes, so that the eye can follow."""

    def __init__(self, sitting: Sitting, *, strict: bool = False) -> None:
        """With `strict`, for an agent from the command line, one that cannot start ends the app."""
        super().__init__()
        self.sitting, self._strict = sitting, strict
        self.bots = [Bot(seat, sitting.game) if seat.spec else None for seat in sitting.seats]
        self.board, self.players, self.move_list = Board(), Players(), MoveList()
        self.panel = Thinking("What a search is thinking shows here.")
        self._ready, self._stop, self._failed = asyncio.Event(), Event(), False

    def body(self) -> ComposeResult:
        with Horizontal(id="table"):
            yield self.board
            yield Vertical(self.players, self.panel, self.move_list, id="side")

    def on_mount(self) -> None:
        self.panel.show("Thinking", None)
        self.run_worker(self._start_bots())
        self.changed()

    def on_unmount(self) -> None:
        self._stop.set()
        for bot in filter(None, self.bots):
            Thread(target=bot.close, daemon=True).start()  # it may wait a moment for the process

    def changed(self) -> None:
        """Call this after any change to the game. A search of the old position is dropped, with its move."""
        self._stop.set()
        self.workers.cancel_group(self, "search")
        self._stop, self._failed = Event(), False
        self.afterword = "\nPress s for a rematch with the seats swapped, or v to review the game."
        sitting, mover = self.sitting, self.sitting.mover
        self.board.show(sitting.game, sitting.states, sitting.moves, playable=mover in sitting.people)
        self.panel.look = self.board.look
        self.move_list.show(sitting.names, len(sitting.names))
        self.describe()
        self.refresh_bindings()
        if mover is None:
            self.app.run_worker(self._record(sitting.copy()))
            return
        self.save()
        if bot := self.bots[mover]:
            self.run_worker(self._bot_move(bot, self._stop), group="search")

    def save(self) -> None:
        try:
            self.sitting.save()
        except OSError as error:
            self.app.clear_notifications()
            self.notify(f"This game cannot be saved: {error}", severity="warning", markup=False)

    def describe(self) -> None:
        """Say who is playing, and whose turn it is or how the game ended."""
        sitting, mover, notes = self.sitting, self.sitting.mover, ["", ""]
        names = [seat.name for seat in sitting.seats]
        self.set_heading(game_key(sitting.game), self.kind())
        if result := sitting.result:
            notes = ["½", "½"] if result.score == 0.5 else ["won", ""] if result.score else ["", "won"]
            lost = len(sitting.people) == 1 and result.score == sitting.people[0]
            tone = "notable" if result.score == 0.5 else "bad" if lost else "good"
            self.say(literal(verdict(result, names), "bold"), self.afterword, tone=tone)
        elif mover is not None:
            doing = "failed" if self._failed else "thinking" if self._ready.is_set() else "loading"
            notes[mover] = "to move" if mover in sitting.people else doing
            self.prompt(sitting.seats[mover], doing)
        self.players.show(self.board.look, names, notes)

    def prompt(self, seat: Seat, doing: str) -> None:
        if self._failed:
            self.say(f"{seat.name} failed. Press m to let it try again.", tone="bad")
        else:
            self.say(f"{seat.name} is {doing}…")

    def kind(self) -> str:
        raise NotImplementedError

    async def _start_bots(self) -> None:
        state, moves, fresh = self.sitting.state, tuple(self.sitting.moves), not self.sitting.resumed

        async def start(bot: Bot) -> tuple[Bot, Exception] | None:
            try:
                await in_background(lambda: bot.start(state, moves))
            except Exception as error:
                return bot, error
            return None

        for bot, error in filter(None, await asyncio.gather(*map(start, filter(None, self.bots)))):
            if fresh:
                with suppress(OSError):
                    self.sitting.discard()
            self._refuse(bot, error)
            return
        self._ready.set()
        self.describe()

    def _refuse(self, bot: Bot, error: Exception) -> None:
        from plyground.tui.screens.training import offer_training

        app, agent = self.app, Spec.parse(bot.seat.spec or "")
        if self._strict and not isinstance(error, MissingModel):
            app.exit(UserError(explain(error)))
            return
        while self in app.screen_stack:
            app.pop_screen()
        if isinstance(error, MissingModel):
            offer_training(app, self.sitting.game, Spec.parse(str(agent.options.get("agent", agent))).name)
        else:
            app.push_screen(Question(f"{bot.seat.name} cannot play", explain(error)))

    async def _bot_move(self, bot: Bot, stop: Event) -> None:
        await self._ready.wait()
        game, state, moves = self.sitting.game, self.sitting.state, tuple(self.sitting.moves)
        started = monotonic()

        def show(decision: Decision, seconds: float) -> None:
            if stop is self._stop:
                self.panel.show(bot.seat.name, Thought(game, state, decision, seconds))

        def report(decision: Decision) -> None:
            self.call_later(show, decision, monotonic() - started)

        try:
            decision = await in_background(lambda: bot.think(state, moves, stop, report))
        except Forfeit as fault:
            self._failed = True
            self.describe()
            question = Question(f"{bot.seat.name} failed", fault.detail, "Try again", detail=fault.output)
            ask(self.app, question, self.changed)
            return
        show(decision, monotonic() - started)
        await self.wait_for_turn(started, stop)
        self.sitting.play(decision.action)
        self.changed()

    async def wait_for_turn(self, started: float, hurry: Event) -> None:
        await asyncio.sleep(started + self.pace - monotonic())

    async def _record(self, finished: Sitting) -> None:
        seats = list(zip(finished.seats, self.bots, strict=True))

        def record() -> None:
            start = finished.states[0]
            finished.record([bot.start(start) if bot else person(seat.name) for seat, bot in seats])

        try:
            await in_background(record)
        except (UserError, OSError) as error:
            self.app.notify(f"This game was not stored: {error}", severity="error", markup=False)
        else:
            self.call_later(self.recorded, finished)

    def recorded(self, finished: Sitting) -> None:
        """Called once a finished game is in the store."""

    def begin(self, sitting: Sitting) -> None:
        """Start another game between the same two."""
        if sitting.seats != self.sitting.seats:
            self.bots.reverse()
        self.sitting = sitting
        self.panel.show("Thinking", None)
        self.changed()

    def action_again(self) -> None:
        self.begin(Sitting(self.sitting.game, self.sitting.seats))

    def action_swap(self) -> None:
        self.begin(Sitting(self.sitting.game, self.sitting.seats[::-1]))

    def action_panel(self) -> None:
        self.panel.display = not self.panel.display

    def action_move_now(self) -> None:
        if self._failed:
            self.changed()
        else:
            self._stop.set()

    def action_review(self) -> None:
        from plyground.tui.screens.review import Review

        sitting = self.sitting
        if sitting.result:
            self.app.push_screen(Review(sitting.game, [seat.name for seat in sitting.seats], sitting.result))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        mover = self.sitting.mover
        if action in ("again", "swap", "review"):
            return mover is None
        return action != "move_now" or (mover is not None and mover not in self.sitting.people)


def verdict(played: Played, names: list[str]) -> str:
    """How a game ended, in a sentence."""
    if played.score == 0.5:
        return "A draw." if played.ending == "rules" else f"A draw, by the {played.ending}."
    winner, loser = names if played.score else reversed(names)
    sentence = "You win!" if winner == YOU.name else f"{winner} wins."
    if played.ending == "resigned":
        return f"{loser} resigned. {sentence}"
    return sentence if played.ending == "rules" else f"{sentence} {loser} forfeited: {played.detail}"
