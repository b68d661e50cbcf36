"""What tournaments and training share: a form to fill in, and then a long run that can be stopped."""

import math
from threading import Event
from typing import ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.widget import Widget
from textual.widgets import Button, Input

from plyground.games import UserError
from plyground.tui.screens.page import Page


class FormPage(Page):
    """A list beside some fields. Enter starts the run, wherever the focus is."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "start", "Start", priority=True),
        Binding("tab", "app.focus_next", "Next field"),
    ]

    def form(self, choices: Widget, *fields: Input) -> ComposeResult:
        with Horizontal(classes="columns"):
            yield choices
            yield Vertical(*fields, Button("Start  ⏎", "primary", compact=True), id="fields")

    def run(self) -> Page:
        """The screen of the run. Raises `UserError` if the form is filled in wrongly."""
        raise NotImplementedError

    @on(Button.Pressed)
    def action_start(self) -> None:
        try:
            self.app.push_screen(self.run())
        except UserError as error:
            self.say(str(error), tone="bad")


def field(title: str, value: str = "", placeholder: str = "") -> Input:
    entry = Input(value, placeholder)
    entry.border_title = title
    return entry


def number_in(entry: Input, most: float, *, whole: bool = False) -> float:
    try:
        number = float(entry.value)
    except ValueError:
        number = math.nan
    if not 0 < number <= most or (whole and number % 1):
        entry.focus()
        kind = "a whole number" if whole else "a number"
        raise UserError(f"{entry.border_title}: give {kind} above 0, up to {most:,}, not {entry.value!r}.")
    return number


class Meter(Widget):
    """A progress bar with a caption."""

    share, caption = 0.0, ""

    def show(self, share: float, caption: str) -> None:
        self.share, self.caption = min(1.0, share), caption
        self.refresh()

    def render(self) -> Text:
        theme, width = self.app.current_theme, max(0, self.size.width - len(self.caption) - 2)
        done = round(self.share * width)
        return Text.assemble(
            ("━" * done, "" if theme.ansi else theme.primary), ("─" * (width - done), "dim"), "  ", self.caption
        )


class RunPage(Page):
    """Subclasses set `running` to False when their work ends."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("s", "stop", "Stop")]
    KEPT = ""
    """What survives a stop."""

    def __init__(self, *heading: str) -> None:
        super().__init__(*heading)
        self.meter, self.stopping, self.running = Meter(), Event(), True

    def on_unmount(self) -> None:
        self.stopping.set()

    def action_stop(self) -> None:
        self.stopping.set()
        self.say(f"Stopping… {self.KEPT}")

    def action_back(self) -> None:
        if self.running:
            self.confirm("Stop and leave?", self.KEPT, "Stop", self.app.pop_screen)
        else:
            self.app.pop_screen()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self.running or action != "stop"
