"""A Dask cluster on loopback against local workers, and how many workers one coordinator or one learner can feed.

python -m benchmarks.cluster
"""

import os
import pickle
import time
from concurrent.futures import Executor, Future
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil

from plyground.agents.alphazero import AlphaZero
from plyground.agents.architecture import Architecture
from plyground.agents.learning.selfplay import Job, self_play
from plyground.agents.models import load_model, section
from plyground.agents.trainer import Resources, Step
from plyground.arena.cluster import Cluster
from plyground.arena.jobs import JOB_SECONDS, Report, play_job
from plyground.arena.luggage import pack
from plyground.arena.records import Played
from plyground.arena.schedule import Plan
from plyground.arena.tournament import run_tournament
from plyground.arena.workers import pack_call
from plyground.games import Spec, load_game
from tests.arena.dask_cluster import DaskCluster
from tests.arena.helpers import plays

GAME, AGENTS, PLAN = "connect-four", ["mcts:simulations=8000", "mcts:simulations=7000"], Plan(games=500)
PLAYED = Played(1.0, " ".join("44444433333355555526"), "rules", 4, (0.03, 0.03), (8, 8))


class Simulated(Executor):
    """Workers that answer at once. Jobs and answers are still pickled, as on their way through a network."""

    def __init__(self, function, answer):
        self.function, self.answer = function, answer

    def submit(self, function, /, *arguments):
        pack_call(function, *arguments)
        future = Future()
        future.set_result(pickle.loads(self.answer(*arguments)) if function is self.function else function(*arguments))
        return future


def against_local(folder, cluster):
    local = run_tournament(GAME, AGENTS, PLAN, db=folder / "local.db", workers=2)
    far = run_tournament(GAME, AGENTS, PLAN, db=folder / "far.db", scheduler=cluster.address)
    print(f"{local.done} games of {2000 * local.seconds / local.done:.0f} ms on two workers, start-up included:")
    print(
        f"  {local.done / local.seconds:.1f} a second locally; the cluster, {local.seconds / far.seconds:.1%} of that"
    )

    def kill_halfway(progress):
        if 2 * progress.done > progress.total:
            cluster.workers[0].kill()

    run_tournament(GAME, AGENTS, PLAN, db=folder / "killed.db", scheduler=cluster.address, report=kill_halfway)
    assert cluster.workers[0].poll() is not None
    for name in ("far", "killed"):
        print(f"  the same games, {name}: {plays(folder / f'{name}.db') == plays(folder / 'local.db')}")


def seconds_for_each_job(cluster, jobs=1500):
    """The processor time of the coordinator and of the scheduler, for jobs that do nothing."""
    scheduler = psutil.Process(cluster.scheduler.pid)
    with Cluster(cluster.address, pack(Spec(GAME))) as executor:
        ours, theirs = time.process_time(), sum(scheduler.cpu_times()[:2])
        for _ in range(jobs // 50):
            for future in [executor.submit(int) for _ in range(50)]:
                future.result()
        return (time.process_time() - ours) / jobs, (sum(scheduler.cpu_times()[:2]) - theirs) / jobs


def coordinator(folder, dask_seconds):
    def report(job):
        return pickle.dumps(Report([PLAYED._replace() for _ in job.numbers]))

    executor, db = Simulated(play_job, report), folder / "simulated.db"
    outcome = run_tournament(GAME, ["random"] * 20, Plan(games=2000), db=db, workers=64, executor=executor)
    rate, (ours, schedulers) = outcome.done / outcome.seconds, dask_seconds
    print(f"one coordinator stores {rate:,.0f} games a second")
    print(f"  Dask takes {1000 * ours:.1f} ms a job of its time, and {1000 * schedulers:.1f} ms of the scheduler's")
    for game_seconds in (0.001, 0.05, 5):
        job_seconds = max(JOB_SECONDS, game_seconds)
        busy = max(ours / job_seconds + 1 / game_seconds / rate, schedulers / job_seconds)
        print(f"  at {game_seconds:g} s a game, that feeds {1 / busy:,.0f} workers")


def learner():
    game, settings = load_game(GAME), AlphaZero.Training(growth=False)
    model = load_model(game, None, "alphazero")
    shape, rng = Architecture(**model.metadata.networks["network"]), np.random.default_rng(0)
    settings = settings.model_copy(update={"channels": shape.channels, "blocks": shape.blocks})
    harvest = self_play(Job(game, shape, section("network", model.arrays), settings, 512, rng))
    made, sent = len(harvest.examples.values) / harvest.seconds, pickle.dumps(harvest)
    print(f"one worker makes {made:,.0f} positions a second, at {settings.simulations} simulations a move")

    def intake(reuse, actors, iterations):
        resources = Resources(executor=Simulated(self_play, lambda _: sent), actors=actors, is_remote=True)
        trainer = AlphaZero.trainer(game, settings.model_copy(update={"reuse": reuse}), resources)
        trainer.iterate(Step(0, rng, 0, None))
        started = time.perf_counter()
        moves = sum(trainer.iterate(Step(1, rng, 0, None)).moves for _ in range(iterations))
        return moves / (time.perf_counter() - started)

    for doing, rate in (("takes in", intake(1e-9, 64, 5)), ("learns once from", intake(1, 2, 2))):
        print(f"  a learner on one core {doing} {rate:,.0f} a second: the work of {rate / made:,.1f} workers")


if __name__ == "__main__":
    with TemporaryDirectory() as os.environ["PLYGROUND_HOME"]:
        home = Path(os.environ["PLYGROUND_HOME"])
        run_tournament(GAME, AGENTS, Plan(games=2))  # fills the compile cache
        with DaskCluster(home) as loopback:
            overheads = seconds_for_each_job(loopback)
            against_local(home, loopback)
        coordinator(home, overheads)
        learner()
