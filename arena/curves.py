"""What a training run's record says: its metrics as curves, and the Elo of its checkpoints."""

from collections.abc import Callable, Iterable, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from plyground.agents import AGENTS, load_agent
from plyground.agents.models import MODEL_FILE, Metadata, read_model
from plyground.agents.runs import METRICS_FILE, checkpoints, read_metrics
from plyground.arena.match import play_match
from plyground.arena.openings import random_openings, usual_plies
from plyground.arena.ratings import rate
from plyground.arena.results import result_of
from plyground.games import Game, Spec, UserError

AXES = {"episode": "episodes", "step": "moves", "second": "seconds"}
BOOKKEEPING = {"iteration", "fraction", "stage", "returns", "reward", *AXES.values()}
WINDOW = 20
"""Episodes in each point of a reward curve."""
FIXED_AGENTS = ("random", "rule", "mcts:simulations=100", "mcts:simulations=1000", "mcts:simulations=10000")
CHECKPOINT_SIMULATIONS = 100


class Curve(NamedTuple):
    x: NDArray[Any]
    y: NDArray[Any]
    band: tuple[NDArray[Any], NDArray[Any]] | None = None
    """Its lower and upper edge."""

    @classmethod
    def of_samples(cls, x: NDArray[Any], samples: Iterable[NDArray[Any]]) -> "Curve":
        """The mean of the samples at each x, within a band of one standard deviation."""
        mean, deviation = np.array([(each.mean(), each.std()) for each in samples]).T
        return cls(x, mean, (mean - deviation, mean + deviation))


class Run(NamedTuple):
    folder: Path
    metadata: Metadata
    rows: list[dict[str, Any]]

    def curves(self, axis: str) -> dict[str, Curve]:
        curves = {"reward": reward} if (reward := self._reward(axis)) else {}
        for name in dict.fromkeys(name for row in self.rows for name in row if name not in BOOKKEEPING):
            points = np.array([(row[axis], row[name]) for row in self.rows if name in row])
            curves[name] = Curve(*points.T)
        return curves

    def _reward(self, axis: str) -> Curve | None:
        """The mean and the standard deviation of the last `WINDOW` episodes, at each episode."""
        returns = np.array([value for row in self.rows for value in row.get("returns", ())])
        if not len(returns):
            return None
        ends = np.unique(np.linspace(1, len(returns), 2000).astype(int))
        windows = [returns[max(0, end - WINDOW) : end] for end in ends]
        episodes, places = ([0, *(row[key] for row in self.rows)] for key in ("episodes", axis))
        x = np.interp(ends, episodes, places)
        return Curve.of_samples(x, windows)


def find_runs(folders: Sequence[Path]) -> list[Run]:
    """The runs in these folders, or else one level down, where `train --seeds` puts them."""
    runs = []
    for folder in folders:
        found = list(folder.glob(METRICS_FILE)) or sorted(folder.glob(f"*/{METRICS_FILE}"))
        if not found:
            raise UserError(f"{folder} holds no training run: it has no {METRICS_FILE}.")
        for record in found:
            metadata = read_model(record.with_name(MODEL_FILE), with_arrays=False).metadata
            runs.append(Run(record.parent, metadata, read_metrics(record.parent)))
    return runs


def across_seeds(curves: Sequence[Curve]) -> Curve:
    """The mean and its band of one standard deviation. A run that ended early keeps its last value."""
    if len(curves) == 1:
        return curves[0]
    x = np.linspace(min(curve.x[0] for curve in curves), max(curve.x[-1] for curve in curves), 500)
    values = np.array([np.interp(x, curve.x, curve.y) for curve in curves])
    return Curve.of_samples(x, values.T)


def checkpoint_elos(
    game: Game, runs: Sequence[Run], axis: str, games: int, report: Callable[[float], None]
) -> tuple[list[Curve], dict[str, float]]:
    """Each run's Elo by checkpoint with its 95% interval, and the fixed agents' own. `random` is 0."""
    openings = random_openings(game, (games + 1) // 2, usual_plies(game))
    fixed = {spec: load_agent(spec, game) for spec in FIXED_AGENTS}
    matches = [
        (one, other, play_match(game, fixed[one], fixed[other], openings)) for one, other in combinations(fixed, 2)
    ]
    kept = [checkpoints(run.folder) or [run.folder / MODEL_FILE] for run in runs]
    queue = [(run, path) for run, paths in zip(runs, kept, strict=True) for path in paths]
    for done, (run, path) in enumerate(queue):
        report(done / len(queue))
        searches = "simulations" in AGENTS.load(run.metadata.agent).Settings.model_fields
        options = {"model": path} | ({"simulations": CHECKPOINT_SIMULATIONS} if searches else {})
        agent = load_agent(Spec(run.metadata.agent, options), game)
        matches += [(str(path), spec, play_match(game, agent, fixed[spec], openings, seed=done)) for spec in fixed]
    results = (
        result_of(*((one, other) if number % 2 == 0 else (other, one)), played, number // 2)
        for one, other, match in matches
        for number, played in enumerate(match.games)
    )
    ratings = rate(results, anchor=("random", 0))

    def curve(paths: list[Path]) -> Curve:
        x = [getattr(read_model(path, with_arrays=False).metadata, axis) for path in paths]
        elo, low, high = np.array([(row.elo, row.low, row.high) for path in paths for row in [ratings[str(path)]]]).T
        return Curve(np.array(x), elo, (low, high))

    return list(map(curve, kept)), {spec: ratings[spec].elo for spec in fixed}
