"""The coin game."""

from collections.abc import Sequence

from pydantic import Field

from plyground.games import specs
from plyground.games.compiled import CompiledGame, Position
from plyground.games.kernels import ONGOING, OUTCOME, PLAYER, Floats, Kernels, Words
from plyground.games.view import NEUTRAL, Cell, Grid

PILE, LARGEST_TAKE = 2, 3


def legal(state: Words, actions: Words) -> int:
    count: int = min(state[PILE], state[LARGEST_TAKE])
    for action in range(count):
        actions[action] = action
    return count


def play(state: Words, action: int) -> None:
    state[PILE] -= action + 1
    if state[PILE] == 0:
        state[OUTCOME] = state[PLAYER]
    state[PLAYER] ^= 1


def observe(state: Words, one_hot: Floats) -> None:
    one_hot[state[PILE]] = 1


def canonical(state: Words) -> None:
    state[PLAYER] = 0  # a pile is worth the same to whoever faces it


class Coin(CompiledGame):
    """Take coins from a pile in turn. Whoever takes the last one wins."""

    class Settings(specs.Settings):
        pile: int = Field(21, ge=1, le=1000)
        """Coins at the start."""
        take: int = Field(2, ge=1, le=100)
        """The most that one move may take."""

    kernels = Kernels(legal, play, observe, canonical=canonical)

    def __init__(self, settings: Settings | None = None) -> None:
        self.settings = settings or self.Settings()
        self.action_count = self.settings.take
        self.observation_shape = (self.settings.pile + 1,)
        super().__init__()

    def initial_state(self) -> Position:
        return (0, ONGOING, self.settings.pile, self.settings.take)

    def action_name(self, state: Position, action: int) -> str:
        return str(action + 1)

    def rule_of_thumb(self, state: Position) -> Sequence[int]:
        """Leave a multiple of one more than the largest take."""
        surplus = state[PILE] % (self.settings.take + 1)
        return [surplus - 1] if surplus else []

    def forced_winner(self) -> int:
        return 0 if self.rule_of_thumb(self.initial_state()) else 1

    def text(self, state: Position) -> str:
        return f"{state[PILE]} coin{'' if state[PILE] == 1 else 's'}"

    def grid(self, state: Position) -> Grid:
        # A click on a coin takes it and all those after it.
        takes = {state[PILE] - 1 - action: action for action in self.legal_actions(state)}
        size = self.settings.pile
        cells = [Cell(NEUTRAL if coin < state[PILE] else None, takes.get(coin)) for coin in range(size)]
        width = 7 if size <= 28 else 10 if size <= 60 else 20
        return Grid([cells[start : start + width] for start in range(0, size, width)], "coins")
