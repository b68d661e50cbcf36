"""Ratings, export, import, listing and replay, beside reading the same bytes."""

import sqlite3
from collections import deque
from contextlib import closing

from benchmarks.gaps.timing import PYTHON, Gap, command, importing, timed
from plyground.arena.export import export_games
from plyground.arena.openings import random_openings
from plyground.arena.pgn import PgnResults
from plyground.arena.pools import rate_pool
from plyground.arena.ratings import rate
from plyground.arena.records import Played, Player, Pool
from plyground.arena.store import Store
from plyground.games import load_game, move_names

SIZES = (20_000, 200_000)
POOL = Pool("connect-four")


def fill(path, games, rng):
    """A tournament of 50 players."""
    game, players = load_game(POOL.game), [Player(f"p{number}", str(number)) for number in range(50)]
    lines = [" ".join(move_names(game, line)) for line in random_openings(game, 500, 20, rng.getrandbits(20))]
    rows = [
        (
            *rng.sample(players, 2),
            number,
            Played(rng.choice((0, 0.5, 1)), rng.choice(lines), "rules", 4, (1, 1), (8, 8)),
        )
        for number in range(games)
    ]
    with Store(path) as store:
        event = store.open_event("league", POOL, POOL.game, {"seed": 0})
        store.enter(event, players)
        store.add_round_games(event, rows)


def rows_alone(path):
    with closing(sqlite3.connect(path)) as db:
        return timed(lambda: deque(db.execute("SELECT * FROM games"), 0))


def lines_alone(path):
    with path.open() as file:
        return timed(lambda: deque(map(str.split, file), 0))


def gaps(folder, rng):
    light, numeric = importing("typer, pydantic, rich.table"), importing("typer, pydantic, rich.table, numpy")
    for games in SIZES:
        yield from _at_size(folder, games, rng, light, numeric)


def _at_size(folder, games, rng, light, numeric):
    fill(db := folder / f"{games}.db", games, rng)
    size, rows, pgn = f"{games:,} games", rows_alone(db), folder / "games.pgn"
    with Store(db) as store:
        yield Gap("ratings", PYTHON, size, timed(lambda: rate_pool(POOL, store)), rows, "rows")
        for out in map(pgn.with_suffix, (".pgn", ".csv", ".json")):
            seconds = timed(lambda: export_games(store.games(oldest_first=True), out))  # noqa: B023
            yield Gap(f"export {out.suffix}", PYTHON, size, seconds, rows, "rows")
    lines = lines_alone(pgn)
    yield Gap("ratings from PGN", PYTHON, size, timed(lambda: rate(PgnResults(pgn))), lines, "lines")
    yield command("ratings", size, ["ratings", "--db", db], numeric + rows, "imports, rows")
    yield command("ratings from PGN", size, ["ratings", "--pgn", pgn], numeric + lines, "imports, lines")
    yield command("export .pgn", size, ["export", pgn, "--db", db], light + rows, "imports, rows")
    yield command("games", size, ["games", "--db", db], light, "imports")
    yield command("games of a player", size, ["games", "--player", "p7", "--page", 20, "--db", db], light, "imports")
    yield command("replay", size, ["replay", games // 2, "--db", db], importing("typer, pydantic, numba"), "imports")
