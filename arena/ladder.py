"""The bots' ratings, from a shipped tournament and the user's own games, and a person's place among them.

`make ladder` plays the shipped tournament again.
"""

import argparse
import sqlite3
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from plyground.agents import AGENTS, Turn
from plyground.agents.solving import Solver
from plyground.arena.fingerprints import pool_of
from plyground.arena.levels import EXPERT, LEVELS, YOU, Seat, levels_of, opponents, seat_for
from plyground.arena.playing import Sitting, seated, winning_seat
from plyground.arena.pools import rate_pool
from plyground.arena.ratings import Ratings, Standing
from plyground.arena.records import person
from plyground.arena.schedule import Plan
from plyground.arena.store import Selection, Store
from plyground.arena.tournament import run_tournament
from plyground.games import GAMES, Game, Spec, load_game

SHIPPED = Path(__file__).with_name("ladder.db")
EVERY_LEVEL = ("mcts", "alphazero")
"""The shipped tournament has these at every level without a clock, and the other agents as they come."""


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


def entrants(game: Game) -> list[Seat]:
    """Who plays in the shipped tournament."""
    agents = [name for name, lack in opponents(game).items() if AGENTS.is_built_in(name) and not lack]
    if Solver(game).scores(game.initial_state(), Turn(game), nodes=500_000) is None:
        agents.remove("perfect")
    return [seat_for(name, level) for name in agents for level in (LEVELS if name in EVERY_LEVEL else [EXPERT])]


def remake(games: Sequence[str], per_pairing: int, out: Path = SHIPPED) -> None:
    """Play a round robin at each game, and write them all to one compact file."""
    with TemporaryDirectory() as folder:
        draft = Path(folder, "ladder.db")
        for name in games:
            specs = [_labelled(seat) for seat in entrants(load_game(name))]
            outcome = run_tournament(name, specs, Plan(games=per_pairing, name=name), db=draft)
            print(f"{name}: {outcome.done} games in {outcome.seconds:.0f} s")
        out.unlink(missing_ok=True)
        with closing(sqlite3.connect(draft)) as db:
            db.execute("VACUUM INTO ?", [str(out)])


def _labelled(seat: Seat) -> str:
    spec = Spec.parse(str(seat.spec))
    return str(Spec(spec.name, {**spec.options, "label": seat.name}))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Play the shipped ladder's tournament again.")
    parser.add_argument("--games", type=int, default=6, help="games for each pairing")
    built_in = [name for name in GAMES.names() if GAMES.is_built_in(name) and name != "openspiel"]
    remake(built_in, parser.parse_args().games)
