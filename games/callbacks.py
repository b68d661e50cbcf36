"""Plain-Python rules behind the kernels' interface, so that they enter the same compiled searches.

A state's words are its mover, its outcome and its number in a table of the states seen. The table remembers each
state's legal actions and successors, so that the rules run once for what a search meets again.
"""

import ctypes
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from random import Random
from types import FrameType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from plyground.games.errors import UserError
from plyground.games.kernels import DRAW, ONGOING, OUTCOME, PLAYER, Floats, Rules, Words
from plyground.games.native import Native, observation_shape
from plyground.games.notation import move_names
from plyground.games.protocol import MAX_PLIES, Game, HasRollout, State, winner

NUMBER = 2
MAX_STATES = 600_000

_INT, _WORDS = ctypes.c_int64, ctypes.POINTER(ctypes.c_int64)


@dataclass(slots=True)
class _Seen:
    state: State
    words: tuple[int, int, int]
    parent: "_Seen | None"
    moves: Sequence[int] | None
    """The moves from `parent`, or from the start if there is none."""
    legal: Sequence[int] | None = None
    successors: "dict[int, _Seen]" = field(default_factory=dict)


class Callbacks(Native):
    is_compiled = False

    def __init__(self, game: Game) -> None:
        self._seen: list[_Seen] = []
        self._by_state: dict[State, _Seen] = {}
        self._failure: BaseException | None = None
        self._trail: list[int] = []  # the moves being tried beyond the state that a callback was given
        self._rng, self._rollout = Random(), game.rollout if isinstance(game, HasRollout) else None
        self.most_states = getattr(game, "most_states", MAX_STATES)  # fewer, if they are large
        self._callbacks: list[Any] = []  # keeps them alive while compiled code holds their addresses
        rules = Rules(
            legal=self._expose(self._legal, _first_action, _INT, _WORDS),
            play=self._expose(self._play, _end_game, None, _INT),
            playout=self._expose(self._playout, _end_game, None, _INT, _INT),
            winning=self._expose(self._winning, lambda *_: -1, _INT),
        )
        if heuristic := getattr(game, "heuristic", None):
            address = self._expose(lambda seen, _: float(heuristic(seen.state)), lambda *_: 0, ctypes.c_double)
            rules = rules._replace(heuristic=address)
        super().__init__(game, rules)

    @property
    def full(self) -> bool:  # type: ignore[override]
        return len(self._seen) >= self.most_states

    def make_room(self) -> bool:
        if len(self._seen) < self.most_states // 2:
            return False
        self._seen.clear()
        self._by_state.clear()
        return True

    def encode(self, state: State, moves: Sequence[int] | None = None) -> Words:
        return np.array(self._look_up(state, None, None if moves is None else tuple(moves)).words, np.int64)

    def decode(self, words: Words) -> State:
        return self._seen[words[NUMBER]].state

    def observe(self, states: Words) -> Floats:
        observations = np.empty((len(states), *observation_shape(self.game)), np.float32)
        for row, number in enumerate(states[:, NUMBER].tolist()):
            observations[row] = self.game.observation(self._seen[number].state)  # type: ignore[attr-defined]
        return observations

    def pack(self, states: Words) -> NDArray[Any]:
        return self.observe(states).astype(np.float16)

    def unpack(self, packed: NDArray[Any]) -> Floats:
        return packed.astype(np.float32)

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """An exception cannot pass through compiled code, so a callback keeps it, and it is raised here."""
        interruptible = threading.current_thread() is threading.main_thread()
        interruptible = interruptible and signal.getsignal(signal.SIGINT) is signal.default_int_handler
        if interruptible:
            signal.signal(signal.SIGINT, self._on_interrupt)
        try:
            yield
        finally:
            if interruptible:
                signal.signal(signal.SIGINT, signal.default_int_handler)
            failure, self._failure = self._failure, None
        if failure:
            raise failure

    def _on_interrupt(self, _: int, frame: FrameType | None) -> None:
        # Raising is safe only beneath a callback's `try`; at its very edge, ctypes would swallow the error.
        while frame := frame and frame.f_back:
            if frame.f_code is self._callback_code and not self._failure:
                raise KeyboardInterrupt
        self._failure = self._failure or KeyboardInterrupt()

    def _expose(self, rule: Callable[..., Any], wind_down: Callable[..., Any], *types: Any) -> int:
        """The address of a C function that runs `rule`, or after any failure the harmless `wind_down`."""

        def callback(words: Any, *arguments: Any) -> Any:
            if not self._failure:
                seen = self._seen[words[NUMBER]]
                try:
                    self._trail = []
                    return rule(seen, words, *arguments)
                except BaseException as error:
                    self._failure = error
                    error.add_note(f"In the rules of {type(self.game).__name__}, {self._whereabouts(seen)}")
            return wind_down(words, *arguments)

        self._callback_code = callback.__code__
        self._callbacks.append(ctypes.CFUNCTYPE(types[0], _WORDS, *types[1:])(callback))
        return ctypes.cast(self._callbacks[-1], ctypes.c_void_p).value or 0

    def _whereabouts(self, seen: _Seen) -> str:
        moves = self._trail
        while seen.parent:
            moves, seen = [*(seen.moves or ()), *moves], seen.parent
        origin = "the start" if seen.moves is not None else f"the state {seen.state!r}"
        moves = [*(seen.moves or ()), *moves]
        names = list(map(str, moves))
        with suppress(BaseException):  # naming replays the moves, through rules that have just failed
            names = move_names(self.game, moves, None if seen.moves is not None else seen.state)
        return f"from {origin}, with the moves: {' '.join(names) or '(none)'}"

    def _look_up(self, state: State, parent: _Seen | None, moves: Sequence[int] | None) -> _Seen:
        try:
            seen = self._by_state.get(state)
        except TypeError as error:
            raise UserError(f"A state must be hashable ({error}). `plyground check` tests a game's rules.") from error
        if seen is None:
            returns = self.game.returns(state)
            player = self.game.current_player(state) if returns is None else 0
            if player not in (0, 1):
                raise UserError(f"current_player gave {player!r}; searches need seat 0 or 1.")
            seen = _Seen(state, (int(player), _outcome(returns), len(self._seen)), parent, moves)
            self._by_state[state] = seen
            self._seen.append(seen)
        return seen

    def _legal_actions(self, seen: _Seen) -> Sequence[int]:
        if seen.legal is None:
            actions, limit = tuple(self.game.legal_actions(seen.state)), self.game.action_count
            # Compiled code trusts these as indices.
            if not 0 < len(actions) <= limit or min(actions) < 0 or max(actions) >= limit:
                raise UserError(f"legal_actions gave {actions}; it must give some of 0 to {limit - 1}.")
            seen.legal = actions
        return seen.legal

    def _legal(self, seen: _Seen, _: Any, out: Any) -> int:
        actions = self._legal_actions(seen)
        for index, action in enumerate(actions):
            out[index] = action
        return len(actions)

    def _play(self, seen: _Seen, words: Any, action: int) -> None:
        after = seen.successors.get(action)
        if after is None:
            self._trail.append(action)
            after = self._look_up(self.game.next_state(seen.state, action), seen, (action,))
            seen.successors[action] = after
        words[PLAYER], words[OUTCOME], words[NUMBER] = after.words

    def _winning(self, seen: _Seen, _: Any) -> int:
        for action in self._legal_actions(seen):
            self._trail = [action]
            returns = self.game.returns(self.game.next_state(seen.state, action))
            if returns is not None and winner(returns) == seen.words[PLAYER]:
                return action
        return -1

    def _playout(self, seen: _Seen, words: Any, plies: int, seed: int) -> None:
        game, state, trail = self.game, seen.state, self._trail
        if self._rollout and plies == MAX_PLIES:
            self._rng.seed(seed)
            words[OUTCOME] = _outcome(self._rollout(state, self._rng))
            return
        legal_actions, next_state, returns = game.legal_actions, game.next_state, game.returns
        for _ in range(plies):
            actions = legal_actions(state)
            seed = (seed * 48271 + 1) % 2147483647  # seeding a `Random` would cost more than a short playout
            trail.append(actions[seed * len(actions) >> 31])
            state = next_state(state, trail[-1])
            if (result := returns(state)) is not None:
                words[OUTCOME] = _outcome(result)
                return
        words[PLAYER], words[OUTCOME], words[NUMBER] = self._look_up(state, seen, trail).words


def _outcome(returns: Sequence[float] | None) -> int:
    if returns is None:
        return ONGOING
    seat = winner(returns)
    return DRAW if seat is None else seat


def _first_action(_: Any, out: Any) -> int:
    out[0] = 0
    return 1


def _end_game(words: Any, *_: int) -> None:
    words[OUTCOME] = DRAW
