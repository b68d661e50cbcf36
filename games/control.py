"""Gymnasium environments as tasks to learn. They have one player and chance, so they are not `Game`s."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from numpy.typing import NDArray

from plyground.games.errors import UserError
from plyground.games.plugins import describe
from plyground.games.specs import Spec

MOST_INPUTS = 1_000_000
STEP_LIMIT = 10_000
"""Ends the episodes of an environment that has no limit of its own."""


class ControlTask:
    """`gym:id=CartPole-v1`. Any other option goes to the environment's constructor."""

    def __init__(self, spec: Spec) -> None:
        if "id" not in spec.options:
            raise UserError("gym needs an environment's id, such as gym:id=CartPole-v1.")
        self.key = str(Spec("gym", dict(sorted(spec.options.items()))))
        self._id = spec.options["id"]
        self._options = {key: _typed(text) for key, text in spec.without("id").options.items()}
        try:
            with self.single() as environment:
                actions, self._space = environment.action_space, environment.observation_space
                assert environment.spec is not None
                self.is_vectorised = environment.spec.vector_entry_point is not None
                self.threshold = environment.spec.reward_threshold
                self._options.setdefault("max_episode_steps", environment.spec.max_episode_steps or STEP_LIMIT)
        except Exception as error:
            raise UserError(f"Gymnasium cannot make {self._id}: {describe(error)}") from error
        if not isinstance(actions, spaces.Discrete):
            raise UserError(f"{self._id} has the action space {actions}; the learners need a Discrete one.")
        if not isinstance(self._space, spaces.Box | spaces.Discrete):
            raise UserError(f"{self._id} has the observation space {self._space}; it must be Box or Discrete.")
        self.action_count, self.first_action = int(actions.n), int(actions.start)
        self.observation_shape = (spaces.flatdim(self._space),)
        if self.observation_shape[0] > MOST_INPUTS:
            raise UserError(f"{self._id} has the observation space {self._space}: over {MOST_INPUTS:,} inputs.")

    def single(self, **options: Any) -> gymnasium.Env[Any, Any]:
        return gymnasium.make(self._id, **self._options | options)

    def many(self, count: int, max_steps: int | None = None) -> VectorEnv[Any, Any, Any]:
        """Environments that step together. The step after an episode's last ignores its action and resets."""
        options: dict[str, Any] = self._options | ({"max_episode_steps": max_steps} if max_steps else {})
        try:
            environments = gymnasium.make_vec(self._id, count, **options)
            if environments.metadata.get("autoreset_mode") == AutoresetMode.NEXT_STEP:
                return environments
            environments.close()
        except TypeError:  # its own vector version lacks one of the options
            pass
        return gymnasium.make_vec(self._id, count, "sync", **options)

    def features(self, observations: NDArray[Any]) -> NDArray[np.float32]:
        """A batch of observations as a network's input: flattened, or one-hot."""
        if isinstance(self._space, spaces.Discrete):
            return np.asarray(observations[:, None] - self._space.start == np.arange(self._space.n), np.float32)
        scale = 1 / 255 if self._space.dtype == np.uint8 else 1
        return observations.reshape(len(observations), -1).astype(np.float32) * np.float32(scale)


def _typed(text: str) -> Any:
    """A constructor's option has no declared type, so it is read as a truth value or a number if it is one."""
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    for number in (int, float):
        if "_" not in text:
            try:
                return number(text)
            except ValueError:
                continue
    return text
