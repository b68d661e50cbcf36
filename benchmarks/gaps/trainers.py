"""Each trainer on one core, beside the time that it spends inside its networks."""

import time
from contextlib import contextmanager
from unittest.mock import patch

from benchmarks.gaps.timing import PYTHON, Gap, command, importing, timed
from plyground.agents.learning.network import Network
from plyground.agents.learning.optimiser import Optimiser
from plyground.arena.training import train

SECONDS = 1.5
RUNS = [
    *(("connect-four", agent) for agent in ("reinforce", "actor-critic", "alphago", "alphazero")),
    ("gym:id=Acrobot-v1", "actor-critic"),
]


@contextmanager
def inside_networks():
    spent = []

    def clocked(method):
        def call(*arguments, **keywords):
            started = time.perf_counter()
            try:
                return method(*arguments, **keywords)
            finally:
                spent.append(time.perf_counter() - started)

        return call

    with (
        patch.object(Network, "forward", clocked(Network.forward)),
        patch.object(Optimiser, "descend", clocked(Optimiser.descend)),
    ):
        yield spent


def gaps(folder, rng):
    libraries = importing("typer, pydantic, numba, torch")
    for number, (game, agent) in enumerate(RUNS):
        feature, options = f"train {agent} on {game}", {"seed": rng.getrandbits(20), "workers": 1, "keep_going": True}
        train(game, agent, folder / f"warm-{number}", iterations=4 if agent == "alphago" else 1, workers=1)
        for length in (SECONDS, 10 * SECONDS)[: 2 if agent == "alphazero" else 1]:
            out = folder / f"{number}-{length}"
            with inside_networks() as spent:
                seconds = timed(lambda: train(game, agent, out, minutes=length / 60, **options))  # noqa: B023
            yield Gap(feature, PYTHON, f"{length:g} s", seconds, sum(spent), "network")
        arguments = ["train", game, agent, "--minutes", SECONDS / 60, "--keep-going", "--out", folder / str(number)]
        yield command(feature, f"{SECONDS:g} s", arguments, libraries + SECONDS, "imports, budget")
