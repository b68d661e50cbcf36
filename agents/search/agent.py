"""The agent that `mcts`, `alphago` and `alphazero` all are, and that a plugin's own evaluator can be too."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from pydantic import Field

from plyground.agents.budget import Budget
from plyground.agents.protocol import Decision, Turn
from plyground.agents.search.evaluators import first_impressions
from plyground.agents.search.search import Evaluator, Rollouts, Search
from plyground.agents.search.steps import Plan
from plyground.agents.search.tree import UNPROVEN
from plyground.agents.search.verdict import Ranking, by_visits, verdict
from plyground.games import Settings, State
from plyground.games.native import Native
from plyground.games.protocol import MAX_PLIES

CACHE_MEGABYTES = 8
MOST_ROOTS = 1024


class SearchSettings(Settings):
    simulations: int | None = Field(None, ge=1, le=1_000_000_000)
    """The most simulations a move. Unset: the whole time budget, or with none 1,000."""
    exploration: float = Field(1.5, ge=0, le=1000)
    """How much the search tries moves that it knows little of."""
    proofs: bool = True
    """Carry proven wins, losses and draws up the tree."""
    weight: float | None = Field(None, ge=0, lt=1)
    """Score a move the textbook's way: weight * prior / (1 + visits) + (1 - weight) * mean value."""
    depth: int | None = Field(None, ge=0, le=MAX_PLIES)
    """The most plies to roll out from a leaf before estimating its value; 0 estimates at once."""

    def plan(self, *, untried: float = -0.2, trust: float = 1.0) -> Plan:
        if self.weight is None:
            return Plan(self.exploration, 0.0, untried, trust, self.proofs)
        return Plan(0.0, self.weight / (1 - self.weight), 0.0, 0.0, self.proofs)


class BatchedSettings(SearchSettings):
    simulations: int | None = Field(None, ge=0, le=1_000_000_000)
    """The most simulations a move; 0 plays the network's top move. Unset: the whole time budget, or 600."""
    batch: int = Field(64, ge=1, le=1024)
    """The most leaves of one tree that are evaluated together."""


class SearchAgent:
    """Tree search with a given evaluator. Its answers are cached, unless it has a true `is_random`."""

    default_simulations = 600

    def __init__(self, rules: Native, settings: SearchSettings, evaluator: Evaluator | Rollouts) -> None:
        self.settings = settings
        self.ranking: Ranking = by_visits
        by_rollouts = isinstance(evaluator, Rollouts)
        # Rollouts give no first opinion of a position, so each of its moves starts out hopeful.
        plan = settings.plan(untried=1.0, trust=0.0) if by_rollouts else settings.plan()
        cached = not by_rollouts and not getattr(evaluator, "is_random", False)
        self.search = Search(rules, plan, evaluator, CACHE_MEGABYTES if cached else 0)
        self._first_slice = 256 if by_rollouts and rules.is_compiled else 4
        self._warm_up()

    def new_game(self) -> None:
        self.search.forget()

    def choose(self, state: State, turn: Turn) -> Decision:
        if self.settings.simulations == 0:
            return self.choose_many([state], turn)[0]
        search = self.search
        limit = self.settings.simulations or (None if turn.seconds else self.default_simulations)
        budget = Budget(turn, limit, self._first_slice)
        self._begin(turn)
        search.move_to(search.native.encode(state, turn.moves))
        inherited = self._visits(0)
        while not self._proven(0) and not search.native.full and (size := budget.next_slice()):
            if not search.room():
                search.prune()
            if isinstance(search.evaluator, Rollouts):
                search.run(min(size, search.room()))
            else:  # one batch at a time, whatever the slice, so that the clock has no say in which leaves go together
                leaves = self._batch_size()
                search.run(int(min(4 * leaves, budget.left, search.room())), leaves, batches_at_most=1)
            budget.spent = self._visits(0) - inherited
            if turn.report and budget.report_due():
                turn.report(verdict(search.tree, 0, budget.spent, self.ranking))
        return verdict(search.tree, 0, budget.spent, self.ranking)

    def choose_many(self, states: Sequence[State], turn: Turn) -> list[Decision]:
        """Search many trees side by side: each hands over one leaf, and all are evaluated together."""
        search, simulations = self.search, self.settings.simulations or self.default_simulations
        room = min(search.capacity, search.native.most_states // 3)
        group = MOST_ROOTS if self.settings.simulations == 0 else min(room // (simulations + 1), MOST_ROOTS)
        decisions = []
        if group < 2 or isinstance(search.evaluator, Rollouts):
            for state in states:
                self.new_game()
                decisions.append(self.choose(state, Turn(turn.game, rng=turn.rng, stop=turn.stop)))
            return decisions
        for start in range(0, len(states), group):
            self._begin(turn)
            chunk = states[start : start + group]
            if self.settings.simulations == 0:
                decisions += first_impressions(search.native, search.evaluator, chunk)
                continue
            search.plant(np.stack([search.native.encode(state) for state in chunk]))
            search.run(simulations)
            decisions += [
                verdict(search.tree, root, self._visits(root) - 1, self.ranking) for root in range(search.roots)
            ]
        self.new_game()
        return decisions

    def _begin(self, turn: Turn) -> None:
        self.search.seed = turn.rng.getrandbits(62)
        evaluator: Any = self.search.evaluator
        if hasattr(evaluator, "rng"):
            evaluator.rng = np.random.default_rng(self.search.seed)
        if self.search.native.make_room():
            self.search.forget()

    def _batch_size(self) -> int:
        """Leaves in flight blur a small tree's judgement, so the batch grows with the tree."""
        return min(getattr(self.settings, "batch", 1), math.isqrt(self._visits(0)) + 1)

    def _visits(self, root: int) -> int:
        return int(self.search.tree.nodes["visits"][root])

    def _proven(self, root: int) -> bool:
        return bool(self.search.tree.nodes["proof"][root] != UNPROVEN)

    def _warm_up(self) -> None:
        """Compile and load all that a move needs, before any clock runs."""
        start = self.search.native.starts(1)[0]
        for _ in range(2):
            self.search.move_to(start)
            self.search.run(1)
        self.new_game()
