"""The policy-gradient update, shared by REINFORCE, the actor-critic and AlphaGo's third stage."""

import numpy as np
import torch

from plyground.agents.episodes import accumulate
from plyground.agents.experience import Experience
from plyground.agents.learning.optimiser import Optimiser
from plyground.agents.learning.replay import log_policy
from plyground.agents.policy import CriticTraining, PolicyTraining
from plyground.games.kernels import Floats


def update(optimiser: Optimiser, experience: Experience, settings: PolicyTraining, rate: float) -> dict[str, float]:
    """Make each move more likely in proportion to its advantage, and move the critic towards what happened."""
    network, steps = optimiser.network, len(experience.actions)
    logits, values = network(network.tensor(experience.observations))
    if isinstance(settings, CriticTraining):
        # From here on the critic's opinions are plain numbers, so no gradient flows through an advantage.
        expected, gae = values.detach().cpu().numpy().copy(), settings.gae
    else:
        expected, gae = _without_critic(experience, settings.discount), 1.0
    if not settings.bootstrap:
        expected[steps:] = 0
    advantages = experience.advantages(expected, settings.discount, gae)
    targets = network.tensor(advantages + expected[:steps])

    own = experience.own
    if not isinstance(settings, CriticTraining) and network.shape.bounded:
        own = own & _reaches_a_result(experience)  # nothing can say how a game that was cut off would end
    if settings.normalise and own.sum() > 1:
        # Where nothing has happened yet, the advantages are only the critic's noise: do not blow that up.
        floor = 1e-3 + (0.01 * abs(float(network.scales.usual_value)) if network.scales else 0)
        advantages = (advantages - advantages[own].mean()) / (advantages[own].std() + floor)
    shares = network.tensor((own / max(1, own.sum())).astype(np.float32))

    log_probabilities = log_policy(logits[:steps], network.tensor(experience.masks))
    chosen = log_probabilities.gather(1, network.tensor(experience.actions)[:, None])[:, 0]
    policy_loss = -(shares * network.tensor(advantages) * chosen).sum()
    entropy = -(shares * (log_probabilities.exp() * log_probabilities.clamp(min=-1e3)).sum(dim=1)).sum()
    loss, metrics = policy_loss - settings.entropy * entropy, {"policy_loss": policy_loss, "entropy": entropy}
    if isinstance(settings, CriticTraining):
        metrics["value_loss"] = torch.nn.functional.mse_loss(values[:steps], targets)
        loss = loss + metrics["value_loss"] / (network.scales.value_unit**2 if network.scales else 1)
    optimiser.descend(loss, rate)
    return {name: value.item() for name, value in metrics.items()}


def _without_critic(experience: Experience, discount: float) -> Floats:
    """Every step is expected to earn 0; but an episode that was cut off, to go on earning as episodes have."""
    expected = np.zeros(len(experience.observations), np.float32)
    expected[len(experience.actions) :] = experience.steady_value(discount)
    return expected


def _reaches_a_result(experience: Experience) -> np.ndarray:
    return accumulate(experience.carries == 0, np.abs(experience.carries), experience.followers) > 0
