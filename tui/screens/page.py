"""What every full screen shares: a title bar, a footer, and a way to run slow work that may fail."""

from collections.abc import Callable
from threading import Event
from typing import ClassVar, TypeVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen
from textual.widgets import Footer, Static

from plyground.games import UserError
from plyground.games.plugins import describe
from plyground.tui.background import in_background
from plyground.tui.screens.dialogs import Question, ask
from plyground.tui.words import literal

Result = TypeVar("Result")


class Page(Screen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "back", "Back")]

    def __init__(self, *heading: str) -> None:
        super().__init__()
        self.bar = Static(id="bar")
        self.status = Static(id="status")
        self.leaving = Event()
        """Set when the screen closes, so that its background work stops."""
        self.set_heading(*heading)

    def compose(self) -> ComposeResult:
        yield self.bar
        yield from self.body()
        yield self.status
        yield Footer(compact=True)

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def set_heading(self, *parts: str) -> None:
        self._heading = Text("  ›  ").join([Text("plyground", "bold"), *map(literal, parts)])
        if self.is_mounted:
            self.bar.update(self._heading)

    def on_mount(self) -> None:
        self.bar.update(self._heading)

    def on_unmount(self) -> None:
        self.leaving.set()

    def say(self, *parts: str | Text, tone: str = "") -> None:
        """Write the status line. The tones are `good`, `bad` and `notable`."""
        self.status.update(Text.assemble(*(literal(p) if isinstance(p, str) else p for p in parts)), layout=False)
        if set(tone.split()) != self.status.classes:
            self.status.set_classes(tone)

    async def attempt(self, work: Callable[[], Result]) -> Result | None:
        """The result of slow work; or None, once its failure has been shown."""
        try:
            return await in_background(work)
        except Exception as error:
            self.complain(error)
            return None

    def complain(self, error: Exception) -> None:
        self.app.push_screen(Question("That did not work", explain(error)))

    def confirm(self, title: str, text: str, answer: str, then: Callable[[], object]) -> None:
        ask(self.app, Question(title, text, answer), then)

    def action_back(self) -> None:
        self.app.pop_screen()


def explain(error: Exception) -> str:
    return str(error) if isinstance(error, UserError) else describe(error)
