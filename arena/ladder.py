"""The bots' ratings, from a shipped tournament and the user's own games, and a person's place among them."""

from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from plyground.arena.catalogue import opponents
from plyground.arena.fingerprints import pool_of
from plyground.arena.levels import LEVELS, YOU, Seat, levels_of, seat_for
from plyground.arena.playing import Sitting, seated, winning_seat
from plyground.arena.pools import rate_pool
from plyground.arena.ratings import Ratings, Standing
from plyground.arena.records import person
from plyground.arena.store import Selection, Store
from plyground.games import Game

SHIPPED = Path(__file__).with_name("ladder.db")


class Ladder(NamedTuple):
    ratings: Ratings
    seats: dict[str, Seat]
    """Those on the ladder who can be challenged, by name."""

    @property
    def you(self) -> Standing | None:
        return next((row for row in self.ratings.standings if row.identity == person().identity), None)

    @property
    def suggestion(self) -> Seat | None:
        """The opponent nearest the person's strength; before any rated game, one from the lower half."""
        rows = [row for row in self.ratings.standings if row.name in self.seats]
        if (you := self.you) and (linked := [row for row in rows if row.group == you.group]):
            return self.seats[min(linked, key=lambda row: abs(row.elo - you.elo)).name]
        return self.seats[rows[2 * len(rows) // 3].name] if rows else None


def ladder(game: Game) -> Ladder:
    """Everyone's rating at a game, from games without a clock."""
    with ExitStack() as stack:
        stores = [stack.enter_context(Store())]
        if SHIPPED.exists():
            stores.append(stack.enter_context(Store(SHIPPED, frozen=True)))
        ratings = rate_pool(pool_of(game), *stores)
    playable = [agent for agent, lack in opponents(game).items() if not lack]
    seats = [seat_for(agent, level) for agent in playable for level in levels_of(agent) if level in LEVELS]
    rated = {row.name for row in ratings.standings}
    return Ladder(ratings, {seat.name: seat for seat in seats if seat.name in rated})


def rated_sitting(game: Game, opponent: Seat) -> Sitting:
    """A rated game, with the person in the seat that they did not have in their last one."""
    selection = Selection(pool=pool_of(game), player=YOU.name, rated_only=True)
    with Store() as store:
        last = next(store.games(selection, limit=1), None)
    seat = int(last.first == person()) if last else winning_seat(game) or 0
    return Sitting(game, seated(YOU, opponent, seat), rated=True)
