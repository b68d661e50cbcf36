"""A search's opinion: the winning chances, the candidates, and the line that it expects."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.text import Text
from textual.widget import Widget

from plyground.agents import Candidate, Decision
from plyground.arena.review import first_seat_chances
from plyground.games import Game, State, move_name
from plyground.tui.drawing.palette import badge, seat_colours
from plyground.tui.words import bar, literal, short, worth


class Thought(NamedTuple):
    game: Game
    state: State
    decision: Decision
    seconds: float = 0.0


class Thinking(Widget):
    def __init__(self, waiting: str) -> None:
        super().__init__()
        self.waiting = waiting
        self.look = "discs"
        self.thought: Thought | None = None

    def show(self, title: str, thought: Thought | None) -> None:
        self.border_title, self.thought = literal(title), thought
        self.refresh()

    def render(self) -> Text:
        if self.thought is None:
            return Text(self.waiting, "dim")
        game, state, decision, seconds = self.thought
        top, bottom = [], []
        if decision.value is not None:
            top.append(self._chances(first_seat_chances(decision.value, game.current_player(state))))
        if len(line := _legal_line(game, state, decision.line)) > 1:
            bottom.append(Text("expects ", "dim") + literal(" ".join(line), "not dim"))
        if decision.simulations:
            rate = f" · {short(decision.simulations / seconds)}/s" if seconds else ""
            noun = "simulations" if decision.candidates else "positions"
            bottom.append(Text(f"{short(decision.simulations)} {noun}{rate}", "dim"))
        table = self._table(self.thought)
        if self.size.height < 8:
            bottom = []
        if self.size.height >= len(top) + len(table) + len(bottom) + 2:
            top, bottom = [*top, Text()] if top else [], [Text(), *bottom]
        lines = [*top, *table[: self.size.height - len(top) - len(bottom)], *bottom]
        for each in lines:
            each.truncate(self.size.width, overflow="ellipsis")
        return Text("\n").join(lines)

    def _chances(self, share: float) -> Text:
        theme, width = self.app.current_theme, max(0, self.size.width - 18)
        first, second = seat_colours(self.look, theme)
        filled = round(share * width)
        return Text.assemble(
            badge(self.look, 0, theme),
            f"{share:5.0%} ",
            ("█" * filled, first),
            (("░" if theme.ansi else "█") * (width - filled), second),
            f" {1 - share:<5.0%}",
            badge(self.look, 1, theme),
        )

    def _table(self, thought: Thought) -> list[Text]:
        game, state, decision, _ = thought
        given = decision.candidates or [Candidate(*each) for each in (decision.policy or {}).items()]
        legal = set(game.legal_actions(state))
        rows = [
            each
            for each in given or [Candidate(decision.action, None, 0, decision.value, decision.exact)]
            if each.action in legal
        ]
        rows.sort(key=lambda each: (each.action != decision.action, -each.visits, -(each.prior or 0)))
        names = [move_name(game, state, each.action)[:8] for each in rows]
        left = max([4, *map(len, names)])
        visits, priors = sum(each.visits for each in rows), any(each.prior is not None for each in rows)
        room = max(0, self.size.width - left - 7 - 6 * priors - 7 * bool(visits))
        titles = f"{'move':<{left}}{' prior' * priors}{' visits' * bool(visits)}{'':{room + 1}} value"
        lines = [Text(titles, "dim")]
        for name, each in zip(names, rows, strict=True):
            share = each.visits / visits if visits else each.prior if priors else (1 + (each.value or 0)) / 2
            text = literal(name.ljust(left))
            text.append(f"{each.prior or 0:6.0%}" * priors + f"{short(each.visits):>7}" * bool(visits) + " ")
            text.append(bar(share or 0, room), "" if self.app.current_theme.ansi else self.app.current_theme.primary)
            text.append(f"{worth(each.value, each.exact):>6}")
            text.stylize("bold" if each.action == decision.action else "")
            lines.append(text)
        return lines


def _legal_line(game: Game, state: State, line: Sequence[int]) -> list[str]:
    """The names of the moves of a line, for as long as it is legal: it may come from anyone's bot."""
    names = []
    for action in line[:20]:
        if game.returns(state) is not None or action not in game.legal_actions(state):
            break
        names.append(move_name(game, state, action))
        state = game.next_state(state, action)
    return names
