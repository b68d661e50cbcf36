"""Where networks run, and in which precision."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from functools import cache
from timeit import repeat

import numpy as np
import torch

from plyground.agents.architecture import Architecture
from plyground.agents.learning.network import Network
from plyground.games import UserError
from plyground.games.errors import suggest


def resolve_device(name: str) -> str:
    """`auto` is CUDA or MPS where there is one, else the processor."""
    present = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    present = ["cuda"] * bool(present) + present + ["mps"] * torch.backends.mps.is_available() + ["cpu"]
    if name.lower() not in ("auto", *present):
        raise UserError(f"This machine has no device {name!r}. {suggest(name, ['auto', *present])}")
    return present[0] if name.lower() == "auto" else name.lower()


@contextmanager
def torch_threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


@cache
def fastest_precision(shape: Architecture, device: str) -> str:
    """bfloat16 where this processor runs the network clearly faster in it; most only emulate it."""
    if device != "cpu":
        return "float32"
    network, observations = Network(shape), np.zeros((64, *shape.observation), np.float32)

    def seconds(candidate: Network) -> float:
        return min(repeat(lambda: candidate.predict(observations), number=1, repeat=3))

    return "bfloat16" if 1.5 * seconds(deepcopy(network).bfloat16()) < seconds(network) else "float32"
