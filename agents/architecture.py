"""The shape of a network, as settings. It needs no torch."""

import math
from collections.abc import Mapping
from typing import Any, Self

from pydantic import Field

from plyground.games import Settings

MOST_BLOCKS, MOST_LAYERS = 40, 33


def is_large(observation: tuple[int, ...]) -> bool:
    """Whether a game gets the learners' larger networks."""
    return math.prod(observation) > 100


class Architecture(Settings):
    observation: tuple[int, ...]
    actions: int
    planes: int | None = None
    channels: int = 0
    blocks: int = Field(0, le=MOST_BLOCKS)
    width: int = 128
    layers: int = Field(2, le=MOST_LAYERS)
    residual: bool = False
    critic: str = "shared"
    """`shared`: a value head on the trunk. `separate`: on a trunk of its own. `none`."""
    bounded: bool = True
    """Whether values pass through tanh."""
    scaled: bool = False
    """Whether inputs and values pass through scales that training measures, for a task with units of its own."""


class NetworkSettings(Settings):
    width: int | None = Field(None, ge=1, le=4096)
    """Units in each dense layer. Unset, it suits the size of the observation."""
    layers: int | None = Field(None, ge=1, le=MOST_LAYERS)
    """Dense hidden layers."""
    channels: int | None = Field(None, ge=0, le=512)
    """Channels of the residual convolutional tower that reads a game's planes; 0 for none."""
    blocks: int | None = Field(None, ge=0, le=MOST_BLOCKS)
    """Residual blocks in that tower."""
    planes: int | None = Field(None, ge=1)
    """Read only this many of the game's planes, to see what the others are worth."""

    def over(self, defaults: Mapping[str, Any]) -> Self:
        """These settings, with other defaults for those that were not given."""
        unset = type(self).model_fields.keys() - self.model_fields_set
        return self.model_copy(update={key: value for key, value in defaults.items() if key in unset})

    def shape(self, default: Architecture) -> Architecture:
        """A learner's default, changed by the settings that were given."""
        given = self.model_dump(include=set(NetworkSettings.model_fields), exclude_none=True)
        if len(default.observation) != 3:
            given |= {"channels": 0, "blocks": 0, "planes": None}
        return default.model_copy(update=given)
