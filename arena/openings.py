"""The moves that both games of a pair start from: seeded, balanced, or read from a file."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from random import Random
from statistics import median
from typing import TypeAlias

from plyground.agents import Turn, decide, load_agent
from plyground.agents.protocol import start_game
from plyground.arena.pgn import pgn_games, read_text_file
from plyground.games import Game, State, UserError, replay

Opening: TypeAlias = tuple[int, ...]

MAX_OPENINGS = 100_000
_TRIES = 300
"""After this many draws in a row with nothing new, the openings have run out."""


def position_after(game: Game, opening: Opening) -> State:
    state = game.initial_state()
    for action in opening:
        state = game.next_state(state, action)
    return state


def usual_plies(game: Game) -> int:
    """Four, or fewer where that would be more than a third of a game."""
    rng = Random(0)
    return int(median(len(_wander(game, 12, rng)[0]) for _ in range(21))) // 3


def random_openings(game: Game, count: int, plies: int, seed: int = 0) -> list[Opening]:
    """Different unfinished random lines; fewer if there are no more. A longer list starts the same."""
    openings = list(islice(_lines(game, plies, Random(seed)), min(count, MAX_OPENINGS)))
    if count and not openings:
        raise UserError(f"Random games do not last beyond {plies} plies here. Choose fewer opening plies.")
    return openings


def balanced_openings(
    game: Game, count: int, plies: int = 4, seed: int = 0, simulations: int = 20_000
) -> list[Opening]:
    """Openings into different positions that a long `mcts` search scores 35-65%; fewer if they run out."""
    judge = load_agent(f"mcts:simulations={simulations}", game)

    def balanced() -> Iterator[Opening]:
        seen = set()
        for opening in islice(_lines(game, plies, Random(seed)), 50 * count):
            if (state := position_after(game, opening)) not in seen:
                seen.add(state)
                start_game(judge)
                value = decide(judge, state, Turn(game, opening, Random(seed))).value
                if value is not None and abs(value) <= 0.3:  # values run from -1 to 1
                    yield opening

    return list(islice(balanced(), count))


def read_openings(game: Game, path: Path) -> list[Opening]:
    """A PGN file's games, or else one opening a line: moves between spaces or commas; `#` starts a remark."""
    if path.suffix.lower() == ".pgn":
        lines = [(f"game {number}", moves) for number, (_, moves, _) in enumerate(pgn_games(path), 1)]
    else:
        text = "".join(read_text_file(path)).splitlines()
        lines = [(f"line {number}", line.partition("#")[0].strip()) for number, line in enumerate(text, 1)]
    if len(lines) > MAX_OPENINGS:
        raise UserError(f"An openings file may hold {MAX_OPENINGS:,} lines; {path} has {len(lines):,}.")
    openings = []
    for place, moves in lines:
        try:
            state, actions = replay(game, moves)
            if game.returns(state) is not None:
                raise UserError("The game is over after those moves.")
        except UserError as error:
            raise UserError(f"{path}, {place}: {error}") from None
        if actions:
            openings.append(tuple(actions))
    if not openings:
        raise UserError(f"{path} holds no openings. Write one on each line, as moves between spaces.")
    return openings


def _lines(game: Game, plies: int, rng: Random) -> Iterator[Opening]:
    seen, misses = set(), 0
    while misses < _TRIES:
        opening, over = _wander(game, plies, rng)
        misses += 1
        if not over and opening not in seen:
            seen.add(opening)
            misses = 0
            yield opening


def _wander(game: Game, plies: int, rng: Random) -> tuple[Opening, bool]:
    """Random moves from the start, and whether they ended the game."""
    state, actions = game.initial_state(), list[int]()
    while len(actions) < plies and game.returns(state) is None:
        legal = game.legal_actions(state)
        actions.append(int(legal[int(rng.random() * len(legal))]))
        state = game.next_state(state, actions[-1])
    return tuple(actions), game.returns(state) is not None
