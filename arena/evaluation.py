"""A policy that learnt a control task: its reward over fresh episodes, and a look at it."""

import os
import warnings
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from statistics import fmean, pstdev
from typing import Any, NamedTuple

import numpy as np
from gymnasium.error import DependencyNotInstalled
from numpy.typing import NDArray
from PIL import Image

from plyground.agents.environments import Environments
from plyground.agents.learning.network import load_network
from plyground.agents.models import read_model
from plyground.arena.elo import Z95
from plyground.games import Spec, UserError
from plyground.games.control import ControlTask

TOGETHER = 100
MOST_FRAMES = 1000


class Evaluation(NamedTuple):
    task: str
    episodes: int
    mean: float
    deviation: float
    low: float
    high: float
    """With `low`, the 95% interval of the mean."""
    threshold: float | None


class Controller:
    """A trained policy, playing its top action."""

    def __init__(self, model: Path) -> None:
        loaded = read_model(model)
        spec = Spec.parse(loaded.metadata.game)
        if spec.name != "gym":
            raise UserError(f"{model} plays {spec}. Use `grade` or `tournament` for a game's model.")
        if ":" in spec.options.get("id", ""):  # Gymnasium would import the module before the colon
            raise UserError(f"{model} names a module to import ({spec.options['id']}); a model may not do that.")
        self.task = ControlTask(spec)
        self.network = load_network(loaded, "network")

    def evaluate(self, episodes: int = 100, seed: int = 0) -> Evaluation:
        rng, returns = np.random.default_rng(seed), list[float]()
        while len(returns) < episodes:
            batch = Environments(self.task, min(TOGETHER, episodes - len(returns)))
            returns += batch.evaluate(self.network.logits, rng)
        mean, deviation = fmean(returns), pstdev(returns)
        reach = Z95 * deviation / max(1, episodes - 1) ** 0.5
        return Evaluation(self.task.key, episodes, mean, deviation, mean - reach, mean + reach, self.task.threshold)

    def frames(self, seed: int = 0) -> Iterator[tuple[NDArray[np.uint8], float]]:
        """One episode's pictures, each with the seconds for which to show it."""
        for driver in ("SDL_VIDEODRIVER", "SDL_AUDIODRIVER"):  # pygame would look for a screen and speakers
            os.environ.setdefault(driver, "dummy")
        with warnings.catch_warnings(action="ignore"), self.task.single(render_mode="rgb_array") as environment:
            if "rgb_array" not in environment.metadata.get("render_modes", ()):
                raise UserError(f"{self.task.key} cannot draw itself.")
            observation, over = environment.reset(seed=seed)[0], False
            while True:
                try:
                    picture: Any = environment.render()
                except DependencyNotInstalled as error:
                    raise UserError(f"Gymnasium cannot draw it: {error}") from error
                yield picture, 1 / environment.metadata.get("render_fps", 30)
                if over:
                    return
                logits = self.network.logits(self.task.features(np.array([observation])))
                observation, _, ended, cut, _ = environment.step(int(logits.argmax()) + self.task.first_action)
                over = ended or cut

    def save_gif(self, path: Path, seed: int = 0) -> None:
        frames = list(
            islice(
                ((Image.fromarray(picture).quantize(64), pause) for picture, pause in self.frames(seed)), MOST_FRAMES
            )
        )
        (first, pause), rest = frames[0], [image for image, _ in frames[1:]]
        try:
            first.save(path, "GIF", save_all=True, append_images=rest, duration=max(20, 1000 * pause), loop=0)
        except OSError as error:
            raise UserError(f"Cannot write {path}: {error.strerror}.") from error
