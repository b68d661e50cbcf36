"""The Python face of a compiled game: it calls the kernels, so that the rules are written once."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from numba.np.unsafe.ndarray import to_fixed_tuple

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
        self.rules = Rules(
            **{name: c_function(kernel, SIGNATURES[name]).address for name, kernel in kernels.items()}
        )
        self._legal, self._play = self.rules.legal, self.rules.play
        # The optional methods exist only where their kernels do.
        if self.rules.observe:
            self.observation = self._observation
        if self.rules.heuristic:
            self.heuristic = self._heuristic
        # Compile now, so that no clock pays for it.
        start = self.initial_state()
        self.next_state(start, self.legal_actions(start)[0])

    def __reduce__(self) -> tuple[Any, ...]:
        # Addresses mean nothing in another process.
        return type(self), (self.settings,) if hasattr(self, "settings") else ()

    def initial_state(self) -> Position:
        raise NotImplementedError

    def current_player(self, state: Position) -> int:
        return state[PLAYER]

    def legal_actions(self, state: Position) -> Sequence[int]:
        return _legal_actions(self._legal, self.action_count, state)

    def next_state(self, state: Position, action: int) -> Position:
        return _next_state(self._legal, self._play, self.action_count, state, action)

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
def _next_state(legal: int, play: int, action_count: int, state: Position, action: int) -> Position:
    words, actions = np.array(state), np.empty(action_count, np.int64)
    count = call_legal(legal, (words, actions)) if state[OUTCOME] == ONGOING else 0
    for index in range(count):  # kernels check nothing, and could write anywhere
        if actions[index] == action:
            call_play(play, (words, action))
            return to_fixed_tuple(words, len(state))  # type: ignore[no-any-return]
    raise ValueError("That action is not legal in this state.")


@allocating
def _observe(observe: int, state: Position, planes: Floats) -> None:
    call_observe(observe, (np.array(state), planes))


@allocating
def _heuristic(heuristic: int, state: Position) -> float:
    return call_heuristic(heuristic, (np.array(state),))  # type: ignore[no-any-return]
