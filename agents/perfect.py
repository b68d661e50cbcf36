"""Exact play, or none."""

from pydantic import Field

from plyground.agents.protocol import Decision, Turn
from plyground.agents.solving import DEFAULT_NODES, Solver
from plyground.games import Game, State, UserError, game_key, specs


class Unsolved(UserError):
    """The position is too hard to solve within the budget."""


class Perfect:
    """Exact play: the fastest win or the longest defence. It says so where it cannot solve the position."""

    version = 1

    class Settings(specs.Settings):
        nodes: int | None = Field(None, ge=1)
        """The most positions to visit a move. With no time budget either, 30 million."""

    def __init__(self, game: Game, settings: Settings | None = None) -> None:
        self.settings = settings or self.Settings()
        self.solver = Solver(game)

    def new_game(self) -> None:
        self.solver.forget()

    def check_start(self, state: State, turn: Turn) -> None:
        self.choose(state, turn)

    def choose(self, state: State, turn: Turn) -> Decision:
        budget = self.solver.budget(turn, self.settings.nodes or (None if turn.seconds else DEFAULT_NODES))
        finding = self.solver.solve(state, turn, budget)
        if finding is None:
            raise Unsolved(
                f"perfect cannot solve this position of {game_key(self.solver.game)}: it visited "
                f"{budget.spent:,} positions. Give it more (perfect:nodes=N, or more time), or use minimax."
            )
        return finding.decision(budget.spent)
