"""Small windows over a screen."""

from collections.abc import Callable, Sequence
from inspect import cleandoc
from typing import Any, ClassVar, TypeVar

from rich.table import Column, Table
from rich.text import Text
from textual import on
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import HorizontalGroup, VerticalGroup, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Button, Input, Label, Static

from plyground.tui.words import literal

Answer = TypeVar("Answer")


class Dialog(ModalScreen[Answer]):
    """Escape or the last button gives None."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "dismiss", "Close"),
        Binding("left", "app.focus_previous", show=False),
        Binding("right", "app.focus_next", show=False),
        Binding("q", "app.quit", show=False),
    ]

    def __init__(self, heading: str, accept: str | None = None) -> None:
        super().__init__()
        self.heading, self.accept = heading, accept

    def compose(self) -> ComposeResult:
        with VerticalGroup(id="dialog") as window:
            window.border_title = literal(self.heading)
            yield from self.body()
            with HorizontalGroup(id="buttons"):
                if self.accept:
                    yield Button(self.accept, "primary", id="accept", compact=True)
                yield Button("Cancel" if self.accept else "Close", id="close", compact=True)

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def answer(self) -> Answer:
        raise NotImplementedError

    @on(Button.Pressed, "#accept")
    @on(Input.Submitted)
    def action_accept(self) -> None:
        if self.is_active:
            self.dismiss(self.answer())

    @on(Button.Pressed, "#close")
    def _close_dialog(self) -> None:
        if self.is_active:
            self.dismiss(None)


class Question(Dialog[bool]):
    """A message; with `accept`, one that offers to do something."""

    AUTO_FOCUS = "Button"

    def __init__(self, heading: str, text: str, accept: str | None = None, *, detail: str = "") -> None:
        super().__init__(heading, accept)
        self.text = literal(text[:3000])
        if detail.strip():
            lines = Text.from_ansi(detail[-2000:]).plain.strip().splitlines()[-8:]
            self.text += literal("\n\n" + "\n".join(line[-140:] for line in lines), "dim")

    def body(self) -> ComposeResult:
        yield VerticalScroll(Static(self.text))

    def answer(self) -> bool:
        return True


def ask(app: App[Any], question: Question, then: Callable[[], object]) -> None:
    """Do something if the answer is yes."""

    def answered(yes: bool | None) -> None:
        if yes:
            then()

    app.push_screen(question, answered)


class Form(Dialog[list[str]]):
    """Lines of text to fill in, each given as its label and its present value."""

    def __init__(self, heading: str, accept: str, fields: dict[str, str]) -> None:
        super().__init__(heading, accept)
        self.fields = fields

    def body(self) -> ComposeResult:
        for label, value in self.fields.items():
            yield Label(literal(label))
            yield Input(value, compact=True, select_on_focus=False)

    def answer(self) -> list[str]:
        return [field.value.strip() for field in self.query(Input)]


class Help(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("question_mark,f1,enter", "dismiss", "Close")]

    def __init__(self, text: str, keys: Sequence[tuple[str, str]]) -> None:
        super().__init__("Help")
        self.text, self.keys = cleandoc(text), [*keys, ("^p", "Search all commands")]

    def body(self) -> ComposeResult:
        columns = [Column(style="bold", justify="right"), Column(ratio=1)] * 2
        table = Table.grid(*(column.copy() for column in columns), padding=(0, 2), expand=True)
        half = (len(self.keys) + 1) // 2
        for left, right in zip(self.keys[:half], [*self.keys[half:], ("", "")], strict=False):
            table.add_row(*map(Text, (*left, *right)))
        paragraphs = (paragraph.replace("\n", " ") for paragraph in self.text.split("\n\n"))
        yield VerticalScroll(Static(table), Static(literal("\n" + "\n\n".join(paragraphs))))
