"""CartPole-v1 to a mean of 475, against Stable-Baselines3 (pip install stable-baselines3).

    python benchmarks/control.py [PEER_SEEDS]

Both sides play their top action in the check of 100 fresh episodes. Our times include every check; the peer's
include none. The peer is checked every 2,000 steps, and given up on after 60 s.
"""

import math
import sys
import tempfile
import time
from statistics import fmean, median

import numpy as np
import torch
from stable_baselines3 import A2C, PPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.env_util import make_vec_env

from plyground.agents.environments import Environments
from plyground.arena.training import train
from plyground.games.tasks import load_task

TASK = "gym:id=CartPole-v1"
ZOO_PPO = {"n_steps": 32, "batch_size": 256, "gae_lambda": 0.8, "gamma": 0.98, "n_epochs": 20}
ZOO_PPO |= {"learning_rate": lambda left: 0.001 * left, "clip_range": lambda left: 0.2 * left}
PEERS = {  # the algorithm, its environments, its planned steps and its settings
    "PPO, RL Zoo": (PPO, 8, 100_000, ZOO_PPO),
    "A2C, RL Zoo": (A2C, 8, 500_000, {}),
    "PPO, defaults": (PPO, 1, 500_000, {}),
    "A2C, defaults": (A2C, 1, 500_000, {}),
}


class Check(BaseCallback):
    def __init__(self) -> None:
        super().__init__()
        self.environments, self.rng = Environments(load_task(TASK), 100), np.random.default_rng(0)
        self.due, self.solved, self.seconds, self.resumed = 2000, False, 0.0, time.perf_counter()

    def _on_step(self) -> bool:
        if self.num_timesteps >= self.due:
            self.seconds += time.perf_counter() - self.resumed
            self.solved = fmean(self.environments.evaluate(self._policy, self.rng)) >= 475
            self.due, self.resumed = self.due + 2000, time.perf_counter()
        return not self.solved and self.seconds < 60

    def _policy(self, observations):
        return np.eye(2)[self.model.predict(observations, deterministic=True)[0]]


def peer(name: str, seed: int) -> tuple[float, int]:
    algorithm, environments, steps, settings = PEERS[name]
    model = algorithm("MlpPolicy", make_vec_env("CartPole-v1", environments), seed=seed, device="cpu", **settings)
    model.learn(steps, check := Check())
    return check.seconds if check.solved else math.inf, model.num_timesteps


def ours(task: str, agent: str, seed: int) -> tuple[float, int]:
    with tempfile.TemporaryDirectory() as folder:
        result = train(task, agent, folder, seed=seed, minutes=3)
    return result.seconds if result.solved else math.inf, result.moves


def summarise(name: str, runs: list[tuple[float, int]]) -> float:
    times, steps = zip(*runs, strict=True)
    solved = sum(map(math.isfinite, times))
    print(
        f"{name}: {solved} of {len(runs)} solved, median {median(times):.2f} s, {median(steps):,.0f} steps", flush=True
    )
    return median(times)


if __name__ == "__main__":
    torch.set_num_threads(1)  # the faster setting for networks this small, on both sides
    best = summarise("actor-critic", [ours(TASK, "actor-critic", seed) for seed in range(10)])
    summarise("reinforce", [ours(TASK, "reinforce", seed) for seed in range(10)])
    seeds = range(int(sys.argv[1]) if sys.argv[1:] else 10)
    fastest = min(summarise(name, [peer(name, seed) for seed in seeds]) for name in PEERS)
    print(f"The actor-critic takes 1/{fastest / best:.1f} of the fastest peer's time.")
    for other in ("Acrobot-v1", "FrozenLake-v1"):
        summarise(f"actor-critic on {other}", [ours(f"gym:id={other}", "actor-critic", 0)])
