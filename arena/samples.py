"""A large game's sample of solved positions. Solving it takes up to a minute or two, so it is kept once made."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from random import Random

from platformdirs import user_cache_path
from pydantic import TypeAdapter, ValidationError

from plyground.arena.fingerprints import pool_of, product_hash
from plyground.arena.labels import Labelled, sample_positions
from plyground.arena.openings import position_after
from plyground.games import Game
from plyground.games.files import write_whole

_STORED = TypeAdapter(list[tuple[tuple[int, ...], dict[int, float]]])
"""Each position's moves and scores."""


def solved_sample(
    game: Game, count: int, nodes: int, report: Callable[[int, int], None] = lambda found, count: None
) -> list[Labelled]:
    """Always the same positions, so that marks compare."""
    name = hashlib.sha256(repr((pool_of(game), product_hash(), count, nodes)).encode()).hexdigest()[:16]
    path = user_cache_path("plyground") / "samples" / f"{name}.json"
    with suppress(OSError, ValidationError):
        stored = _STORED.validate_json(path.read_bytes())
        return [Labelled(position_after(game, moves), moves, scores) for moves, scores in stored]
    positions = sample_positions(game, count, Random(0), nodes, report)
    with suppress(OSError):
        write_whole(path, _STORED.dump_json([(position.moves, position.scores) for position in positions]))
    return positions
