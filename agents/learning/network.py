"""The one network: an optional convolutional tower, dense layers, a policy head and a value head."""

import math
from collections.abc import Mapping

import numpy as np
import torch
from pydantic import ValidationError
from torch import Tensor, nn

from plyground.agents.architecture import Architecture
from plyground.agents.models import Arrays, Model, prefixed, section
from plyground.games import Game, UserError
from plyground.games.kernels import Floats
from plyground.games.native import observation_shape


class Residual(nn.Module):
    def __init__(self, first: nn.Module, second: nn.Module) -> None:
        super().__init__()
        self.first, self.second = first, second

    def forward(self, features: Tensor) -> Tensor:
        change: Tensor = self.second(self.first(features).relu_())
        return change.add_(features).relu_()


class Scales(nn.Module):
    """Brings a control task's numbers to the size that a network learns well."""

    def __init__(self, observation: tuple[int, ...]) -> None:
        super().__init__()
        self.centre, self.spread = nn.Buffer(torch.zeros(observation)), nn.Buffer(torch.ones(observation))
        self.usual_value, self.value_unit = nn.Buffer(torch.tensor(0.0)), nn.Buffer(torch.tensor(1.0))

    def follow(self, observations: Tensor, share: float) -> None:
        """Move the inputs' running mean and deviation towards those of a batch. Flags are left as they are."""
        amounts = ((observations != 0) & (observations != 1)).any(dim=0) * share
        self.centre.lerp_(observations.mean(dim=0), amounts)
        self.spread.lerp_((observations - self.centre).square().mean(dim=0).sqrt() + 0.01, amounts)

    def expect(self, value: float) -> None:
        """Start the critic out at `value`, so that only a surprise gives an advantage."""
        self.usual_value.fill_(value)
        self.value_unit.fill_(max(1.0, abs(value) / 50))


def trunk(shape: Architecture) -> nn.Sequential:
    planes, *board = shape.observation
    planes = min(planes, shape.planes or planes)
    parts: list[nn.Module] = []

    def convolution(inputs: int = shape.channels) -> nn.Module:
        return nn.Conv2d(inputs, shape.channels, 3, padding=1)

    def dense(inputs: int = shape.width) -> nn.Module:
        return nn.Linear(inputs, shape.width)

    if shape.channels:
        parts += [convolution(planes), nn.ReLU(inplace=True)]
        parts += [Residual(convolution(), convolution()) for _ in range(shape.blocks)]
        planes = shape.channels
    parts += [nn.Flatten(), dense(planes * math.prod(board)), nn.ReLU(inplace=True)]
    pairs = (shape.layers - 1) // 2 if shape.residual else 0
    parts += [Residual(dense(), dense()) for _ in range(pairs)]
    for _ in range(shape.layers - 1 - 2 * pairs):
        parts += [dense(), nn.ReLU(inplace=True)]
    return nn.Sequential(*parts)


class Network(nn.Module):
    """From observations to a logit for every action, and a value for the mover."""

    def __init__(self, shape: Architecture, rng: np.random.Generator | None = None) -> None:
        super().__init__()
        self.shape = shape
        self.trunk = trunk(shape)
        self.critic = trunk(shape) if shape.critic == "separate" else None
        self.policy = nn.Linear(shape.width, shape.actions)
        self.value = nn.Linear(shape.width, 1) if shape.critic != "none" else None
        self.scales = Scales(shape.observation) if shape.scaled else None
        if rng:
            self._initialise(rng)

    def forward(self, observations: Tensor, *, valued: bool = True) -> tuple[Tensor, Tensor]:
        if self.scales:
            observations = (observations - self.scales.centre) / self.scales.spread
        if self.shape.planes:
            observations = observations[:, : self.shape.planes]
        if self.shape.channels:
            observations = observations.contiguous(memory_format=torch.channels_last)
        features = self.trunk(observations)
        logits = self.policy(features)
        if self.value is None or not valued:
            return logits, logits.new_zeros(len(logits))
        values = self.value(self.critic(observations) if self.critic else features)[:, 0]
        if self.scales:
            return logits, self.scales.usual_value + self.scales.value_unit * values
        return logits, values.tanh() if self.shape.bounded else values

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.policy.weight.device)

    def predict(self, observations: Floats) -> tuple[Floats, Floats]:
        with torch.inference_mode():
            logits, values = self(self.tensor(observations).to(self.policy.weight.dtype))
            return logits.float().cpu().numpy(), values.float().cpu().numpy()

    def logits(self, observations: Floats) -> Floats:
        """The policy alone, which spares a separate critic's work."""
        with torch.inference_mode():
            return self.forward(self.tensor(observations), valued=False)[0].cpu().numpy()

    def arrays(self) -> Arrays:
        """A copy of the weights."""
        return {name: weight.cpu().numpy().copy() for name, weight in self.state_dict().items()}

    def load(self, arrays: Arrays) -> "Network":
        self.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})
        return self

    @torch.no_grad()
    def grown(self, shape: Architecture, rng: np.random.Generator) -> "Network":
        """A network with a wider or deeper tower, which starts out with the same opinions as this one.

        Old units take nothing from new ones yet, and new blocks add nothing yet to what passes through them.
        """
        larger = Network(shape, rng).to(self.policy.weight.device)
        for block in larger.modules():
            if isinstance(block, Residual):
                block.get_parameter("second.weight").zero_()
        for kind in (nn.Conv2d, nn.Linear):
            layers = ([part for part in network.modules() if isinstance(part, kind)] for network in (self, larger))
            for old, new in zip(*layers, strict=False):
                outputs, inputs = old.weight.shape[:2]
                new.weight[:outputs] = 0
                new.weight[:outputs, :inputs] = old.weight
                new.get_parameter("bias")[:outputs] = old.get_parameter("bias")
        return larger

    @torch.no_grad()
    def _initialise(self, rng: np.random.Generator) -> None:
        """He's initialisation from the run's own generator. Heads and residual branches start small."""
        quiet = [self.policy, self.value, *(part.second for part in self.modules() if isinstance(part, Residual))]
        for layer in self.modules():
            if isinstance(layer, nn.Linear | nn.Conv2d) and layer.bias is not None:
                spread = math.sqrt(2 / layer.weight[0].numel()) * (0.05 if layer in quiet else 1)
                layer.weight.copy_(torch.from_numpy(rng.normal(0, spread, layer.weight.shape)))
                layer.bias.zero_()


def weights_of(networks: Mapping[str, Network]) -> Arrays:
    return {key: array for name, net in networks.items() for key, array in prefixed(name, net.arrays()).items()}


def load_network(model: Model, name: str, game: Game | None = None) -> Network:
    """One of a model's networks, ready to play `game`."""
    torch.set_num_threads(1)  # batches in play are too small to share, and a tournament has a core a game
    try:
        shape = Architecture.model_validate(model.metadata.networks[name])
        with torch.device("meta"):  # a header can claim any size: allocate only what the file really holds
            network = Network(shape)
        weights = {key: torch.tensor(array).float() for key, array in section(name, model.arrays).items()}
        network.load_state_dict(weights, assign=True)
    except (KeyError, ValidationError, RuntimeError) as error:
        raise UserError(f"The model is damaged: its part {name!r} is missing or has the wrong shape.") from error
    if game and (shape.observation, shape.actions) != (tuple(observation_shape(game)), game.action_count):
        raise UserError(f"The model is for another version of {model.metadata.game}: its shapes differ.")
    return network
