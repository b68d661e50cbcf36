"""The Python face of a compiled game: it calls the kernels, so that the rules are written once."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from numba.np.unsafe.ndarray import to_fixed_tuple
from numba.types import UniTuple, int64

from plyground.games.compiling import allocating, c_function
from plyground.games.kernels import (
    DRAW,
    ONGOING,
    OUTCOME,
    PLAYER,
    SIGNATURES,
    Floats,
    Kernels,
    Rules,
    call_heuristic,
    call_legal,
    call_observe,
    call_play,
)

Position = tuple[int, ...]
"""A compiled game's state on the Python side: its words, as a tuple."""

_RETURNS = {ONGOING: None, 0: (1.0, -1.0), 1: (-1.0, 1.0), DRAW: (0.0, 0.0)}


class CompiledGame:
    """Subclass this with `action_count`, `kernels` and `initial_state`, and `observation_shape` to learn."""

    action_count: int
    observation_shape: tuple[int, ...]
    kernels: ClassVar[Kernels]

    def __init__(self) -> None:
        kernels = {name: kernel for name, kernel in self.kernels._asdict().items() if kernel}
        self.rules = Rules(**{name: c_function(kernel, SIGNATURES[name]).address for name, kernel in kernels.items()})
        # The optional methods exist only where their kernels do.
        if self.rules.observe:
            self.observation = self._observation
        if self.rules.heuristic:
            self.heuristic = self._heuristic
        # Compile now, so that no clock pays for it. Calling the compiled versions themselves spares Numba's
        # choice among versions, which would cost as much again as the call.
        position = UniTuple(int64, len(self.initial_state()))
        self._legal, self._play = self.rules.legal, self.rules.play
        self._list = _legal_actions.compile((int64, int64, position))  # type: ignore[attr-defined]
        self._step = _step.compile((int64, int64, int64, position, int64))  # type: ignore[attr-defined]
        # The last position seen, with its legal actions: the referee and then the agent ask for them next.
        self._last: tuple[Position, list[int]] = ((), [])

    def __reduce__(self) -> tuple[Any, ...]:
        # Addresses mean nothing in another process.
        return type(self), (self.settings,) if hasattr(self, "settings") else ()

    def initial_state(self) -> Position:
        raise NotImplementedError

    def current_player(self, state: Position) -> int:
        return state[PLAYER]

    def legal_actions(self, state: Position) -> Sequence[int]:
        seen, actions = self._last
        if seen is not state:
            actions = self._list(self._legal, self.action_count, state)
            self._last = state, actions
        return actions[:]

    def next_state(self, state: Position, action: int) -> Position:
        step = self._last = self._step(self._legal, self._play, self.action_count, state, action)
        return step[0]  # type: ignore[no-any-return]

    def returns(self, state: Position) -> Sequence[float] | None:
        return _RETURNS[state[OUTCOME]]

    def _observation(self, state: Position) -> Floats:
        planes = np.zeros(self.observation_shape, np.float32)
        _observe(self.rules.observe, state, planes)
        return planes

    def _heuristic(self, state: Position) -> float:
        return _heuristic(self.rules.heuristic, state)


@allocating
def _legal_actions(legal: int, action_count: int, state: Position) -> list[int]:
    actions = np.empty(action_count, np.int64)
    count = call_legal(legal, (np.array(state), actions)) if state[OUTCOME] == ONGOING else 0
    return [actions[index] for index in range(count)]


@allocating
def _step(legal: int, play: int, action_count: int, state: Position, action: int) -> tuple[Position, list[int]]:
    """The next state and its legal actions."""
    words, actions = np.array(state), np.empty(action_count, np.int64)
    count = call_legal(legal, (words, actions)) if state[OUTCOME] == ONGOING else 0
    for index in range(count):  # kernels check nothing, and could write anywhere
        if actions[index] == action:
            call_play(play, (words, action))
            count = call_legal(legal, (words, actions)) if words[OUTCOME] == ONGOING else 0
            return to_fixed_tuple(words, len(state)), [actions[each] for each in range(count)]
    raise ValueError("That action is not legal in this state.")


@allocating
def _observe(observe: int, state: Position, planes: Floats) -> None:
    call_observe(observe, (np.array(state), planes))


@allocating
def _heuristic(heuristic: int, state: Position) -> float:
    return call_heuristic(heuristic, (np.array(state),))  # type: ignore[no-any-return]
