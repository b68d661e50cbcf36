"""What a game must provide, and the abilities that it may add.

A game is any class with `action_count` and the five methods of `Game`; it inherits from nothing.
If it has a nested pydantic `Settings` class, its constructor takes one and keeps it as `self.settings`.
"""

from collections.abc import Sequence
from random import Random
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeAlias, runtime_checkable

from plyground.games.view import Grid

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

State: TypeAlias = Any
"""Any immutable, hashable value that its game understands. Equal states are the same position."""

MAX_PLIES = 2000
"""Where rollouts and self-play cut off a game that will not end."""


@runtime_checkable
class Game(Protocol):
    """The rules. Seats count from 0, and actions are integers below `action_count`."""

    action_count: int

    def initial_state(self) -> State:
        """The position before the first move."""

    def current_player(self, state: State) -> int:
        """The seat to move. It may be the seat that has just moved."""

    def legal_actions(self, state: State) -> Sequence[int]:
        """At least one action, while the game is unfinished."""

    def next_state(self, state: State, action: int) -> State:
        """The position after a legal action. `state` itself stays as it was."""

    def returns(self, state: State) -> Sequence[float] | None:
        """Each seat's result from -1 to 1 once the game is over, and None until then."""


def winner(returns: Sequence[float]) -> int | None:
    """The seat with the better return, or None for a draw."""
    first, second = returns
    return None if first == second else int(second > first)


@runtime_checkable
class Named(Protocol):
    """Moves that people can read and type. Without it, a move's name is its number."""

    def action_name(self, state: State, action: int) -> str:
        """A name without whitespace, unique among the legal actions of `state`."""


@runtime_checkable
class Observable(Protocol):
    """What the learners need."""

    def observation(self, state: State) -> "ArrayLike":
        """The position as the mover sees it: a vector, or planes of (channel, row, column)."""


class Symmetry(NamedTuple):
    """A relabelling under which the rules and the start stay the same."""

    cells: Sequence[int]
    """Cell `i` of each observation plane, counted row by row, moves to `cells[i]`."""
    actions: Sequence[int]
    """Action `a` becomes `actions[a]`."""


@runtime_checkable
class Symmetric(Protocol):
    """Lets one game of self-play teach several positions."""

    def symmetries(self) -> Sequence[Symmetry]:
        """Every symmetry but the identity."""


@runtime_checkable
class HasRuleOfThumb(Protocol):
    """What the `rule` agent plays."""

    def rule_of_thumb(self, state: State) -> Sequence[int]:
        """The legal actions that the rule likes; none if it has no opinion."""


@runtime_checkable
class HasHeuristic(Protocol):
    """What `minimax` uses at its horizon, and to try good moves first."""

    def heuristic(self, state: State) -> float:
        """A guess from -1 to 1 at an unfinished position's worth to the mover."""


@runtime_checkable
class HasRollout(Protocol):
    """For plain-Python rules that can play a game out faster than by `next_state`."""

    def rollout(self, state: State, rng: Random) -> Sequence[float]:
        """The returns after uniformly random moves to the end; zeros after `MAX_PLIES` of them."""


@runtime_checkable
class HasGrid(Protocol):
    """A board for the terminal UI."""

    def grid(self, state: State) -> Grid:
        """The position, cell by cell."""


@runtime_checkable
class HasText(Protocol):
    """How a game without a grid is shown. Without it, that is `str(state)`."""

    def text(self, state: State) -> str:
        """The position as plain text."""


@runtime_checkable
class Solved(Protocol):
    """A game whose result under best play is known."""

    def forced_winner(self) -> int | None:
        """The seat that wins by force, or None if best play draws."""
