"""What an agent must provide, and the abilities that it may add.

An agent is any class with `choose`; it inherits from nothing. Its constructor takes `()`, `(game)` or, with
a nested pydantic `Settings` class, `(game, settings)`, and is the place for slow work: no clock runs then.
Every value is from the side of the player to move: 1 is a win, -1 a loss.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral
from random import Random
from threading import Event
from typing import NamedTuple, Protocol, runtime_checkable

from plyground.games import Game, State


class Candidate(NamedTuple):
    """What a search knows of one move."""

    action: int
    prior: float | None = None
    visits: int = 0
    value: float | None = None
    exact: bool = False


class Decision(NamedTuple):
    """A move, with as much of its reasoning as the agent can give."""

    action: int
    value: float | None = None
    policy: Mapping[int, float] | None = None
    """A probability for each legal action."""
    simulations: int = 0
    """Those really run for this move; for alpha-beta, the positions visited."""
    candidates: Sequence[Candidate] = ()
    line: Sequence[int] = ()
    """The play that the agent expects, starting with `action`."""
    exact: bool = False
    """Whether `value` is proven."""


class Clock(NamedTuple):
    """The mover's clock, in seconds."""

    remaining: float
    increment: float = 0.0

    def share(self) -> float:
        """A prudent budget for one move."""
        return min(self.remaining / 15 + 0.8 * self.increment, self.remaining / 2)


@dataclass(slots=True)
class Turn:
    """The circumstances of a move. A simple agent needs only `game` and `rng`."""

    game: Game
    moves: Sequence[int] = ()
    """The actions so far, from the start."""
    rng: Random = field(default_factory=Random)
    """The source of all the agent's randomness, so that a seed repeats a game."""
    seconds: float | None = None
    """The budget for this move. Under a clock, a share of what is left."""
    clock: Clock | None = None
    stop: Event = field(default_factory=Event)
    """Once set, a search answers with the best that it has."""
    report: Callable[[Decision], None] | None = None
    """Called now and then during a search, with its opinion so far."""
    cores: int = 1
    """How many the search may use. More only where nothing else needs them, as when a person waits."""


@runtime_checkable
class Agent(Protocol):
    def choose(self, state: State, turn: Turn) -> int | Decision:
        """A legal action in an unfinished position."""


def decide(agent: Agent, state: State, turn: Turn) -> Decision:
    """An agent's answer as a `Decision`, in whichever form it gave it."""
    answer = agent.choose(state, turn)
    return answer if isinstance(answer, Decision) else Decision(answer)


def is_legal(action: object, legal: Sequence[int]) -> bool:
    """True and 1.0 equal 1, but are no actions."""
    return isinstance(action, Integral) and not isinstance(action, bool) and int(action) in legal


def start_game(agent: object) -> None:
    """Have an agent forget all that earlier games left behind, if it has a `new_game`."""
    if new_game := getattr(agent, "new_game", None):
        new_game()


def close(agent: object) -> None:
    """Have an agent release its files and processes, if it has a `close`."""
    if release := getattr(agent, "close", None):
        release()


@runtime_checkable
class ChoosesMany(Protocol):
    def choose_many(self, states: Sequence[State], turn: Turn) -> Sequence[Decision]:
        """Decide unrelated positions together, each from scratch. The turn's moves and time do not apply."""


@runtime_checkable
class MayRefuse(Protocol):
    def check_start(self, state: State, turn: Turn) -> None:
        """Raise `UserError`, with the reason, if the agent cannot play a game on from this position."""


@runtime_checkable
class Versioned(Protocol):
    version: int | str
    """Changes whenever the agent's play does: a counter, or the hash of its weights."""
