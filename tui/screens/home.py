"""The first screen: choose a game and an opponent, or go to another part of the app.

It must show at once, so all that needs Numba is imported only after a game has loaded in the background.
"""

import gc
from collections.abc import Awaitable, Callable
from threading import Lock
from typing import TYPE_CHECKING, ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Center, Horizontal, Vertical
from textual.widgets import Button, OptionList, Static

from plyground.games import GAMES, UserError
from plyground.tui.background import in_background
from plyground.tui.screens.dialogs import Form
from plyground.tui.screens.page import Page, explain
from plyground.tui.widgets.board import Board
from plyground.tui.widgets.choices import Choices
from plyground.tui.words import literal

if TYPE_CHECKING:
    from plyground.tui.screens.setup import Setup

LOGO = """\
█▀█ █   █ █ █▀▀ █▀█ █▀█ █ █ █▄ █ █▀▄
█▀▀ █▄▄ ▀█▀ █▄█ █▀▄ █▄█ █▄█ █ ▀█ █▄▀"""
PLACES = {"w": "Watch", "g": "Games", "l": "Ladder", "t": "Tournament", "n": "Train", "b": "Beliefs"}


class Home(Page):
    HELP = """
        Choose a game, an opponent, its strength and who starts, then press Enter. The lower levels search
        less, and swap the stated share of their moves for another at random.

        Watch sets two bots against each other. Games holds all that were played, to review. Ladder rates the
        bots and you. Beliefs shows what a learner thinks of every position, beside the truth. All but Games
        are about the game that is chosen here.
    """
    AUTO_FOCUS = "#game"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "go('play')", "Play", priority=True),
        Binding("c", "go('continue')", "Continue"),
        Binding("right", "app.focus_next", "Next list", key_display="←→", priority=True),
        Binding("left", "app.focus_previous", show=False, priority=True),
        Binding("e", "edit", "Edit specs"),
        *(Binding(key, f"go('{name.lower()}')", name, show=False) for key, name in PLACES.items()),
    ]

    def __init__(self, game: str | None, agent: str | None) -> None:
        super().__init__()
        self.games = Choices[str]("Game", "game")
        self.opponents = Choices[str]("Opponent", "opponent")
        self.levels = Choices[str]("Strength", "level")
        self.starters = Choices[str]("Who starts", "starter")
        self.preview = Board()
        self.start = Button("Play", "primary", id="start", compact=True, action="screen.go('play')")
        self.start.can_focus = False
        self.setup: Setup | None = None
        self.typed_games = [] if game is None else [game]
        self.typed_agents = [] if agent is None else [agent]
        self.from_command_line = game is not None
        self.seated_for: str | None = None
        """The game for which the choice of who starts was made."""
        self._wish = "play" if agent is not None else None  # where to go once the game has loaded
        self._one_load = Lock()

    def body(self) -> ComposeResult:
        yield Static(Text.assemble(LOGO, ("\nPlay, train and rate bots for turn-based games", "dim")), id="logo")
        with Horizontal(id="setup"):
            with Vertical(id="left"):
                yield from (self.games, self.starters)
            with Vertical(id="middle"):
                yield from (self.opponents, self.levels)
            with Vertical(id="right"):
                yield from (self.preview, Center(self.start))

    def on_mount(self) -> None:
        links = (f"[@click=screen.go('{name.lower()}')][b $accent]{key}[/] {name}[/]" for key, name in PLACES.items())
        self.call_next(self.bar.update, "[b]plyground[/]   " + "  ".join(links))
        self._list_games(next(iter(self.typed_games), None))

    def _list_games(self, chosen: str | None) -> None:
        names = dict.fromkeys([*GAMES.names(), *self.typed_games])
        self.games.offer([(name, literal(name)) for name in names], chosen)

    def on_screen_resume(self) -> None:
        if self.setup:  # there may be new models, or a game left unfinished
            self._load()

    @on(OptionList.OptionHighlighted)
    def _choice_changed(self, event: OptionList.OptionHighlighted) -> None:
        if event.option_list is self.games:
            self.setup = None
            self.say("Loading…")
            self.call_after_refresh(self._load)
        elif self.setup:
            self.setup.show()

    def on_descendant_focus(self) -> None:
        if self.setup:
            self.setup.show()

    @on(OptionList.OptionSelected)
    def _double_clicked(self) -> None:
        self.action_go("play")

    def _load(self) -> None:
        self.run_worker(self._loading, group="load", exclusive=True)  # type: ignore[arg-type]

    async def _loading(self) -> None:
        spec = self.games.chosen or ""

        def load() -> "Setup":
            with self._one_load:
                from plyground.tui.screens.setup import Setup

                gc.freeze()  # or each full collection would walk all of Numba, and hold up a key
                return Setup(self, spec)

        try:
            setup = await in_background(load)
        except Exception as error:
            if self.from_command_line:
                self.app.exit(UserError(explain(error)))
            self.setup, self._wish, self.preview.visible = None, None, False
            self.say(explain(error), " Press e to edit the specs.", tone="bad")
            return
        if spec == self.games.chosen:
            self.setup = setup
            setup.show(fresh=True)
            self.refresh_bindings()
            if self._wish:
                await self._go_as_wished()
            self.from_command_line = False

    def action_go(self, place: str) -> None:
        self._wish = place
        if self.setup and self.setup.spec == self.games.chosen:
            self.call_next(self._go_as_wished)
        else:
            self._load()

    async def _go_as_wished(self) -> None:
        if self.setup and self._wish:
            go: Callable[[], Awaitable[None]] = getattr(self.setup, f"open_{self._wish}")
            try:
                await go()
            except Exception as error:
                if self.from_command_line:
                    self.app.exit(UserError(explain(error)))
                self.complain(error)
            self._wish = None

    @property
    def busy(self) -> bool:
        """Whether another screen is about to open."""
        return self._wish is not None

    def action_edit(self) -> None:
        fields = {
            "Game, such as coin:pile=30 or my_game.py": self.games.chosen or "",
            "Opponent, such as mcts:simulations=500 or my_bot.py": self.opponents.chosen or "",
        }
        self.app.push_screen(Form("Edit the specs", "Use", fields), self._edited)

    def _edited(self, specs: list[str] | None) -> None:
        if specs:
            game, agent = specs
            self.typed_games += [game] if game else []
            self.typed_agents += [agent] if agent else []
            self.setup = None
            self.opponents.offer([], None)  # so that the typed one is chosen when they are listed again
            self._list_games(game or self.games.chosen)
            self._load()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if parameters == ("continue",):
            return bool(self.setup and self.setup.unfinished)
        return action != "back"
