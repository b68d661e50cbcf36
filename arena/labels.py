"""Positions with the exact worth of each move, labelled by our own solver."""

from collections.abc import Callable, Iterator
from random import Random
from typing import NamedTuple

import numpy as np

from plyground.agents import Turn
from plyground.agents.scores import WIN, result_for
from plyground.agents.solving import Solver
from plyground.games import Game, State

MOST_LISTED = 6000
"""A game with more unfinished positions than this is sampled, not listed."""
LONGEST_WALK = 300
_END = -1
"""Where a move that ends the game leads: to the last of the values, which is always a win's."""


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
    """All unfinished positions, solved, the latest first; or None if there are too many."""
    listed = [Labelled(game.initial_state(), (), {})]
    numbers, links = {listed[0].state: 0}, []
    for number, (state, moves, _) in enumerate(listed):
        mover = game.current_player(state)
        for action in game.legal_actions(state):
            after = game.next_state(state, action)
            if (returns := game.returns(after)) is not None:
                links.append((number, action, _END, result_for(mover, returns)))
                continue
            if numbers.setdefault(after, len(listed)) == len(listed):
                listed.append(Labelled(after, (*moves, action), {}))
            links.append((number, action, numbers[after], 1 if game.current_player(after) == mover else -1))
        if len(listed) > MOST_LISTED:
            return None
    for (number, action, *_), score in zip(links, _solve_backwards(links, len(listed)), strict=True):
        listed[number].scores[action] = score
    return listed[::-1]


def _solve_backwards(links: list[tuple[int, int, int, int]], count: int) -> list[int]:
    """Each move's exact score. A link is a position, an action, where that leads, and the sign of its value there.

    Each sweep carries the results one ply further back. Play that never ends stays a draw, as the referee rates it.
    With all positions at hand, this is a hundred times faster than a search from each.
    """
    sources, _, targets, signs = np.array(links, np.int64).reshape(-1, 4).T
    values = np.append(np.zeros(count, np.int64), WIN)
    while True:
        scores = signs * values[targets]
        scores -= np.sign(scores)  # one ply earlier
        best = np.append(np.full(count, -WIN), WIN)
        np.maximum.at(best, sources, scores)
        if np.array_equal(best, values):
            return scores.tolist()  # type: ignore[no-any-return]
        values = best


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
