"""OpenSpiel's games, through the `openspiel` extra."""

from collections.abc import Sequence
from functools import lru_cache
from random import Random
from typing import Any

import numpy as np
from pydantic import ConfigDict, TypeAdapter

from plyground.games import specs
from plyground.games.errors import UserError, suggest
from plyground.games.protocol import MAX_PLIES


class Position:
    """OpenSpiel's states change in place and do not hash, so one is wrapped, and known by its moves."""

    __slots__ = ("_hash", "moves", "native")

    def __init__(self, native: Any, moves: tuple[int, ...]) -> None:
        self.native, self.moves, self._hash = native, moves, hash(moves)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Position) and self.moves == other.moves

    def __hash__(self) -> int:
        return self._hash

    def __repr__(self) -> str:
        return f"Position(moves={self.moves})"


class OpenSpiel:
    """Any deterministic two-player zero-sum game of perfect information in OpenSpiel."""

    class Settings(specs.Settings):
        model_config = ConfigDict(extra="allow")

        id: str
        """The game's name there, such as hex. Any other setting is one of that game's parameters."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._game = _load(settings.id, settings.model_extra or {})
        self.action_count = self._game.num_distinct_actions()
        self._names = lru_cache(maxsize=64)(_names)
        # A search keeps whole states, and that of a large board takes tens of kilobytes.
        self.most_states = max(20_000, 30_000_000 // max(100, self._game.observation_tensor_size()))
        self._scale = self._game.max_utility()
        # OpenSpiel numbers the seats by colour in some games, whoever starts; ours count from the first mover.
        self._first = self._game.new_initial_state().current_player()
        if self._game.get_type().provides_observation_tensor:
            shape = self._game.observation_tensor_shape()
            has_planes = len(shape) == 3
            self._shape = shape if has_planes else [-1]
            self.observation_shape = (shape[0] + 1, *shape[1:]) if has_planes else (int(np.prod(shape)) + 1,)
            self.observation = self._observation

    def initial_state(self) -> Position:
        return Position(self._game.new_initial_state(), ())

    def current_player(self, state: Position) -> int:
        return int(state.native.current_player() != self._first)

    def legal_actions(self, state: Position) -> Sequence[int]:
        return state.native.legal_actions()  # type: ignore[no-any-return]

    def next_state(self, state: Position, action: int) -> Position:
        return Position(state.native.child(action), (*state.moves, action))

    def returns(self, state: Position) -> Sequence[float] | None:
        return self._returns(state.native) if state.native.is_terminal() else None

    def rollout(self, state: Position, rng: Random) -> Sequence[float]:
        native, draw = state.native.clone(), rng.random
        legal_actions, apply_action = native.legal_actions, native.apply_action
        for _ in range(MAX_PLIES):
            if not (actions := legal_actions()):
                return self._returns(native)
            apply_action(actions[int(draw() * len(actions))])
        return (0.0, 0.0)

    def action_name(self, state: Position, action: int) -> str:
        names = self._names(state)
        return names[action] if action in names else str(action)

    def text(self, state: Position) -> str:
        return str(state.native)

    def _returns(self, native: Any) -> Sequence[float]:
        value = native.returns()[self._first] / self._scale
        return (value, -value)

    def _observation(self, state: Position) -> np.ndarray:
        """OpenSpiel's tensor, and then whose turn it is, which most of its tensors leave out."""
        planes = np.full(self.observation_shape, self.current_player(state), np.float32)
        planes[:-1] = np.reshape(state.native.observation_tensor(max(0, state.native.current_player())), self._shape)
        return planes


def supported_ids() -> list[str]:
    """The games that load with their default parameters."""
    kinds = _pyspiel().registered_games()
    return sorted(
        kind.short_name for kind in kinds if kind.default_loadable and not _lacks(kind) and _loads(kind.short_name)
    )


def _loads(name: str) -> bool:
    try:
        _load(name, {})
    except UserError:
        return False
    return True


def _names(state: Position) -> dict[int, str]:
    """OpenSpiel's own names, less their spaces; or plain numbers where those do not tell the moves apart."""
    native = state.native
    names = {action: "_".join(native.action_to_string(action).split()) for action in native.legal_actions()}
    return names if len(set(names.values()) - {""}) == len(names) else {}


def _load(name: str, texts: dict[str, Any]) -> Any:
    pyspiel = _pyspiel()
    kinds = {kind.short_name: kind for kind in pyspiel.registered_games()}
    if name not in kinds:
        playable = (each for each, kind in sorted(kinds.items()) if not _lacks(kind))
        raise UserError(f"OpenSpiel has no game {name!r}. {suggest(name, playable)}")
    defaults = kinds[name].parameter_specification
    for key in texts.keys() - defaults.keys():
        raise UserError(f"OpenSpiel's {name} has no parameter {key!r}. {suggest(key, defaults)}")
    try:
        options = {key: TypeAdapter(type(defaults[key])).validate_python(text) for key, text in texts.items()}
        game = pyspiel.load_game(name, options)
        game.new_initial_state()
    except Exception as error:
        reason = _lacks(kinds[name]) or str(error).strip()
        raise UserError(f"OpenSpiel cannot load {name}: {reason}") from error
    if lacking := _lacks(game.get_type(), game.num_players()):
        raise UserError(f"OpenSpiel's {name} cannot be played: {lacking}")
    return game


def _lacks(kind: Any, players: int | None = None) -> str | None:
    needs = {
        "chance": kind.chance_mode.name != "DETERMINISTIC",
        "hidden information": kind.information.name != "PERFECT_INFORMATION",
        "simultaneous moves": kind.dynamics.name != "SEQUENTIAL",
        "other than two players": players != 2 if players else not kind.min_num_players <= 2 <= kind.max_num_players,
        "returns that do not sum to zero": kind.utility.name != "ZERO_SUM",
    }
    needed = [name for name, is_needed in needs.items() if is_needed]
    return f"it has {' and '.join(needed)}, which plyground does not support." if needed else None


def _pyspiel() -> Any:
    try:
        import pyspiel
    except ImportError as error:
        raise UserError('OpenSpiel is not installed. In the plyground folder: pip install ".[openspiel]"') from error
    return pyspiel
