"""Stored games as PGN."""

import re
from datetime import datetime
from functools import lru_cache

from plyground.arena.records import FORFEITS, RESULT_TEXT, GameRecord, Pool

TERMINATIONS = {
    "rules": "normal",
    "resigned": "normal",
    "ply cap": "adjudication",
    "time": "time forfeit",
    "illegal": "rules infraction",
}
_LINE = re.compile(r"(\S.{0,78}|\S+)(?:\s+|$)")
"""Up to 79 characters, or one longer word. `textwrap` would take most of an export's time."""


def write_game(record: GameRecord) -> str:
    """The first seat is White. Moves are numbered in twos, even where a player moves twice running."""
    played, result = record.played, RESULT_TEXT[record.played.score]
    tags = (
        f"{_event_tags(record.tournament, record.played_at)}"
        f'[Round "{"-" if record.round is None else record.round + 1}"]\n'
        f'[White "{_escaped(record.first.name)}"]\n'
        f'[Black "{_escaped(record.second.name)}"]\n'
        f'[Result "{result}"]\n'
        f"{_pool_tags(record.pool, record.seed)}"
        f'[OpeningPlies "{played.opening_plies}"]\n'
        f'[Termination "{TERMINATIONS.get(played.ending, "abandoned")}"]\n'
    ) + ("" if record.rated else '[Rated "no"]\n')
    words = played.moves.split()
    words[::2] = [f"{number}. {move}" for number, move in enumerate(words[::2], 1)]
    if played.ending != "rules":
        reason = f"{played.ending}: {played.detail}" if played.ending in FORFEITS else played.ending
        words.append("{" + re.sub(r"[{}\[\]%\s]", " ", reason) + "}")
    return "\n".join([tags, *map(str.rstrip, _LINE.findall(" ".join([*words, result]))), "\n"])


# Games are stored many at a time, so these repeat.
@lru_cache
def _event_tags(tournament: str | None, played_at: float) -> str:
    date = datetime.fromtimestamp(played_at).strftime("%Y.%m.%d")
    return f'[Event "{_escaped(tournament or "?")}"]\n[Site "?"]\n[Date "{date}"]\n'


@lru_cache
def _pool_tags(pool: Pool, seed: int | None) -> str:
    tags = f'[Variant "{_escaped(pool.game)}"]\n[Pool "{_escaped(str(pool))}"]\n'
    return tags if seed is None else f'{tags}[Seed "{seed}"]\n'


@lru_cache(4096)
def _escaped(value: str) -> str:
    return " ".join(value.splitlines()).replace("\\", "\\\\").replace('"', '\\"')
