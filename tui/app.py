"""The Textual app: themes, help, the command palette, and the first screen."""

import asyncio
import logging
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from typing import Any, ClassVar

from textual import events
from textual.app import App, SystemCommand
from textual.binding import Binding, BindingType
from textual.screen import Screen

from plyground.games import UserError
from plyground.tui.screens.dialogs import Help
from plyground.tui.screens.home import Home
from plyground.tui.screens.page import Page
from plyground.tui.themes import DARK, LIGHT, PLAIN, save_theme, saved_theme


class Plyground(App[UserError]):
    """With a game it opens on that game, and with an agent too it starts playing. A bad one is its result."""

    TITLE = "plyground"
    CSS_PATH = "app.tcss"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (110, "-wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-short"), (32, "-tall")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("question_mark,f1", "help", "Help", key_display="?"),
        Binding("q", "quit", "Quit"),
        Binding("ctrl+c", "quit", "Quit", show=False, priority=True, system=True),
        Binding("ctrl+t", "switch_theme", "Switch between light and dark", show=False),
    ]

    def __init__(self, game: str | None = None, agent: str | None = None) -> None:
        super().__init__(ansi_color=True if os.environ.get("NO_COLOR") else None)
        self._home, self._keys = Home(game, agent), asyncio.Queue[events.Key]()
        self.animation_level = "none"  # a key's effect shows in the very next frame
        for theme in (DARK, LIGHT, PLAIN):
            self.register_theme(theme)
        saved = saved_theme()
        self.theme = PLAIN.name if self.ansi_color else saved if saved in self.available_themes else DARK.name

    async def on_mount(self) -> None:
        # Rules in plain Python, and imports, hold the interpreter's lock: make them hand it over sooner.
        sys.setswitchinterval(0.0005)
        log = logging.getLogger("plyground")
        self._handlers, log.handlers = log.handlers, [_Notifier(self)]
        await self.push_screen(self._home)
        self.run_worker(self._feed_keys())

    def on_unmount(self) -> None:
        logging.getLogger("plyground").handlers = self._handlers

    async def on_event(self, event: events.Event) -> None:
        urgent = ("ctrl+c", "ctrl+q", "q" if self._home.busy else "")
        if isinstance(event, events.Key) and not event.is_forwarded and event.key not in urgent:
            self._keys.put_nowait(event)
        else:
            await super().on_event(event)

    async def _feed_keys(self) -> None:
        """Let each key have its whole effect before the next is read, however fast they were typed.

        Left to Textual, a key can overtake an earlier one, or go to a screen that is about to be covered.
        """
        while True:
            key = await self._keys.get()
            while self._home.busy:
                await asyncio.sleep(0.01)
            await super().on_event(key)
            for _ in range(2):  # the key travels up to the app, and then so do the messages that it caused
                for node in (self.focused or self.screen).ancestors_with_self:
                    reached = asyncio.Event()
                    with suppress(TimeoutError):  # it may be removed meanwhile
                        if node.call_later(reached.set):
                            async with asyncio.timeout(0.2):  # `wait_for` can miss a cancellation, and outlive quitting
                                await reached.wait()

    def watch_theme(self, old: str, new: str) -> None:
        if self.is_running and old != new and not self.ansi_color:
            save_theme(new)

    def action_switch_theme(self) -> None:
        if not self.ansi_color:
            self.theme = LIGHT.name if self.current_theme.dark else DARK.name

    def action_help(self) -> None:
        if isinstance(self.screen, Page):
            keys = [(self.get_key_display(key), key.description) for key, _ in _keys(self.screen)]
            self.push_screen(Help(self.screen.HELP or "", keys))

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        for key, owner in _keys(screen):
            if owner is screen or key.action in ("help", "switch_theme"):
                run = partial(self.run_action, key.action, owner)
                yield SystemCommand(key.description, f"Key: {self.get_key_display(key)}", run)
        yield from (each for each in super().get_system_commands(screen) if each.title in ("Theme", "Quit"))


def _keys(screen: Screen[Any]) -> list[tuple[Binding, Any]]:
    """What can be done on a screen now, less Textual's own keys, with the widget that does it."""
    found: dict[str, tuple[Binding, Any]] = {}
    for owner, key, enabled, _ in screen.active_bindings.values():
        ours = type(owner).__module__.startswith("plyground")
        inherited = key.action.startswith(
            ("app.focus", "screen.", "scroll", "page_", "cursor_", "help_quit", "first", "last", "command_palette")
        )
        if enabled and ours and key.description and not (inherited or key.system or key.key == "ctrl+q"):
            found.setdefault(key.description, (key, owner))
    return list(found.values())


class _Notifier(logging.Handler):
    """Shows the library's notices, such as that it is compiling, in the app."""

    def __init__(self, app: Plyground) -> None:
        super().__init__()
        self.app = app

    def emit(self, record: logging.LogRecord) -> None:
        self.app.notify(record.getMessage(), markup=False, timeout=8)
