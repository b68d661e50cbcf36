"""Iterative deepening over alpha-beta: `minimax` guesses at its horizon, and the solver never does."""

from collections.abc import Iterator
from typing import NamedTuple

from plyground.agents.alphabeta import advance, empty_stack
from plyground.agents.budget import Budget
from plyground.agents.protocol import Decision, Turn
from plyground.agents.scores import GUESS, WIN, as_value, one_ply_earlier, result_for
from plyground.games import Game, State
from plyground.games.kernels import Words
from plyground.games.native import native
from plyground.games.protocol import MAX_PLIES

TABLE_SLOTS = 2**21  # of 16 bytes
DEFAULT_NODES = 30_000_000


class Finding(NamedTuple):
    action: int
    score: int
    """For the mover; see `scores`."""
    exact: bool
    """Whether it is proven who wins..."""
    final: bool
    """...and how soon, so that a deeper search would change nothing."""

    def decision(self, nodes: int) -> Decision:
        return Decision(self.action, as_value(self.score), simulations=nodes, line=[self.action], exact=self.exact)


class _OutOfBudget(Exception):
    pass


class Solver:
    def __init__(self, game: Game, *, guessing: bool = False) -> None:
        self.game = game
        self._native = native(game)
        self._stack = empty_stack(MAX_PLIES, self._native.width, game.action_count, TABLE_SLOTS)
        self._stack.control["guessing"] = self._guessing = guessing
        self.forget()
        advance(self._stack, self._native.rules, 0)  # compile before any clock runs

    def forget(self) -> None:
        self._stack.control["salt"] += 0x5851F42D
        self._stack.history[:] = 0

    def budget(self, turn: Turn, nodes: int | None) -> Budget:
        return Budget(turn, nodes, 2000 if self._native.is_compiled else 10)

    def scores(self, state: State, turn: Turn, nodes: int | None = None) -> dict[int, int] | None:
        """Each legal move's exact score for the mover, or None if the budget runs out first."""
        game, mover, scores = self.game, self.game.current_player(state), {}
        budget = self.budget(turn, nodes or (None if turn.seconds else DEFAULT_NODES))
        for action in game.legal_actions(state):
            after = game.next_state(state, action)
            if (returns := game.returns(after)) is not None:
                score = WIN * result_for(mover, returns)
            elif finding := self.solve(after, Turn(game, [*turn.moves, action], turn.rng), budget):
                score = finding.score if game.current_player(after) == mover else -finding.score
            else:
                return None
            scores[action] = one_ply_earlier(score)
        return scores

    def solve(self, state: State, turn: Turn, budget: Budget) -> Finding | None:
        findings = [finding for finding in self.deepen(state, turn, budget) if finding.exact]
        return findings[-1] if findings else None

    def deepen(self, state: State, turn: Turn, budget: Budget, limit: int = MAX_PLIES) -> Iterator[Finding]:
        """What each deeper search finds, until nothing is left to find or the budget runs out."""
        if self._native.make_room():
            self.forget()
        if self._guessing:  # exact play leaves nothing to luck, so that two perfect players get the same results
            self._stack.control["seed"] = turn.rng.getrandbits(62)
        words, depth, score = self._native.encode(state, turn.moves), 1, 0
        try:
            while True:
                finding = self._search(words, depth, score, budget)
                yield finding
                if finding.final or depth == limit:
                    return
                # Short wins are cheap to find. Past those, a solver gains little from each step but its cost.
                stride = 1 if self._guessing else 2 if depth < 15 else depth // 2
                depth, score = min(depth + stride, limit), finding.score
        except _OutOfBudget:
            return

    def _search(self, words: Words, depth: int, score: int, budget: Budget) -> Finding:
        """Close in on the score from a first guess, by null-window tests (MTD(f))."""
        lower, upper, action = -WIN, WIN, -1
        lower_guessed = upper_guessed = False
        while lower < upper:
            beta = max(score, lower + 1)
            score, move, guessed = self._test(words, depth, beta, budget)
            if score >= beta:
                lower, action, lower_guessed = score, move, guessed
            else:
                upper, upper_guessed = score, guessed
        if lower > GUESS or upper < -GUESS:  # only a finished game gives such a score
            return Finding(action, lower, exact=True, final=WIN - abs(lower) <= depth)
        drawn = not (lower_guessed or upper_guessed)
        return Finding(action, max(lower, -GUESS), exact=drawn, final=drawn)

    def _test(self, words: Words, depth: int, beta: int, budget: Budget) -> tuple[int, int, bool]:
        stack = self._stack
        root, control = stack.frames[0], stack.control[0]
        stack.states[0], root["beta"], root["depth"] = words, beta, depth
        control["ply"], control["entering"] = 0, True
        while control["ply"] >= 0:
            # The first ply is always searched, so that there is a move to play.
            size = budget.next_slice() if depth > 1 else self.game.action_count + 1
            if size <= 0 or (self._native.full and depth > 1):
                raise _OutOfBudget
            try:
                with self._native.guarded():
                    budget.spent += advance(stack, self._native.rules, size)
            except BaseException:
                self.forget()  # the table may hold results from rules that had failed
                raise
        return int(root["score"]), int(root["action"]), bool(root["guessed"])
