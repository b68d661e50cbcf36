"""Titled lists to choose from."""

from collections.abc import Collection, Mapping, Sequence
from typing import ClassVar, Generic, TypeVar

from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.widgets import OptionList

from plyground.tui.words import literal

Value = TypeVar("Value")


class Choices(OptionList, Generic[Value]):
    """The highlighted line is the choice. A click only chooses; a double click posts `OptionSelected`."""

    def __init__(self, title: str, id: str | None = None) -> None:
        super().__init__(id=id)
        self.border_title = title
        self.values: list[Value] = []
        self._labels: list[Text] = []

    def offer(self, entries: Sequence[tuple[Value, Text]], chosen: object) -> None:
        """List values with their labels. If `chosen` is not among them, the first is."""
        values, labels = [value for value, _ in entries], [label for _, label in entries]
        if (values, labels) != (self.values, self._labels):
            self.values, self._labels = values, labels
            self.set_options(labels)
        self.highlighted = next((at for at, value in enumerate(values) if value == chosen), 0) if values else None

    @property
    def chosen(self) -> Value | None:
        return None if self.highlighted is None else self.values[self.highlighted]

    async def _on_click(self, event: events.Click) -> None:
        event.prevent_default()
        if (clicked := event.style.meta.get("option")) is not None:
            self.highlighted = clicked
            if event.chain > 1:
                self.action_select()


class Checklist(OptionList):
    """Space or a click ticks a line. Textual's own list tells ticked from unticked by colour alone."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("space", "select", "Add or remove")]

    def __init__(self, title: str, labels: Mapping[str, str], ticked: Collection[str]) -> None:
        self._labels, self._ticked = labels, set(ticked)
        super().__init__(*map(self._line, labels))
        self.border_title = title

    @property
    def ticked(self) -> list[str]:
        return [value for value in self._labels if value in self._ticked]

    def _line(self, value: str) -> Text:
        ticked = value in self._ticked
        return literal(f"[{'✓' if ticked else ' '}] {self._labels[value]}", "" if ticked else "dim")

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        value = list(self._labels)[event.option_index]
        self._ticked ^= {value}
        self.replace_option_prompt_at_index(event.option_index, self._line(value))
