"""A person plays a bot, or another person."""

from threading import Event
from time import monotonic
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType

from plyground.arena.ladder import ladder
from plyground.arena.levels import YOU, Seat
from plyground.arena.playing import Sitting, winning_seat
from plyground.arena.review import Analyst
from plyground.games import UserError, move_name, parse_move
from plyground.games.protocol import HasText
from plyground.tui.screens.table import Table
from plyground.tui.widgets.board import Chosen
from plyground.tui.widgets.thinking import Thought
from plyground.tui.words import literal, worth


class Play(Table):
    HELP = """
        To move, click the board, or use the arrows and Enter, or just type the move: 4, or d3. For a move
        that starts with one of the keys above, type / first and Enter after.

        The panel shows what the bot thought: each move's prior (its first impression), how often the search
        visited it, and its value from -1 to 1. A rated game becomes unrated if you open the panel, ask for a
        hint or undo. If you leave, the game is kept.
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("u", "undo", "Undo"),
        Binding("r", "redo", "Redo"),
        Binding("i", "hint", "Hint"),
        Binding("x", "resign", "Resign"),
        Binding("slash", "type", "Type a move", show=False),
    ]

    def __init__(self, sitting: Sitting, *, strict: bool = False) -> None:
        super().__init__(sitting, strict=strict)
        self.panel.display = not sitting.rated
        self._began_rated = sitting.rated
        self._analyst: Analyst | None = None
        self._typed: str | None = None
        self._typed_at = 0.0

    def kind(self) -> str:
        return "rated" if self.sitting.rated else "unrated"

    def changed(self) -> None:
        self._typed = None
        super().changed()

    def prompt(self, seat: Seat, doing: str) -> None:
        sitting = self.sitting
        if seat.spec:
            super().prompt(seat, doing)
        elif self._typed is not None:
            self.say("Move: ", literal(self._typed.removeprefix("/"), "bold"), Text(" ", "reverse"))
        else:
            notes = [] if not sitting.names else [f"The last was {sitting.names[-1]}."]
            if self.board.look == "coins" and isinstance(sitting.game, HasText):
                notes.append(f"{sitting.game.text(sitting.state)} left.")
            if len(sitting.moves) < 2:
                forced = winning_seat(sitting.game)
                notes.append("Click, use the arrows and Enter, or type it.")
                notes += [] if forced is None else [f"The {('first', 'second')[forced]} player wins by force."]
            self.say(literal("Your move. " if seat == YOU else f"{seat.name} to move. ", "bold"), " ".join(notes))

    @property
    def persons_turn(self) -> bool:
        return self.sitting.mover in self.sitting.people

    def on_chosen(self, chosen: Chosen) -> None:
        if self.persons_turn and chosen.action in self.sitting.game.legal_actions(self.sitting.state):
            self.sitting.play(chosen.action)
            self.changed()

    def action_type(self) -> None:
        self._typed = "/"
        self.describe()

    def on_key(self, event: events.Key) -> None:
        typed, character = self._typed, event.character or ""
        if event.key == "enter" and monotonic() < self._typed_at + 1:
            self._typed_at = 0  # it ends a move that was played as soon as it was typed
        elif not self.persons_turn or (
            typed is None and (event.key in self.active_bindings or not character.isalnum())
        ):
            return
        elif event.key == "enter":
            self._enter((typed or "").removeprefix("/"))
        elif event.key in ("escape", "backspace"):
            self._typed = ((typed or "")[:-1] or None) if event.key == "backspace" else None
            self.describe()
        elif event.is_printable:
            self._extend(((typed or "") + character)[:40])
        else:
            return
        event.stop()
        event.prevent_default()

    def _extend(self, typed: str) -> None:
        """Play a move as soon as no other starts like it, unless the typing began with a slash."""
        game, state = self.sitting.game, self.sitting.state
        names = [move_name(game, state, action).lower() for action in game.legal_actions(state)]
        if typed.startswith("/") or any(name.startswith(typed.lower()) and name != typed.lower() for name in names):
            self._typed = typed
            self.describe()
        else:
            self._typed_at = monotonic()
            self._enter(typed)

    def _enter(self, text: str) -> None:
        self._typed = None
        try:
            self.on_chosen(Chosen(parse_move(self.sitting.game, self.sitting.state, text)))
        except UserError as error:
            self.say(str(error), tone="bad")

    def _helped(self) -> None:
        if self.sitting.rated and not self.sitting.result:
            self.sitting.rated = False
            self.save()
            self.describe()
            self.notify("With help, this game is unrated.")

    def action_undo(self) -> None:
        self._helped()
        if self.sitting.undo():
            self.panel.show("Thinking", None)
            self.changed()

    def action_redo(self) -> None:
        if self.sitting.redo():
            self.changed()

    def action_panel(self) -> None:
        super().action_panel()
        if self.panel.display:
            self._helped()

    def action_hint(self) -> None:
        self._helped()
        self.say("Looking for a good move…")
        self.workers.cancel_group(self, "search")
        self.run_worker(self._hint(self._stop), group="search")

    async def _hint(self, stop: Event) -> None:
        game, state, moves = self.sitting.game, self.sitting.state, tuple(self.sitting.moves)
        analyst = self._analyst = self._analyst or await self.attempt(lambda: Analyst(game))
        if analyst and (hint := await self.attempt(lambda: analyst.hint(state, moves, stop))):
            self.board.point_at(hint.action)
            self.panel.show("Hint", Thought(game, state, hint))
            why = f"a proven {worth(hint.value, True)}" if hint.exact else f"worth about {worth(hint.value)}"
            self.say("Hint: ", literal(move_name(game, state, hint.action), "bold"), f", {why}.", tone="notable")

    def action_resign(self) -> None:
        def resign() -> None:
            if not self.sitting.result:
                self.sitting.resign()
                self.changed()

        self.confirm("Resign?", "The game is stored as a loss.", "Resign", resign)

    def action_swap(self) -> None:
        rated = self._began_rated
        self.panel.display = self.panel.display and not rated
        self.begin(Sitting(self.sitting.game, self.sitting.seats[::-1], rated=rated))

    def recorded(self, finished: Sitting) -> None:
        if finished.rated:
            self.run_worker(self._show_elo(finished))

    async def _show_elo(self, finished: Sitting) -> None:
        rungs = await self.attempt(lambda: ladder(finished.game))
        if rungs and (you := rungs.you) and self.sitting.id == finished.id:
            elo = f" Your Elo is now {you.elo:+.0f}, between {you.low:+.0f} and {you.high:+.0f}."
            self.afterword = elo + self.afterword
            self.describe()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        sitting = self.sitting
        allowed = {
            "undo": sitting.can_undo,
            "redo": bool(sitting.undone) and not sitting.result,
            "hint": self.persons_turn,
            "type": self.persons_turn,
            "resign": not sitting.result,
            "again": bool(sitting.result) and not self._began_rated,  # rated games alternate seats
        }
        return allowed[action] if action in allowed else super().check_action(action, parameters)
