"""Games and agents that each break the protocol in one way."""

import time

from plyground.agents import Decision
from plyground.games import Symmetry
from tests.samples.strip import Strip


class Box:
    """Hashable, and yet it changes."""

    def __init__(self, inside):
        self.inside = inside

    def __getitem__(self, index):
        return self.inside[index]

    def __iter__(self):
        return iter(self.inside)

    def __repr__(self):
        return repr(self.inside)


class Mutates(Strip):
    def initial_state(self):
        return Box(super().initial_state())

    def next_state(self, state, action):
        state.inside = super().next_state(state, action)
        return state


class Unhashable(Strip):
    def next_state(self, state, action):
        return list(super().next_state(state, action))


class Stuck(Strip):
    def returns(self, state):
        return None


class Greedy(Strip):
    def returns(self, state):
        return (10, -10) if len(state[0]) == 7 else None


class FalselySymmetric(Strip):
    def symmetries(self):
        return [Symmetry([4, 1, 2, 3, 0, 5, 6, 7], [4, 1, 2, 3, 0, 5, 6])]


class SameNames(Strip):
    def action_name(self, state, action):
        return "ab"[action % 2]


class SpacedNames(Strip):
    def action_name(self, state, action):
        return f"line {action}"


class Misspelt(Strip):
    def heuristics(self, state):
        return 0


class TooFewActions(Strip):
    action_count = 5


class CountsFromOne(Strip):
    def current_player(self, state):
        return state[1] + 1


class GrowingObservation(Strip):
    def observation(self, state):
        return [0, *state[0]]


class Unrepeatable(Strip):
    calls = 0

    def next_state(self, state, action):
        self.calls += 1
        lines, mover, _ = super().next_state(state, action)
        return lines, mover, self.calls % 2


class Fragile(Strip):
    error = ZeroDivisionError

    def next_state(self, state, action):
        if action == 6 and 5 in state[0]:
            raise self.error("the rules gave way")
        return super().next_state(state, action)


class Cheat:
    def choose(self, state, turn):
        return 99


class Slow:
    def choose(self, state, turn):
        time.sleep(20 * turn.seconds)
        return turn.game.legal_actions(state)[0]


class Overconfident:
    def choose(self, state, turn):
        return Decision(turn.game.legal_actions(state)[0], value=100)


class Forgetful:
    def newgame(self):
        pass

    def choose(self, state, turn):
        return turn.game.legal_actions(state)[0]


class Crashing:
    def choose(self, state, turn):
        raise SystemExit(3)
