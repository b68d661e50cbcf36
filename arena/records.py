"""What is kept of a game: who played, the moves, the result and why it ended."""

import json
from collections.abc import Iterable
from typing import Literal, NamedTuple, TypeAlias

from plyground.games import UserError

Ending: TypeAlias = Literal["rules", "ply cap", "resigned", "crash", "time", "illegal", "memory", "start-up"]
FORFEITS: tuple[Ending, ...] = ("crash", "time", "illegal", "memory", "start-up")
KEPT_OUTPUT = 4000
"""How much of the end of an agent's output is stored with its forfeit."""
RESULT_TEXT = {1.0: "1-0", 0.5: "1/2-1/2", 0.0: "0-1"}


def printable(text: str, keep: str = "") -> str:
    """Users' text without the control characters that would act on a terminal."""
    return "".join(c if c.isprintable() or c in keep else " " if c.isspace() else "?" for c in text)


def distinct_names(names: Iterable[str]) -> list[str]:
    """The names, with a suffix on each that has come before: `mcts`, `mcts#2`."""
    names = list(names)
    given: dict[str, None] = {}
    for name in names:
        unique, number = name, 1
        while unique in given or (number > 1 and unique in names):
            number += 1
            unique = f"{name}#{number}"
        given[unique] = None
    return list(given)


class Forfeit(Exception):
    """An agent's fault, which costs it the game."""

    def __init__(self, ending: Ending, detail: str, output: str = "") -> None:
        super().__init__(ending, detail, output)
        self.ending = ending
        # A bot's text may hold halves of characters, which could be neither stored nor printed.
        self.detail, self.output = (text.encode(errors="replace").decode() for text in (detail, output))

    def __str__(self) -> str:
        return self.detail


class LoadFailure(Forfeit, UserError):
    """An agent that cannot start: a forfeit in a tournament, and the user's to fix elsewhere."""

    def __init__(self, ending: Ending, detail: str, output: str = "") -> None:
        super().__init__("start-up", detail, output)


class Player(NamedTuple):
    name: str
    """What people see."""
    identity: str
    """What a rating belongs to. It changes whenever the agent does."""


def person(name: str = "You") -> Player:
    return Player(name, json.dumps(["person", name]))


class Pool(NamedTuple):
    """The games that are rated together: one game, its settings and one time control."""

    game: str
    rules: str = ""
    """A hash of the rules' source, for a game that is not built in."""
    time_control: str = ""

    def __str__(self) -> str:
        rules = f" (rules {self.rules[:6]})" if self.rules else ""
        return f"{self.game}{rules}, {self.time_control or 'no clock'}"


class Played(NamedTuple):
    """One game as the referee saw it."""

    score: float
    """The first seat's: 1, 0.5 or 0."""
    moves: str
    """The moves' names, separated by spaces."""
    ending: Ending = "rules"
    opening_plies: int = 0
    """How many of the moves were given to the players."""
    seconds: tuple[float, float] = (0.0, 0.0)
    """Each seat's thinking time."""
    turns: tuple[int, int] = (0, 0)
    """How often each seat was asked to move."""
    detail: str = ""
    """What went wrong, after a forfeit."""
    output: str = ""
    """The end of what the forfeiting agent printed."""


class Absence(NamedTuple):
    """An agent that took no part in a tournament, because it failed to load."""

    name: str
    detail: str
    output: str = ""


class GameRecord(NamedTuple):
    """A stored game."""

    id: int
    pool: Pool
    game_spec: str
    """Loads the game, to replay the moves."""
    first: Player
    second: Player
    played: Played
    rated: bool
    played_at: float
    """Unix time."""
    tournament: str | None = None
    round: int | None = None
    """The two seat-swapped games on one opening share a round."""
    seed: int | None = None

    @property
    def forfeiter(self) -> Player | None:
        if self.played.ending not in FORFEITS:
            return None
        return self.second if self.played.score else self.first
