"""Two bots play, at a pace that the eye can follow."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from threading import Event
from time import monotonic
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import OptionList

from plyground.arena.levels import Seat, levels_of, seat_for
from plyground.arena.playing import Sitting
from plyground.games import Game, UserError, game_key
from plyground.tui.screens.page import Page
from plyground.tui.screens.table import Table
from plyground.tui.widgets.choices import Choices
from plyground.tui.words import literal

PACES = (4.0, 2.0, 1.0, 0.5, 0.2, 0.0)


class WatchForm(Page):
    HELP = "Choose the two bots, then press Enter."
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "start", "Watch", priority=True),
        Binding("left,right", "app.focus_next", "Other list", key_display="←→", priority=True),
    ]

    def __init__(self, game: Game, agents: Sequence[str], favourite: Seat) -> None:
        super().__init__(game_key(game), "watch")
        self.game, self._usual = (game, (favourite, seat_for("minimax" if favourite.name == "mcts" else "mcts")))
        self.lists = Choices[Seat]("First player"), Choices[Seat]("Second player")
        self._seats: list[Seat] = []
        for agent in agents:
            with suppress(UserError):  # a spec that was typed wrongly
                self._seats += [seat_for(agent, level) for level in levels_of(agent)]

    def body(self) -> ComposeResult:
        yield Horizontal(*self.lists, classes="columns")

    def on_mount(self) -> None:
        for choices, usual in zip(self.lists, self._usual, strict=True):
            chosen = usual if usual in self._seats else self._usual[1]
            choices.offer([(seat, literal(seat.name)) for seat in self._seats], chosen)
            self.call_after_refresh(choices.scroll_to_highlight)

    @on(OptionList.OptionHighlighted)
    def _describe(self) -> None:
        names = [choices.chosen.name for choices in self.lists if choices.chosen]
        self.say("Press Enter to watch ", literal(" against ".join(names), "bold"), ".")

    @on(OptionList.OptionSelected)
    def action_start(self) -> None:
        self.app.push_screen(Watch(Sitting(self.game, [each.chosen for each in self.lists if each.chosen])))


class Watch(Table):
    HELP = """
        The panel follows whichever bot is thinking. While the game is paused, m plays one move. Finished
        games are stored, unrated.
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "pause", "Pause"),
        Binding("plus,equals_sign", "pace(1)", "Faster"),
        Binding("minus", "pace(-1)", "Slower"),
    ]
    pace, paused = 1.0, False

    def kind(self) -> str:
        return "paused" if self.paused else f"{self.pace:g} s a move" if self.pace else "full speed"

    async def wait_for_turn(self, started: float, hurry: Event) -> None:
        while not hurry.is_set() and (self.paused or monotonic() < started + self.pace):
            await asyncio.sleep(0.05)

    def prompt(self, seat: Seat, doing: str) -> None:
        if self.paused:
            self.say("Paused. Space goes on, and m plays one move.")
        else:
            super().prompt(seat, doing)

    def action_pause(self) -> None:
        self.paused = not self.paused
        self.describe()

    def action_pace(self, step: int) -> None:
        self.pace = PACES[min(max(PACES.index(self.pace) + step, 0), len(PACES) - 1)]
        self.describe()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return not self.sitting.result if action in ("pause", "pace") else super().check_action(action, parameters)
