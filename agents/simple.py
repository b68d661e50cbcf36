"""The two agents that neither search nor learn."""

from collections.abc import Sequence

from plyground.agents.protocol import Turn
from plyground.games import Game, State, winner
from plyground.games.protocol import HasRuleOfThumb


class RandomAgent:
    """A uniformly random legal move."""

    version = 1

    def choose(self, state: State, turn: Turn) -> int:
        actions = turn.game.legal_actions(state)
        return actions[int(turn.rng.random() * len(actions))]  # a third of the cost of `rng.choice`


class RuleAgent:
    """The game's rule of thumb; by default, win now, or else avoid losing at once."""

    version = 1

    def __init__(self, game: Game) -> None:
        self.game = game
        self.rule = game.rule_of_thumb if isinstance(game, HasRuleOfThumb) else self._win_or_survive

    def choose(self, state: State, turn: Turn) -> int:
        return turn.rng.choice(self.rule(state) or self.game.legal_actions(state))

    def _win_or_survive(self, state: State) -> Sequence[int]:
        mover = self.game.current_player(state)
        after = {action: self.game.next_state(state, action) for action in self.game.legal_actions(state)}
        wins = [action for action in after if self._won_by(after[action], mover)]
        return wins or [action for action in after if not self._wins_at_once(after[action], 1 - mover)]

    def _wins_at_once(self, state: State, seat: int) -> bool:
        if self.game.returns(state) is not None or self.game.current_player(state) != seat:
            return self._won_by(state, seat)
        actions = self.game.legal_actions(state)
        return any(self._won_by(self.game.next_state(state, action), seat) for action in actions)

    def _won_by(self, state: State, seat: int) -> bool:
        returns = self.game.returns(state)
        return returns is not None and winner(returns) == seat
