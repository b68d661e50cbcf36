"""Positions with the exact worth of each move, labelled by our own solver."""

from collections.abc import Callable, Iterator
from random import Random
from typing import NamedTuple

from plyground.agents import Turn
from plyground.agents.solving import Solver
from plyground.games import Game, State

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


def sample_positions(
    game: Game, count: int, rng: Random, nodes: int, report: Callable[[int, int], None]
) -> list[Labelled]:
    """Up to `count` positions of random games that allow a mistake, and that the solver settles within `nodes`."""
    solver, found, effort = Solver(game), dict[State, Labelled](), 0
    while len(found) < count and effort < 2 * count:
        report(len(found), count)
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
