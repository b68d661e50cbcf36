"""Rules as machine code: the layout of a state, and the calls through which compiled searches reach any game.

A state is a short row of int64 words: the mover, the outcome, then whatever the game needs. Searches hold the
kernels' addresses as plain integers, so each search is compiled once and serves every game.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from plyground.games.compiling import helper

Words: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float32]

PLAYER, OUTCOME = 0, 1
"""The first two words of every state."""
ONGOING, DRAW = -1, 2
"""Outcomes, beside the seat of the winner."""

_WORDS = types.CPointer(types.int64)
SIGNATURES = {
    "legal": types.int64(_WORDS, _WORDS),
    "play": types.void(_WORDS, types.int64),
    "observe": types.void(_WORDS, types.CPointer(types.float32)),
    "heuristic": types.float64(_WORDS),
    "canonical": types.void(_WORDS),
    "playout": types.void(_WORDS, types.int64, types.int64),
}


class Kernels(NamedTuple):
    """A game's rules as plain functions that Numba can compile."""

    legal: Callable[[Words, Words], int]
    """Writes an unfinished state's legal actions to the second argument, and returns their number."""
    play: Callable[[Words, int], None]
    """Makes a legal move in place, and sets `PLAYER` and `OUTCOME`."""
    observe: Callable[[Words, Floats], None] | None = None
    """Writes the flattened observation into zeroed memory."""
    heuristic: Callable[[Words], float] | None = None
    """Guesses an unfinished state's worth to the mover, from -1 to 1."""
    canonical: Callable[[Words], None] | None = None
    """Turns a state, in place, into the one that stands for all those of equal worth to their movers."""


class Rules(NamedTuple):
    """The addresses of a game's kernels; 0 where it has none."""

    legal: int
    play: int
    observe: int = 0
    heuristic: int = 0
    canonical: int = 0
    playout: int = 0
    """Makes random moves in place, given the most plies and a seed."""
    winning: int = 0
    """Finds a move that wins at once. Plain-Python rules do this on their side, to cross over only once."""


def _caller(signature: Any) -> Any:
    """A compiled `call(address, arguments)` for C functions of one signature. Arrays go as pointers."""

    def typer(_: Any, address: Any, arguments: Any) -> Any:
        def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
            passed = []
            for index, (given, wanted) in enumerate(zip(arguments, signature.args, strict=True)):
                value = builder.extract_value(values[1], index)
                if isinstance(given, types.Array):
                    passed.append(context.make_array(given)(context, builder, value).data)
                else:
                    passed.append(context.cast(builder, value, given, wanted))
            is_void = signature.return_type == types.void
            returned = ir.VoidType() if is_void else context.get_value_type(signature.return_type)
            function_type = ir.FunctionType(returned, [value.type for value in passed])
            result = builder.call(builder.inttoptr(values[0], function_type.as_pointer()), passed)
            return context.get_dummy_value() if is_void else result

        return signature.return_type(types.int64, arguments), generate

    return intrinsic(typer)


call_legal = _caller(SIGNATURES["legal"])
call_play = _caller(SIGNATURES["play"])
call_observe = _caller(SIGNATURES["observe"])
call_heuristic = _caller(SIGNATURES["heuristic"])
call_canonical = _caller(SIGNATURES["canonical"])
call_playout = _caller(SIGNATURES["playout"])
call_winning = _caller(types.int64(_WORDS))


@intrinsic  # type: ignore[untyped-decorator]
def count_bits(_: Any, bits: Any) -> Any:
    """The number of set bits, in one instruction."""
    return types.int64(types.int64), lambda context, builder, signature, values: builder.ctpop(values[0])


@helper
def copy_state(source: Words, target: Words) -> None:
    for word in range(len(source)):
        target[word] = source[word]


@helper
def worth(outcome: int, seat: int) -> int:
    """What a finished game is worth to a seat."""
    return 0 if outcome == DRAW else 1 if outcome == seat else -1


@helper
def mix(bits: int) -> int:
    """Scramble 64 bits, one to one (the SplitMix64 finaliser)."""
    word = np.uint64(bits)
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(word ^ (word >> np.uint64(31)))  # type: ignore[return-value]


@helper
def state_hash(state: Words) -> int:
    key = 0
    for word in range(len(state)):
        key = mix(key + state[word] + 0x1E3779B97F4A7C15)
    return key
