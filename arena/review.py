"""Hints, and the review of a game: exact where the solver reaches, and estimated by search elsewhere."""

from collections.abc import Iterator, Sequence
from random import Random
from threading import Event, Lock
from typing import NamedTuple

from plyground.agents import Candidate, Decision, Turn
from plyground.agents.mcts import Mcts
from plyground.agents.solving import Solver
from plyground.games import Game, State
from plyground.games.notation import positions_of

ESTIMATED_MISTAKE = 0.25
"""The loss of value, on the scale from -1 to 1, at which an unproven move is called a mistake."""
SOLVER_PATIENCE = 3
"""A review works back from the end, and gives the solver up after this many failures in a row."""


class Judgement(NamedTuple):
    """Of one move, and of the position in which it was played."""

    ply: int
    mover: int
    played: int
    opinion: Decision
    """The best move, and the position's value for the mover."""
    loss: float
    """How much value the move gave away."""
    exact: bool

    @property
    def mistake(self) -> bool:
        return self.loss > (0 if self.exact else ESTIMATED_MISTAKE)

    @property
    def chances(self) -> float:
        return first_seat_chances(self.opinion.value or 0.0, self.mover)


def first_seat_chances(value: float, mover: int) -> float:
    """The first seat's expected score, from 0 to 1, given the mover's value."""
    return min(1.0, max(0.0, (1 - value if mover else 1 + value) / 2))


class Analyst:
    """Judges positions of one game. Each of its two methods, solving and searching, gets `seconds`."""

    def __init__(self, game: Game, seconds: float = 0.4) -> None:
        self.game, self.seconds = game, seconds
        self._solver, self._search = Solver(game), Mcts(game)
        self._busy = Lock()

    def hint(self, state: State, moves: Sequence[int] = (), stop: Event | None = None) -> Decision:
        """The best move that can be found, with a value for every candidate."""
        turn = Turn(self.game, moves, Random(0), self.seconds, stop=stop or Event())
        return self._solved(state, turn) or self._estimated(state, turn)

    def review(self, moves: Sequence[int], stop: Event | None = None) -> Iterator[Judgement]:
        """A judgement of each move, from the last to the first."""
        stop, states, failures = stop or Event(), positions_of(self.game, moves), 0
        later: Judgement | None = None
        for ply in reversed(range(len(moves))):
            turn = Turn(self.game, moves[:ply], Random(0), self.seconds, stop=stop)
            solved = self._solved(states[ply], turn) if failures < SOLVER_PATIENCE else None
            failures = 0 if solved else failures + 1
            opinion = solved or self._estimated(states[ply], turn)
            if stop.is_set():
                return
            mover = self.game.current_player(states[ply])
            if not opinion.exact and later and later.opinion.exact:
                result = (later.opinion.value or 0.0) * (1 if later.mover == mover else -1)
                opinion = _with_hindsight(opinion, moves[ply], result)
            played = next(each for each in opinion.candidates if each.action == moves[ply])
            loss = 0.0 if played.value is None else max(0.0, (opinion.value or 0.0) - played.value)
            later = Judgement(ply, mover, moves[ply], opinion, loss, opinion.exact and played.exact)
            yield later

    def _solved(self, state: State, turn: Turn) -> Decision | None:
        with self._busy:
            scores = self._solver.scores(state, turn)
        if scores is None:
            return None
        ranked = sorted(scores, key=scores.__getitem__, reverse=True)
        candidates = [Candidate(action, value=sign(scores[action]), exact=True) for action in ranked]
        return Decision(ranked[0], candidates[0].value, candidates=candidates, line=ranked[:1], exact=True)

    def _estimated(self, state: State, turn: Turn) -> Decision:
        with self._busy:
            self._search.new_game()
            return self._search.choose(state, turn)


def _with_hindsight(opinion: Decision, action: int, result: float) -> Decision:
    """A search's opinion, once the result of one of its candidates is proven."""
    candidates = [
        each._replace(value=result, exact=True) if each.action == action else each for each in opinion.candidates
    ]
    opinion = opinion._replace(candidates=candidates)
    if result > 0:
        return opinion._replace(action=action, value=result, exact=True, line=[action])
    if opinion.action != action:
        return opinion
    best = max(candidates, key=lambda each: -1 if each.value is None else each.value)
    return opinion._replace(action=best.action, value=best.value, line=[best.action])


def sign(score: float) -> float:
    return float((score > 0) - (score < 0))
