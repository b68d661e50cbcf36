"""`train`: run any learner's trainer to a budget, measuring and saving as it goes."""

import shlex
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from threading import Event
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from plyground.agents.models import Metadata
from plyground.agents.registry import agent_name, agent_plugin
from plyground.agents.runs import RunFolder, as_begun
from plyground.agents.trainer import HasPolicy, Resources, Staged, Step, Trainer
from plyground.arena.catalogue import learners
from plyground.arena.judges import ControlJudge, GameJudge, Judge, Verdict
from plyground.arena.luggage import pack
from plyground.arena.processes import usable_cores
from plyground.arena.workers import Workers
from plyground.games import Game, Spec, UserError, registry
from plyground.games.native import native
from plyground.games.tasks import Task, load_task, task_key

DEFAULT_MINUTES = 10.0
SMALL_STAGED_MINUTES = 0.5
"""The default for a learner that cannot stop early, on a game small enough to list."""
SAVE_SECONDS = 20.0


class Progress(NamedTuple):
    iteration: int
    episodes: int
    moves: int
    seconds: float
    fraction: float
    stage: str
    metrics: dict[str, float]


class TrainingResult(NamedTuple):
    model: Path
    episodes: int
    seconds: float
    solved: bool | None
    moves: int
    iterations: int
    metrics: dict[str, float]
    """The latest value of each."""


class Limit(NamedTuple):
    """A run's whole budget, counting what was spent before it was resumed. It ends at the first that is reached."""

    seconds: float | None
    iterations: int | None
    episodes: int | None

    def fraction(self, done: Metadata) -> float:
        spent = (done.seconds, done.iterations, done.episodes)
        return max(part / whole for part, whole in zip(spent, self, strict=True) if whole)


def train(
    game_spec: str,
    agent_spec: str,
    out: Path | str,
    *,
    minutes: float | None = None,
    iterations: int | None = None,
    seed: int = 0,
    device: str = "auto",
    workers: int | None = None,
    scheduler: str | None = None,
    keep_going: bool = False,
    stop: Event | None = None,
    report: Callable[[Progress], None] | None = None,
) -> TrainingResult:
    """Train into the folder `out`, or resume the same run there.

    A run ends when the task is solved, unless it counts iterations or is told to keep going. With a
    `scheduler`, self-play runs on that Dask cluster, and the `workers` here all learn.
    """
    if minutes is not None and iterations is not None:
        raise UserError("Give --minutes or --iterations, not both.")
    if not 0 < (minutes if minutes is not None else 1 if iterations is None else iterations) < 1e9:
        raise UserError("--minutes and --iterations must be above 0, and below a billion.")
    task, spec, out = load_task(game_spec), Spec.parse(agent_spec).without("label"), Path(out).expanduser()
    learner = _learner(spec.name, task)
    training = as_begun(spec, out).validate(learner.Training)
    training = training.for_task(task) if hasattr(training, "for_task") else training
    workers = workers or usable_cores()
    if scheduler is not None and not getattr(learner, "plays_on_clusters", False):
        raise UserError(f"{spec.name} plays its games where it learns, so it takes no scheduler. alphazero does.")
    with _actors(task, workers, scheduler) as (executor, actors), _disk_errors(out):
        from plyground.agents.learning.devices import resolve_device

        resources = Resources(seed, resolve_device(device), workers, executor, actors, scheduler is not None)
        trainer: Trainer = learner.trainer(task, training, resources)
        judge = _judge(task, trainer, seed, stop)
        is_staged = isinstance(trainer, Staged)
        default = SMALL_STAGED_MINUTES if is_staged and judge and judge.can_tell else DEFAULT_MINUTES
        limit = Limit(
            None if iterations else 60 * (minutes or default), iterations, getattr(training, "episodes", None)
        )
        budget = ["--iterations", str(iterations)] if iterations else ["--minutes", f"{minutes or default:g}"]
        flags = [*budget, "--seed", str(seed), "--workers", str(workers), *["--keep-going"] * keep_going]
        wanted = Metadata(
            game=task_key(task),
            agent=agent_name(learner),
            settings=training.model_dump(mode="json") | ({"budget": " ".join(budget)} if is_staged else {}),
            seed=seed,
            command=shlex.join(["plyground", "train", game_spec, agent_spec, *flags]),
            networks=dict(trainer.networks),
        )
        until_solved = not (iterations or keep_going or is_staged or limit.episodes)
        with RunFolder(out) as folder:
            run = _Run(trainer, judge, folder, folder.begin(wanted, trainer))
            while limit.fraction(run.done) < 1 and not (stop and stop.is_set()):
                if until_solved and run.done.solved:
                    break
                progress = run.iterate(limit)
                if report:
                    report(progress)
            return run.conclude()


class _Run:
    def __init__(self, trainer: Trainer, judge: Judge | None, folder: RunFolder, done: Metadata) -> None:
        self.trainer, self.judge, self.folder, self.done = trainer, judge, folder, done
        self.policy: Any = getattr(trainer, "logits", None)
        self.latest: dict[str, float] = {}
        self.started = perf_counter() - done.seconds
        self.saved_at = self.kept_at = done.seconds

    def iterate(self, limit: Limit) -> Progress:
        done = self.done
        rng = np.random.default_rng([done.seed, done.iterations, 0])
        gain = self.trainer.iterate(Step(done.iterations, rng, limit.fraction(done), limit.seconds))
        verdict = self.judge.follow(self.policy, gain, done.iterations) if self.judge else Verdict({})
        done.solved, done.networks = verdict.solved, dict(self.trainer.networks)
        done.iterations += 1
        done.episodes += gain.episodes
        done.moves += gain.moves
        done.seconds = round(perf_counter() - self.started, 3)

        metrics = {name: float(f"{value:.5g}") for name, value in {**gain.metrics, **verdict.metrics}.items()}
        self.latest |= metrics
        fraction = round(min(1.0, limit.fraction(done)), 4)
        progress = Progress(done.iterations, done.episodes, done.moves, done.seconds, fraction, gain.stage, metrics)
        self.folder.record(_flat(progress) | ({"returns": list(gain.returns)} if gain.returns else {}))
        if done.seconds > self.saved_at + SAVE_SECONDS:
            self.folder.save(done, self.trainer)
            self.saved_at = done.seconds
        if done.seconds > 1.15 * self.kept_at + 1:
            self.folder.keep_checkpoint(done, self.trainer)
            self.kept_at = done.seconds
        return progress

    def conclude(self) -> TrainingResult:
        done = self.done
        if self.judge and not done.solved:  # the last quick look may have skipped the full check
            done.solved = self.judge.is_solved(self.policy, done.iterations)
        self.folder.save(done, self.trainer)
        self.folder.keep_checkpoint(done, self.trainer)
        path = self.folder.path
        return TrainingResult(path, done.episodes, done.seconds, done.solved, done.moves, done.iterations, self.latest)


def _flat(progress: Progress) -> dict[str, Any]:
    row = progress._asdict()
    metrics: dict[str, Any] = row.pop("metrics")
    return row | metrics


def _learner(name: str, task: Task) -> Any:
    plugin = agent_plugin(name)
    if not hasattr(plugin, "trainer"):
        raise UserError(f"{name} does not learn. These do: {', '.join(learners())}.")
    if not isinstance(task, Game) and not hasattr(plugin.Training, "for_control"):
        raise UserError(f"{name} searches, so it needs a game. Try actor-critic or reinforce on {task.key}.")
    return plugin


def _judge(task: Task, trainer: Trainer, seed: int, stop: Event | None) -> Judge | None:
    if not isinstance(trainer, HasPolicy):
        return None
    return GameJudge(task) if isinstance(task, Game) else ControlJudge(task, seed, stop)


@contextmanager
def _actors(task: Task, workers: int, scheduler: str | None) -> Iterator[tuple[Executor | None, int]]:
    """Where self-play runs, and how many jobs at once. Without a cluster, half of the cores play."""
    if not isinstance(task, Game) or (workers == 1 and scheduler is None):
        yield None, 1
        return
    actors = workers - workers // 2
    executor: Executor
    if scheduler is not None:
        from plyground.arena.cluster import Cluster

        executor = cluster = Cluster(scheduler, pack(Spec.parse(registry.game_spec(task))))
        actors = max(1, cluster.threads())
    else:  # compiled rules and torch release the GIL, so threads are enough; plain-Python rules need processes
        executor = ThreadPoolExecutor(workers) if native(task).is_compiled else Workers(actors)
    try:
        yield executor, actors
    finally:
        executor.shutdown(cancel_futures=True)


@contextmanager
def _disk_errors(out: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError(f"Cannot write to {out}: {error.strerror}. Any earlier save there is whole.") from error
