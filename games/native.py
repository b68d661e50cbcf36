"""Any game as compiled code sees it: kernel addresses, and states as rows of words."""

import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plyground.games.compiled import CompiledGame
from plyground.games.compiling import compiled
from plyground.games.errors import UserError
from plyground.games.kernels import Floats, Rules, Words, call_legal, call_observe, call_play
from plyground.games.playouts import playout_address
from plyground.games.protocol import Game, State

Masks = NDArray[np.bool_]


class Native:
    """A compiled game's rules, over batches of states. `Callbacks` does the same for plain Python."""

    full = False
    """Whether no more states should be made. Then a search ends, and the next calls `make_room`."""
    is_compiled = True
    most_states = sys.maxsize
    """How many states may be made before it is full."""

    def __init__(self, game: Game, rules: Rules) -> None:
        self.game = game
        self.rules = rules
        self.width = len(self.encode(game.initial_state()))

    def encode(self, state: State, moves: Sequence[int] | None = None) -> Words:
        """A state's words. `moves`, which led to it, serve error messages."""
        return np.array(state, np.int64)

    def decode(self, words: Words) -> State:
        return tuple(words.tolist())

    def guarded(self) -> AbstractContextManager[None]:
        """The context for any compiled call into the rules."""
        return nullcontext()

    def make_room(self) -> bool:
        """Free memory if it is short. If so, all words made so far have lost their meaning."""
        return False

    def starts(self, count: int) -> Words:
        return np.tile(self.encode(self.game.initial_state(), ()), (count, 1))

    def legal_masks(self, states: Words) -> Masks:
        masks = np.zeros((len(states), self.game.action_count), np.bool_)
        with self.guarded():
            _mark_legal(self.rules, states, masks, np.empty(self.game.action_count, np.int64))
        return masks

    def play(self, states: Words, actions: Words) -> None:
        """Make one legal move in each state, in place."""
        with self.guarded():
            _play_each(self.rules, states, actions)

    def observe(self, states: Words) -> Floats:
        observations = np.zeros((len(states), *observation_shape(self.game)), np.float32)
        _observe_each(self.rules, states, observations.reshape(len(states), -1))
        return observations

    def pack(self, states: Words) -> NDArray[Any]:
        """States in a form that can be stored, or sent to another process, to learn from."""
        return states.copy()

    def unpack(self, packed: NDArray[Any]) -> Floats:
        """The observations of packed states."""
        return self.observe(packed)


def native(game: Game) -> Native:
    """A game's rules for one search or one thread."""
    from plyground.games.callbacks import Callbacks

    if isinstance(game, CompiledGame):
        return Native(game, game.rules._replace(playout=playout_address(game.kernels, game.action_count)))
    return Callbacks(game)


def observation_shape(game: Game) -> tuple[int, ...]:
    if not hasattr(game, "observation"):
        raise UserError(f"To learn {type(game).__name__}, an agent needs its `observation(state)` method.")
    return tuple(getattr(game, "observation_shape", ()) or np.shape(game.observation(game.initial_state())))


@compiled
def _mark_legal(rules: Rules, states: Words, masks: Masks, actions: Words) -> None:
    for row in range(len(states)):
        for index in range(call_legal(rules.legal, (states[row], actions))):
            masks[row, actions[index]] = True


@compiled
def _play_each(rules: Rules, states: Words, actions: Words) -> None:
    for row in range(len(states)):
        call_play(rules.play, (states[row], actions[row]))


@compiled
def _observe_each(rules: Rules, states: Words, observations: Floats) -> None:
    for row in range(len(states)):
        call_observe(rules.observe, (states[row], observations[row]))
