"""A game's symmetries, applied to batches: more examples to learn from, and second opinions in play."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from plyground.games import Game
from plyground.games.kernels import Floats
from plyground.games.protocol import Symmetric

Predict: TypeAlias = Callable[[Floats], tuple[Floats, Floats]]
"""A network: from observations to logits and values."""


class View(NamedTuple):
    """One symmetry, as the place that each cell and each action of the image comes from."""

    cells: NDArray[np.intp]
    actions: NDArray[np.intp]

    def observations(self, observations: Floats) -> Floats:
        planes = observations.reshape(len(observations), observations[:1].size // len(self.cells), len(self.cells))
        return planes.take(self.cells, axis=2).reshape(observations.shape)


def views_of(game: Game) -> list[View]:
    symmetries = game.symmetries() if isinstance(game, Symmetric) else ()
    return [View(np.argsort(cells), np.argsort(actions)) for cells, actions in symmetries]


def averaged(network: Predict, views: list[View]) -> Predict:
    """A network's mean opinion of a position and its images. Its errors on them partly cancel."""

    def predict(observations: Floats) -> tuple[Floats, Floats]:
        count = len(observations)
        logits, values = network(np.concatenate([observations, *(view.observations(observations) for view in views)]))
        total, *images = logits.reshape(-1, count, logits.shape[1])
        for view, image in zip(views, images, strict=True):
            total[:, view.actions] += image
        return total / np.float32(1 + len(views)), values.reshape(-1, count).mean(axis=0)

    return predict if views else network
