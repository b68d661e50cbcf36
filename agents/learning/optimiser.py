"""Gradient steps that refuse to take in a NaN, and whose state can be saved."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw

from plyground.agents.learning.network import Network
from plyground.agents.models import Arrays, prefixed, section
from plyground.agents.trainer import Diverged

MOMENTUM = 0.9
ADAM_MEMORY = ("exp_avg", "exp_avg_sq", "step")


class Optimiser:
    """Adam; but convolution kernels follow Muon, whose extra cost is slight for matrices so small.

    It calls Adam as a function, since making a `torch.optim.Optimizer` spends a second on importing a compiler.
    """

    def __init__(self, network: Network, *, decay: float = 0, clip: float | None = 1) -> None:
        self.network, self.decay, self.clip = network, decay, clip
        self.memories = {weight: _fresh_memory(weight) for weight in network.parameters()}

    def descend(self, loss: Tensor, rate: float) -> None:
        for weight in self.memories:
            weight.grad = None
        loss.backward()  # type: ignore[no-untyped-call]
        gradients = {weight: weight.grad for weight in self.memories if weight.grad is not None}
        size = torch.nn.utils.clip_grad_norm_(list(gradients), self.clip or torch.inf)
        if not torch.isfinite(size + loss.detach()):
            raise Diverged("Training diverged: a loss is not a number. Try a lower learning_rate.")
        with torch.no_grad():
            for weight in [weight for weight in gradients if "momentum" in self.memories[weight]]:
                self._muon(weight, gradients.pop(weight), rate)
            self._adam(gradients, rate)

    def _adam(self, gradients: Mapping[Any, Tensor], rate: float) -> None:
        means, squares, steps = ([self.memories[weight][name] for weight in gradients] for name in ADAM_MEMORY)
        options: dict[str, Any] = {"beta1": MOMENTUM, "beta2": 0.999, "eps": 1e-8, "amsgrad": False, "maximize": False}
        weights, slopes = list(gradients), list(gradients.values())
        adamw(weights, slopes, means, squares, [], steps, fused=True, lr=rate, weight_decay=self.decay, **options)

    def _muon(self, weight: nn.Parameter, gradient: Tensor, rate: float) -> None:
        momentum = self.memories[weight]["momentum"].lerp_(gradient, 1 - MOMENTUM)
        direction = orthogonalise(gradient.lerp(momentum, MOMENTUM).flatten(1))
        size_of_adam = 0.2 * max(direction.shape) ** 0.5  # so that one rate serves both
        weight.mul_(1 - rate * self.decay).sub_(direction.view_as(weight), alpha=rate * size_of_adam)

    def state(self) -> Arrays:
        """The network's weights, with all that the optimiser remembers of them."""
        state = prefixed("weights", self.network.arrays())
        for index, memory in enumerate(self.memories.values()):
            state |= prefixed(str(index), {name: part.cpu().numpy().copy() for name, part in memory.items()})
        return state

    def restore(self, state: Arrays) -> None:
        self.network.load(section("weights", state))
        for index, memory in enumerate(self.memories.values()):
            memory |= {name: self.network.tensor(part.copy()) for name, part in section(str(index), state).items()}


def _fresh_memory(weight: Tensor) -> dict[str, Tensor]:
    if weight.ndim == 4:
        return {"momentum": torch.zeros_like(weight)}
    return {name: weight.new_zeros(() if name == "step" else weight.shape) for name in ADAM_MEMORY}


def orthogonalise(matrix: Tensor) -> Tensor:
    """Push every singular value towards 1, by Newton-Schulz steps with Muon's coefficients.

    `torch.optim.Muon` does this in bfloat16, which most laptop processors only emulate.
    """
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalise(matrix.T).T.contiguous()
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(4):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), matrix, beta=3.4445)
    return matrix
