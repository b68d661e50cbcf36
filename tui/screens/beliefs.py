"""What a learner believes in every position of a small game, beside the truth."""

from collections.abc import Sequence
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widget import Widget

from plyground.agents import Decision
from plyground.arena.beliefs import beliefs, distinct_positions
from plyground.arena.catalogue import learners
from plyground.arena.labels import Labelled
from plyground.arena.levels import short_name
from plyground.games import Game, UserError, game_key, move_name, move_names
from plyground.games.notation import positions_of
from plyground.games.protocol import HasText
from plyground.tui.background import in_background
from plyground.tui.screens.page import Page, explain
from plyground.tui.widgets.board import Board
from plyground.tui.words import bar, counted, literal, worth


class BeliefTable(Widget):
    """One line for each position. There may be thousands, so only those in view are drawn."""

    def __init__(self, game: Game) -> None:
        super().__init__()
        self.game, self.cursor = game, 0
        self.rows: Sequence[tuple[Labelled, Decision]] = ()

    @property
    def top(self) -> int:
        height = self.size.height - 1
        return max(0, min(self.cursor - height // 2, len(self.rows) - height))

    def render(self) -> Text:
        if not self.rows:
            return Text()
        bars = min(12, max(4, (self.size.width - 56) // 3))
        titles = f" {'position':<13}{'plays':<6}{'how sure':<{bars + 6}}{'its value':^{2 * bars + 8}}  the truth"
        shown = range(self.top, min(len(self.rows), self.top + self.size.height - 1))
        lines = [Text(titles, "bold"), *(self._line(at, bars) for at in shown)]
        for line in lines:
            line.truncate(self.size.width, overflow="ellipsis")
        return Text("\n").join(lines)

    def _line(self, at: int, bars: int) -> Text:
        (position, belief), game, theme = self.rows[at], self.game, self.app.current_theme
        good, bad, plain = ("", "", "") if theme.ansi else (theme.success or "", theme.error or "", theme.primary)
        label = game.text(position.state) if isinstance(game, HasText) else "\n"
        label = (" ".join(move_names(game, position.moves)) or "start") if "\n" in label else label
        label = label if len(label) < 13 else "…" + label[-11:]
        sure, value = (belief.policy or {}).get(belief.action, 1.0), belief.value or 0.0
        truth = max(position.scores.values())
        best = " ".join(move_name(game, position.state, action) for action in position.good_actions())
        choice = position.allows_mistake()
        mark = ("✓ ", good) if belief.action in position.good_actions() else ("✗ ", f"bold {bad}")
        return Text.assemble(
            literal(f" {label:<12}", "reverse" if at == self.cursor else ""),
            " ",
            literal(f"{move_name(game, position.state, belief.action)[:4]:<4}", "bold"),
            mark if choice else "  ",
            (bar(sure, bars), plain),
            f"{sure:5.0%}  ",
            (("█" * round(-value * bars)).rjust(bars), bad),
            ("│", "dim"),
            (("█" * round(value * bars)).ljust(bars), good),
            f"{worth(belief.value):>6}  ",
            (f"{worth(truth, True):<5}", good if truth > 0 else bad if truth else ""),
            literal(f"by {best}" if choice else "", "dim"),
        )


class Beliefs(Page):
    HELP = """
        Each line is a position, with what the learner's network thinks of it before any search: its favourite
        move, the probability that it gives that move, and its value for the player to move.

        The truth comes from the solver. ✓ and ✗ say whether the favourite keeps the best result; where all
        moves lead to the same result there is no mark. Your own models are among the learners.
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "step(1)", "Position", key_display="↑↓"),
        Binding("up", "step(-1)", show=False),
        Binding("pagedown", "step(20)", show=False),
        Binding("pageup", "step(-20)", show=False),
        Binding("right", "learner(1)", "Learner", key_display="←→"),
        Binding("left", "learner(-1)", show=False),
        Binding("m", "mistake", "Next mistake"),
    ]

    def __init__(self, game: Game, agents: Sequence[str], chosen: str | None) -> None:
        super().__init__(game_key(game), "beliefs")
        self.game, trainable = game, learners()
        self.learners = [spec for spec in agents if spec.partition(":")[0] in trainable]
        self.learner = self.learners.index(chosen) if chosen in self.learners else 0
        self.table, self.board = BeliefTable(game), Board()
        self._positions: list[Labelled] = []

    def body(self) -> ComposeResult:
        yield Horizontal(self.table, self.board)

    def on_mount(self) -> None:
        self.action_learner(0)

    def action_learner(self, step: int) -> None:
        self.learner = (self.learner + step) % max(1, len(self.learners))
        self.run_worker(self._load, exclusive=True)  # type: ignore[arg-type]

    async def _load(self) -> None:
        self.say("Solving the game and asking the network…")
        try:
            self._positions = self._positions or await in_background(lambda: distinct_positions(self.game))
            if not self.learners:
                raise UserError("No learner has a model for this game. Train one first.")
            learner = self.learners[self.learner]
            self.set_heading(game_key(self.game), f"what {short_name(learner)} believes")
            opinions = await in_background(lambda: beliefs(self.game, learner, self._positions))
        except Exception as error:
            self.table.rows = ()
            self.say(explain(error), tone="bad")
        else:
            self.table.rows = list(zip(self._positions, opinions, strict=True))
            choices = sum(each.allows_mistake() for each in self._positions)
            right = choices - len(self._mistakes())
            self.say(f"Right in {right:,} of the {counted(choices, 'position')} where the move matters.")
        self.action_step(0)

    def _mistakes(self) -> list[int]:
        return [
            at for at, (position, belief) in enumerate(self.table.rows) if belief.action not in position.good_actions()
        ]

    def action_step(self, rows: int) -> None:
        table = self.table
        table.cursor = max(0, min(table.cursor + rows, len(table.rows) - 1))
        table.refresh()
        if table.rows:
            moves = table.rows[table.cursor][0].moves
            self.board.show(self.game, positions_of(self.game, moves), moves)

    def action_mistake(self) -> None:
        if mistakes := self._mistakes():
            self.action_step(next((at for at in mistakes if at > self.table.cursor), mistakes[0]) - self.table.cursor)

    def on_click(self, event: events.Click) -> None:
        if event.widget is self.table and (offset := event.get_content_offset(self.table)) and offset.y:
            self.action_step(self.table.top + offset.y - 1 - self.table.cursor)

    def on_mouse_scroll_down(self) -> None:
        self.action_step(1)

    def on_mouse_scroll_up(self) -> None:
        self.action_step(-1)
