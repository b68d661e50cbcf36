"""A titled list in which the highlighted line is the choice."""

from collections.abc import Sequence
from typing import Generic, TypeVar

from rich.text import Text
from textual import events
from textual.widgets import OptionList

Value = TypeVar("Value")


class Choices(OptionList, Generic[Value]):
    """A click only chooses. Enter, like a double click, also posts `OptionSelected`."""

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
        self.highlighted = (
            next((at for at, value in enumerate(values) if value == chosen), 0) if values else None
        )

    @property
    def chosen(self) -> Value | None:
        return None if self.highlighted is None else self.values[self.highlighted]

    async def _on_click(self, event: events.Click) -> None:
        event.prevent_default()
        if (clicked := event.style.meta.get("option")) is not None:
            self.highlighted = clicked
            if event.chain > 1:
                self.action_select()
