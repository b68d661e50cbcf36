"""A compiled game's random playout, with its own kernels built in, which spares two calls at each ply."""

from functools import cache
from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from plyground.games.compiling import c_function, helper
from plyground.games.kernels import ONGOING, OUTCOME, SIGNATURES, Kernels, Words

_inline = cache(helper)


@intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
def _stack_words(_: Any, count: Any) -> Any:
    """Room for a constant number of words, until the caller returns."""

    def generate(context: Any, builder: Any, *_: Any) -> Any:
        return cgutils.alloca_once(builder, context.get_value_type(types.int64), size=count.literal_value)

    return types.CPointer(types.int64)(count), generate


@cache
def playout_address(kernels: Kernels, action_count: int) -> int:
    legal, play = _inline(kernels.legal), _inline(kernels.play)

    def playout(state: Words, plies: int, seed: int) -> None:
        actions = _stack_words(action_count)
        for _ in range(plies):
            count = legal(state, actions)
            seed = seed * 6364136223846793005 + 1442695040888963407  # Knuth's generator; its top bits are good
            play(state, actions[(seed >> 32 & 0xFFFFFFFF) * count >> 32])
            if state[OUTCOME] != ONGOING:
                break

    address: int = c_function(playout, SIGNATURES["playout"], (legal.__module__, play.__module__)).address
    return address
