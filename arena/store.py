"""The result store: one SQLite file, which several runs may read and write at once."""

import json
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, Self

from plyground.arena.records import FORFEITS, Absence, GameRecord, Played, Player, Pool
from plyground.arena.schema import connect
from plyground.games import UserError, game_key, load_game
from plyground.games.errors import suggest
from plyground.games.home import home


class Event(NamedTuple):
    """A stored tournament."""

    id: int
    name: str
    pool: Pool
    settings: Mapping[str, Any]
    started_at: float


class Selection(NamedTuple):
    """Which stored games are meant. An empty selection is all of them."""

    game: str | None = None
    """A game's key, as in `Pool.game`."""
    pool: Pool | None = None
    tournament: str | None = None
    player: str | None = None
    """A name."""
    forfeits_only: bool = False
    rated_only: bool = False
    id: int | None = None


EVERYTHING = Selection()
_PLAYED = (
    "score, moves, ending, opening_plies, first_seconds, second_seconds, first_turns, second_turns, detail, output"
)


class Store:
    """Use it in a `with` block, and from the thread that opened it: opening another is cheap."""

    def __init__(self, path: Path | str | None = None, *, create: bool = True, frozen: bool = False) -> None:
        """`frozen` is for a file that nothing ever writes, such as one that ships with a package."""
        self.path = Path(path or home() / "results.db").expanduser()
        if (frozen or not create) and path and not self.path.exists():
            raise UserError(f"There is no results file {self.path}.")
        with self._explained():
            self._db = connect(self.path, frozen)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Every read in the block sees the same moment, whatever other runs store meanwhile."""
        self._query("SAVEPOINT reading")
        try:
            yield
        finally:
            self._query("RELEASE reading")

    def add(self, pool: Pool, game_spec: str, seats: Sequence[Player], played: Played, *, rated: bool = True) -> int:
        """Store one game outside any tournament, such as a person's, and return its id."""
        with self._writing():
            first, second = map(self._player_id, seats)
            self._insert(self._pool_id(pool, game_spec), None, rated, [(first, second, None, played)])
            return int(self._query("SELECT last_insert_rowid()")[0][0])

    def add_round_games(self, event: Event, games: Sequence[tuple[Player, Player, int, Played]]) -> None:
        """Store a tournament's games in one commit. One that another run has stored already is left out."""
        with self._writing():
            ids = {player: self._player_id(player) for player in {seat for game in games for seat in game[:2]}}
            pool = self._query("SELECT pool FROM tournaments WHERE id = ?", event.id)[0][0]
            rows = ((ids[first], ids[second], number, played) for first, second, number, played in games)
            self._insert(pool, event.id, True, rows)

    def open_event(self, name: str | None, pool: Pool, game_spec: str, settings: Mapping[str, Any]) -> Event:
        """The tournament of that name as it was first stored, or a new one. Without a name, it gets one."""
        with self._writing():
            taken = {event.name for event in self.events()}
            if name not in taken:
                numbered = (f"run-{number}" for number in range(len(taken) + 1, 2 * len(taken) + 2))
                name = name or next(free for free in numbered if free not in taken)
                values = (name, self._pool_id(pool, game_spec), json.dumps(settings), time.time())
                self._query("INSERT INTO tournaments (name, pool, settings, started_at) VALUES (?,?,?,?)", *values)
        return self.event(str(name))

    def enter(self, event: Event, players: Iterable[Player], *, replace: bool = False) -> list[str]:
        """Enter players. If a name stands for another identity, return those names, and enter none.

        With `replace`, the old bearer's games leave the tournament instead; they stay in the pool.
        """
        with self._writing():
            entered = dict(self._query("SELECT name, player FROM entries WHERE tournament = ?", event.id))
            ids = {player.name: self._player_id(player) for player in players}
            changed = [name for name in ids if entered.get(name, ids[name]) != ids[name]]
            if changed and not replace:
                return changed
            for name, player in ids.items():
                self._query("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", event.id, name, player)
                self._query("DELETE FROM absences WHERE (tournament, name) = (?, ?)", event.id, name)
        return []

    def add_absence(self, event: Event, absence: Absence) -> None:
        self._query("INSERT OR REPLACE INTO absences VALUES (?, ?, ?, ?)", event.id, *absence)

    def absences(self, event: Event) -> list[Absence]:
        rows = self._query("SELECT name, detail, output FROM absences WHERE tournament = ?", event.id)
        return [Absence(*row) for row in rows]

    def entrants(self, event: Event) -> list[Player]:
        sql = "SELECT p.name, identity FROM entries JOIN players p ON p.id = player WHERE tournament = ?"
        return [Player(*row) for row in self._query(sql, event.id)]

    def events(self) -> list[Event]:
        """The tournaments, newest first."""
        with self.snapshot():
            pools = self._pools()
            rows = self._query("SELECT id, name, pool, settings, started_at FROM tournaments ORDER BY id DESC")
        return [Event(id, name, pools[pool][0], json.loads(text), at) for id, name, pool, text, at in rows]

    def event(self, name: str) -> Event:
        events = {event.name: event for event in self.events()}
        if name not in events:
            raise UserError(f"There is no tournament named {name!r}. {suggest(name, events)}")
        return events[name]

    def pools(self) -> list[Pool]:
        """The pools that hold rated games, the one last played in first."""
        latest = "SELECT id FROM games WHERE pool = ? AND rated ORDER BY id DESC LIMIT 1"
        with self.snapshot():
            found = [(self._query(latest, id), pool) for id, (pool, _) in self._pools().items()]
        return [pool for last, pool in sorted(found, reverse=True) if last]

    def key_of(self, game: str) -> str:
        """What a game's results are filed under. The key itself will do, even once the game is uninstalled."""
        return game if any(pool.game == game for pool in self.pools()) else game_key(load_game(game))

    def players(self) -> dict[int, Player]:
        """By number, oldest first."""
        return {id: Player(*rest) for id, *rest in self._query("SELECT id, name, identity FROM players ORDER BY id")}

    def count(self, selection: Selection = EVERYTHING) -> int:
        return int(next(self.select("count(*)", selection))[0])

    def games(
        self, selection: Selection = EVERYTHING, *, limit: int = -1, offset: int = 0, oldest_first: bool = False
    ) -> Iterator[GameRecord]:
        """A page of games, newest first. They are read as they are used."""
        columns = f"id, pool, tournament, first, second, rated, played_at, round, {_PLAYED}"
        order = f"ORDER BY id {'' if oldest_first else 'DESC'} LIMIT {limit:d} OFFSET {offset:d}"
        with self.snapshot():
            rows = self.select(columns, selection, order)
            pools, players, events = self._pools(), self.players(), {event.id: event for event in self.events()}
        for id, pool, tournament, first, second, rated, at, number, *row in rows:
            played = Played(row[0], row[1], row[2], row[3], (row[4], row[5]), (row[6], row[7]), row[8], row[9])
            event = events.get(tournament)
            name, seed = (event.name, event.settings["seed"]) if event else (None, None)
            seats = players[first], players[second]
            yield GameRecord(id, *pools[pool], *seats, played, bool(rated), at, name, number, seed)

    def game(self, id: int) -> GameRecord:
        for record in self.games(Selection(id=id if abs(id) < 2**63 else 0)):
            return record
        raise UserError(f"There is no game {id} in {self.path}, which holds {self.count():,}.")

    def select(self, columns: str, selection: Selection, order: str = "") -> Iterator[Any]:
        """Raw columns of the selected games. What is read before the rows run out sees the same moment."""
        clauses, values = ["1"], list[Any]()

        def where(clause: str, *given: Any) -> None:
            clauses.append(clause)
            values.extend(given)

        if selection.game is not None:
            where("pool IN (SELECT id FROM pools WHERE game = ?)", selection.game)
        if selection.pool is not None:
            where("pool = (SELECT id FROM pools WHERE (game, rules, time_control) = (?, ?, ?))", *selection.pool)
        if selection.tournament is not None:
            event = self.event(selection.tournament).id
            entered = "(SELECT player FROM entries WHERE tournament = ?)"
            where(f"tournament = ? AND +first IN {entered} AND +second IN {entered}", event, event, event)
        if selection.player is not None:
            named = "(SELECT id FROM players WHERE name = ?)"
            where(f"(+first IN {named} OR +second IN {named})", selection.player, selection.player)
        if selection.forfeits_only:
            where(f"ending IN {FORFEITS}")
        if selection.rated_only:
            where("rated")
        if selection.id is not None:
            where("id = ?", selection.id)
        with self._explained():
            return self._read(
                self._db.execute(f"SELECT {columns} FROM games WHERE {' AND '.join(clauses)} {order}", values)
            )

    def _read(self, rows: sqlite3.Cursor) -> Iterator[Any]:
        with self._explained():
            while batch := rows.fetchmany(1000):
                yield from batch

    def _insert(
        self, pool: int, event: int | None, rated: bool, games: Iterable[tuple[int, int, int | None, Played]]
    ) -> None:
        now = time.time()
        self._db.executemany(
            f"INSERT INTO games (pool, tournament, rated, played_at, first, second, round, {_PLAYED}) "
            f"VALUES ({pool:d}, {event or 'NULL'}, {rated:d}, {now!r}{', ?' * 13}) ON CONFLICT DO NOTHING",
            (
                (first, second, number, score, moves, ending, plies, *seconds, *turns, detail, output)
                for first, second, number, (score, moves, ending, plies, seconds, turns, detail, output) in games
            ),
        )

    def _player_id(self, player: Player) -> int:
        self._query("INSERT OR IGNORE INTO players (name, identity) VALUES (?, ?)", *player)
        return int(self._query("SELECT id FROM players WHERE (name, identity) = (?, ?)", *player)[0][0])

    def _pool_id(self, pool: Pool, game_spec: str) -> int:
        sql = "INSERT INTO pools (game, rules, time_control, spec) VALUES (?, ?, ?, ?)"
        sql += " ON CONFLICT (game, rules, time_control) DO UPDATE SET spec = excluded.spec RETURNING id"
        return int(self._query(sql, *pool, game_spec)[0][0])

    def _pools(self) -> dict[int, tuple[Pool, str]]:
        rows = self._query("SELECT id, spec, game, rules, time_control FROM pools")
        return {id: (Pool(*pool), spec) for id, spec, *pool in rows}

    def _query(self, sql: str, *values: Any) -> list[Any]:
        with self._explained():
            return self._db.execute(sql, values).fetchall()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        with self._explained(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.ProgrammingError, sqlite3.IntegrityError):
            raise  # our mistake, and not the user's
        except (sqlite3.DatabaseError, OSError) as error:
            raise UserError(f"Cannot use the results file {self.path}: {error}.") from error
