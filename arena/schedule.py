"""A tournament's plan: who meets whom, how often, and from which openings."""

import hashlib
from dataclasses import asdict, dataclass
from itertools import combinations
from pathlib import Path
from typing import Any

from plyground.arena.clocks import DEFAULT_LIMITS, NO_CLOCK, Limits, TimeControl
from plyground.arena.openings import Opening, random_openings, read_openings, usual_plies
from plyground.arena.ratings import Anchor
from plyground.arena.sprt import Sprt
from plyground.games import Game, UserError

MAX_GAMES = 10_000_000


@dataclass(frozen=True)
class Plan:
    games: int | None = None
    """For each pairing; an odd number rounds up. By default 20, or at most 20,000 under SPRT."""
    seed: int = 0
    opening_plies: int | None = None
    """Random moves before each pair. By default four, and fewer in a short game."""
    openings: Path | None = None
    """A file of openings, instead of random ones."""
    control: TimeControl = NO_CLOCK
    limits: Limits = DEFAULT_LIMITS
    gauntlet: bool = False
    """The first agent meets all the others, and they do not meet each other."""
    sprt: Sprt | None = None
    name: str | None = None
    """A named tournament continues where it stopped."""
    replace_changed: bool = False
    """Play the games of an agent that has changed anew, instead of refusing to continue."""
    anchor: Anchor | None = None

    def __post_init__(self) -> None:
        if self.games is not None and not 1 <= self.games <= MAX_GAMES:
            raise UserError(f"The games for each pairing must number from 1 to {MAX_GAMES:,}.")
        if self.opening_plies is not None and self.openings is not None:
            raise UserError("Give a number of opening plies or a file of openings, not both.")
        if not 0 <= (self.opening_plies or 0) < self.limits.max_plies:
            raise UserError(f"The opening plies must number from 0 to {self.limits.max_plies - 1:,}.")
        if self.name is not None and not (self.name.strip() and self.name.isprintable()):
            raise UserError("A tournament's name must be some printable text.")

    @property
    def rounds(self) -> int:
        return ((self.games or (20_000 if self.sprt else 20)) + 1) // 2

    def pairings(self, entrants: int) -> list[tuple[int, int]]:
        if self.sprt and entrants != 2:
            raise UserError(f"SPRT is a match between two agents, and there are {entrants}.")
        found = [pairing for pairing in combinations(range(entrants), 2) if not (self.gauntlet and pairing[0])]
        if (total := 2 * self.rounds * len(found)) > MAX_GAMES:
            raise UserError(f"A tournament may have {MAX_GAMES:,} games; this one would have {total:,}.")
        return found

    def book(self, game: Game) -> tuple[list[Opening], dict[str, Any]]:
        """The openings, which the rounds use in turn; and the settings that must not change on resuming."""
        plies = source = None
        if self.openings:
            openings = read_openings(game, Path(self.openings))
            source = hashlib.sha256(repr(openings).encode()).hexdigest()[:12]
        else:
            plies = usual_plies(game) if self.opening_plies is None else self.opening_plies
            openings = random_openings(game, self.rounds, plies, self.seed)
        sprt = self.sprt and ",".join(f"{number:g}" for number in asdict(self.sprt).values())
        settings = {"seed": self.seed, "opening_plies": plies, "openings": source, "sprt": sprt}
        return openings, settings | asdict(self.limits)
