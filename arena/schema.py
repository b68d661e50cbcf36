"""The tables of the result store, and opening its file."""

import sqlite3
import time
from pathlib import Path

from plyground.games import UserError

VERSION = 1
APPLICATION_ID = int.from_bytes(b"plyg")
PATIENCE = 60.0
"""Seconds to wait while another run writes."""

TABLES = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS pools (
    id INTEGER PRIMARY KEY, game TEXT NOT NULL, rules TEXT NOT NULL, time_control TEXT NOT NULL,
    spec TEXT NOT NULL, UNIQUE (game, rules, time_control)
);
CREATE TABLE IF NOT EXISTS players (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL, identity TEXT NOT NULL, UNIQUE (name, identity)
);
CREATE TABLE IF NOT EXISTS tournaments (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, pool INTEGER NOT NULL REFERENCES pools,
    settings TEXT NOT NULL, started_at REAL NOT NULL
);
CREATE TABLE IF NOT EXISTS entries (
    tournament INTEGER NOT NULL REFERENCES tournaments, name TEXT NOT NULL,
    player INTEGER NOT NULL REFERENCES players, PRIMARY KEY (tournament, name)
);
CREATE TABLE IF NOT EXISTS absences (
    tournament INTEGER NOT NULL REFERENCES tournaments, name TEXT NOT NULL,
    detail TEXT NOT NULL, output TEXT NOT NULL, PRIMARY KEY (tournament, name)
);
CREATE TABLE IF NOT EXISTS games (
    id INTEGER PRIMARY KEY, pool INTEGER NOT NULL REFERENCES pools, tournament INTEGER REFERENCES tournaments,
    round INTEGER, first INTEGER NOT NULL REFERENCES players, second INTEGER NOT NULL REFERENCES players,
    score REAL NOT NULL, ending TEXT NOT NULL, rated INTEGER NOT NULL, played_at REAL NOT NULL,
    opening_plies INTEGER NOT NULL, first_seconds REAL NOT NULL, second_seconds REAL NOT NULL,
    first_turns INTEGER NOT NULL, second_turns INTEGER NOT NULL,
    moves TEXT NOT NULL, detail TEXT NOT NULL, output TEXT NOT NULL,
    UNIQUE (tournament, first, second, round)
);
CREATE INDEX IF NOT EXISTS games_by_pool ON games (pool);
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {VERSION};
COMMIT;
"""


def connect(path: Path, frozen: bool) -> sqlite3.Connection:
    """Open a store, or make one. Anything else at that path is refused and left as it is."""
    if not frozen:
        path.parent.mkdir(parents=True, exist_ok=True)
    address = path.absolute().as_uri() + ("?immutable=1" if frozen else "")
    db = sqlite3.connect(address, uri=True, timeout=PATIENCE, isolation_level=None)
    try:
        application, version, tables = db.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if tables and application != APPLICATION_ID:
            raise UserError(f"{path} is another program's database. Choose another file.")
        if version > VERSION:
            raise UserError(f"{path} has format {version}, and this plyground reads {VERSION}. Upgrade plyground.")
        if not tables:
            _use_write_ahead_log(db)
            db.executescript(TABLES)
        db.execute("PRAGMA synchronous = NORMAL")  # a power cut may cost the last commits, never the file
    except BaseException:
        db.close()
        raise
    return db


def _use_write_ahead_log(db: sqlite3.Connection) -> None:
    # SQLite does not wait for this lock by itself, and two runs may be making the file at once.
    deadline = time.monotonic() + PATIENCE
    while True:
        try:
            db.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
