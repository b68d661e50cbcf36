"""Positions with the exact worth of each move: read from files, or labelled by our own solver."""

import re
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

from plyground.agents import Turn
from plyground.agents.solving import Solver
from plyground.games import Game, State, UserError, move_name, replay

MOST_BYTES = 64 * 2**20
MOST_LISTED = 6000
"""A game with more unfinished positions than this is sampled, not listed."""
LONGEST_WALK = 300


class Labelled(NamedTuple):
    state: State
    moves: tuple[int, ...]
    scores: dict[int, float]
    """For each legal action, for the mover: positive wins, 0 draws, negative loses."""

    def good_actions(self) -> list[int]:
        """Those that are no mistake: no other move has a better sign."""
        signs = {action: (score > 0) - (score < 0) for action, score in self.scores.items()}
        return [action for action, sign in signs.items() if sign == max(signs.values())]

    def allows_mistake(self) -> bool:
        return len(self.good_actions()) < len(self.scores)


def every_position(game: Game) -> list[Labelled] | None:
    """All unfinished positions, solved; or None if there are too many, or the solver fails."""
    paths: dict[State, tuple[int, ...]] = {game.initial_state(): ()}
    unfinished = list(paths)
    for state in unfinished:
        for action in game.legal_actions(state):
            after = game.next_state(state, action)
            if after not in paths and game.returns(after) is None:
                paths[after] = (*paths[state], action)
                unfinished.append(after)
        if len(unfinished) > MOST_LISTED:
            return None
    solver, labelled = Solver(game), []
    for state in reversed(unfinished):  # late positions first: they fill the table for the earlier ones
        scores = solver.scores(state, Turn(game, paths[state], Random(0)), nodes=200_000)
        if scores is None:
            return None
        labelled.append(Labelled(state, paths[state], dict(scores)))
    return labelled


def sample_positions(game: Game, count: int, rng: Random, nodes: int) -> list[Labelled]:
    """Up to `count` positions of random games that allow a mistake, and that the solver settles within `nodes`."""
    solver, found, effort = Solver(game), dict[State, Labelled](), 0
    while len(found) < count and effort < 2 * count:
        walk = list(_careful_walk(game, rng))
        # The walks cost too, most of all in plain Python, where `nodes` is small.
        effort += 1 + sum(len(game.legal_actions(state)) for state, _ in walk) // nodes
        for state, moves in rng.sample(walk[-24:], min(3, len(walk))):
            scores = solver.scores(state, Turn(game, moves, rng), nodes)
            if scores and (labelled := Labelled(state, moves, dict(scores))).allows_mistake():
                found[state] = labelled
    return list(found.values())[:count]


def _careful_walk(game: Game, rng: Random) -> Iterator[tuple[State, tuple[int, ...]]]:
    """A random game that shuns positions one move from the end, since those pose no question."""

    def is_quiet(state: State) -> bool:
        if game.returns(state) is not None:
            return False
        return all(game.returns(game.next_state(state, reply)) is None for reply in game.legal_actions(state))

    state, moves = game.initial_state(), tuple[int, ...]()
    while len(moves) < LONGEST_WALK:
        yield state, moves
        actions = rng.sample(legal := game.legal_actions(state), len(legal))
        action = next((action for action in actions if is_quiet(game.next_state(state, action))), None)
        if action is None:
            return
        state, moves = game.next_state(state, action), (*moves, action)


def read_positions(game: Game, path: Path) -> list[Labelled]:
    """A line is the moves so far, then a score for each action in order, with `-` where it is illegal."""
    try:
        if path.stat().st_size > MOST_BYTES:
            raise UserError(f"{path} is larger than the limit of {MOST_BYTES // 2**20} MB.")
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except (OSError, UnicodeError) as error:
        raise UserError(f"Cannot read {path} as UTF-8 text: {error}") from error
    positions: list[Labelled] = []
    for number, line in enumerate(lines, 1):
        fields = re.findall(r'[^\s,;|"]+', line.partition("#")[0].replace("−", "-"))
        scores = sum(bool(_SCORE.fullmatch(field)) for field in fields)
        if not fields or (not positions and (scores < game.action_count / 2 or _is_header(game, fields))):
            continue  # a title or a header may stand above the positions
        try:
            positions.append(_parse(game, fields))
        except UserError as error:
            raise UserError(f"{path}, line {number}: {error}") from None
    if not positions:
        raise UserError(f"{path} holds no positions: a line is the moves, then {game.action_count} scores.")
    return positions


_SCORE = re.compile(r"-|[+-]?\d+(\.\d+)?")


def _is_header(game: Game, fields: list[str]) -> bool:
    """A heading, then the names of the moves."""
    start = game.initial_state()
    return (
        fields[1:] == [move_name(game, start, action) for action in game.legal_actions(start)] and fields[0].isalpha()
    )


def _parse(game: Game, fields: list[str]) -> Labelled:
    moves, texts = fields[: -game.action_count], fields[-game.action_count :]
    if len(texts) < game.action_count or not all(map(_SCORE.fullmatch, texts)):
        raise UserError(f"expected the moves, then {game.action_count} scores, each a number or '-'.")
    start = game.initial_state()
    if all(len(move_name(game, start, action)) == 1 for action in game.legal_actions(start)):
        moves = list("".join(moves))  # moves of one character may be run together
    state, actions = replay(game, moves)
    scores = {action: float(text) for action, text in enumerate(texts) if text != "-"}
    if game.returns(state) is not None:
        raise UserError("the game is over after those moves.")
    if set(scores) != set(game.legal_actions(state)):
        raise UserError(f"the {game.action_count} scores must have '-' for just the moves that are illegal there.")
    return Labelled(state, tuple(actions), scores)
