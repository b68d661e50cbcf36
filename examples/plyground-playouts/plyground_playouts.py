"""An agent in a package of its own. After `pip install` of this folder, it is `playouts` in every command."""

import math
import time

from pydantic import Field

from plyground.agents import Decision, Turn
from plyground.games import Game, State, specs
from plyground.games.protocol import MAX_PLIES


class Playouts:
    """Plays random games after each move, and picks the move that did best."""

    class Settings(specs.Settings):
        games: int = Field(20, ge=1)
        """Random games after each legal move."""

    def __init__(self, game: Game, settings: Settings) -> None:
        self.game, self.settings = game, settings

    def choose(self, state: State, turn: Turn) -> Decision:
        deadline = time.monotonic() + (turn.seconds or math.inf)
        mover = self.game.current_player(state)
        totals, rounds = dict.fromkeys(self.game.legal_actions(state), 0.0), 0
        while rounds < self.settings.games:
            for action in totals:
                totals[action] += self._play_out(self.game.next_state(state, action), mover, turn)
            rounds += 1
            if turn.stop.is_set() or time.monotonic() > deadline:
                break
        best = max(totals, key=totals.__getitem__)
        return Decision(best, value=totals[best] / rounds, simulations=rounds * len(totals))

    def _play_out(self, state: State, seat: int, turn: Turn) -> float:
        for _ in range(MAX_PLIES):
            if (returns := self.game.returns(state)) is not None:
                return returns[seat]
            state = self.game.next_state(state, turn.rng.choice(self.game.legal_actions(state)))
        return 0.0
