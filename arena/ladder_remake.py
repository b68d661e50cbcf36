"""`make ladder`: play the shipped tournament again."""

import argparse
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from plyground.agents import AGENTS, Turn
from plyground.agents.solving import Solver
from plyground.arena.catalogue import opponents
from plyground.arena.ladder import SHIPPED
from plyground.arena.levels import EXPERT, LEVELS, Seat, seat_for
from plyground.arena.schedule import Plan
from plyground.arena.tournament import run_tournament
from plyground.games import GAMES, Game, Spec, load_game

EVERY_LEVEL = ("mcts", "alphazero")
"""The shipped tournament has these at every level without a clock, and the other agents as they come."""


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
