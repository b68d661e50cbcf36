"""Classical game-tree search."""

from pydantic import Field

from plyground.agents.protocol import Decision, Turn
from plyground.agents.solving import Solver
from plyground.games import Game, State, specs
from plyground.games.protocol import MAX_PLIES

DEFAULT_NODES = 20_000


class Minimax:
    """Alpha-beta search with iterative deepening, a transposition table and the game's heuristic."""

    version = 1

    class Settings(specs.Settings):
        depth: int | None = Field(None, ge=1, le=MAX_PLIES)
        """The most plies to look ahead."""
        nodes: int | None = Field(None, ge=1)
        """The most positions to visit a move. With no depth and no time budget either, 20,000."""

    def __init__(self, game: Game, settings: Settings | None = None) -> None:
        self.settings = settings or self.Settings()
        self.solver = Solver(game, guessing=True)

    def new_game(self) -> None:
        self.solver.forget()

    def choose(self, state: State, turn: Turn) -> Decision:
        depth, nodes = self.settings.depth, self.settings.nodes
        budget = self.solver.budget(turn, nodes or (None if depth or turn.seconds else DEFAULT_NODES))
        for finding in self.solver.deepen(state, turn, budget, depth or MAX_PLIES):
            if turn.report:
                turn.report(finding.decision(budget.spent))
        return finding.decision(budget.spent)
