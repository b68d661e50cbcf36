"""Gradient steps that refuse to take in a NaN, and whose state can be saved."""

import torch
from torch import Tensor

from plyground.agents.learning.network import Network
from plyground.agents.models import Arrays, prefixed, section
from plyground.agents.trainer import Diverged

MOMENTUM = 0.9


class Optimiser:
    """Adam; but convolution kernels follow Muon, whose extra cost is slight for matrices so small."""

    def __init__(self, network: Network, *, decay: float = 0, clip: float | None = 1) -> None:
        self.network, self.decay, self.clip = network, decay, clip
        self.parameters = list(network.parameters())
        hidden = [weight for weight in network.trunk.parameters() if weight.ndim == 4]
        self.momenta = {weight: torch.zeros_like(weight) for weight in hidden}
        others = [weight for weight in self.parameters if weight not in self.momenta]
        self.adam = torch.optim.AdamW(others, weight_decay=decay, fused=True)

    def descend(self, loss: Tensor, rate: float) -> None:
        for weight in self.parameters:
            weight.grad = None
        loss.backward()  # type: ignore[no-untyped-call]
        size = torch.nn.utils.clip_grad_norm_(self.parameters, self.clip or torch.inf, foreach=True)
        if not torch.isfinite(size + loss.detach()):
            raise Diverged("Training diverged: a loss is not a number. Try a lower learning_rate.")
        self.adam.param_groups[0]["lr"] = rate
        self.adam.step()
        with torch.no_grad():
            for weight, momentum in self.momenta.items():
                assert weight.grad is not None
                momentum.lerp_(weight.grad, 1 - MOMENTUM)
                direction = orthogonalise(weight.grad.lerp(momentum, MOMENTUM).flatten(1))
                size_of_adam = 0.2 * max(direction.shape) ** 0.5  # so that one rate serves both
                weight.mul_(1 - rate * self.decay).sub_(direction.view_as(weight), alpha=rate * size_of_adam)

    def state(self) -> Arrays:
        """The network's weights, with all that the optimiser remembers of them."""
        state = prefixed("weights", self.network.arrays())
        for index, weight in enumerate(self.parameters):
            memory = {"momentum": self.momenta[weight]} if weight in self.momenta else self.adam.state[weight]
            state |= prefixed(str(index), {name: part.cpu().numpy().copy() for name, part in memory.items()})
        return state

    def restore(self, state: Arrays) -> None:
        self.network.load(section("weights", state))
        for index, weight in enumerate(self.parameters):
            memory = {name: self.network.tensor(part.copy()) for name, part in section(str(index), state).items()}
            if weight in self.momenta:
                self.momenta[weight] = memory["momentum"]
            else:
                self.adam.state[weight] = memory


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
