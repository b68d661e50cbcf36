"""Tree search that needs nothing but the rules."""

from pydantic import Field

from plyground.agents.search.agent import SearchAgent, SearchSettings
from plyground.agents.search.search import Rollouts
from plyground.games import Game
from plyground.games.native import native
from plyground.games.protocol import MAX_PLIES


class Mcts(SearchAgent):
    """Monte Carlo tree search with random rollouts."""

    version = 1
    default_simulations = 1000

    class Settings(SearchSettings):
        exploration: float = Field(3.0, ge=0, le=1000)
        """How much the search tries moves that it knows little of."""

    def __init__(self, game: Game, settings: Settings | None = None) -> None:
        settings = settings or self.Settings()
        super().__init__(native(game), settings, Rollouts(MAX_PLIES if settings.depth is None else settings.depth))
