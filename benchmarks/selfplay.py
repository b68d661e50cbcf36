"""Self-play simulations a second, against pgx with mctx on JAX (pip install pgx mctx).

    python benchmarks/selfplay.py

Both use every core, and a network of the shape of the shipped Connect Four model. The peer's weights are random,
which does not change its work; ours are measured both trained and random, since our cache gains from training.
"""

import os
import time
from concurrent.futures import ThreadPoolExecutor

import jax
import jax.numpy as jnp
import mctx
import numpy as np
import pgx

from plyground.agents.alphazero import AlphaZero
from plyground.agents.architecture import Architecture
from plyground.agents.learning.network import Network
from plyground.agents.learning.selfplay import Job, self_play
from plyground.agents.models import load_model, section
from plyground.games import load_game

GAMES, SETTINGS = 1024, AlphaZero.Training()


def ours(game, shape: Architecture, weights) -> float:
    cores = os.cpu_count()
    jobs = [Job(game, shape, weights, SETTINGS, GAMES // cores, rng) for rng in np.random.default_rng(0).spawn(cores)]
    with ThreadPoolExecutor(cores) as threads:
        list(threads.map(self_play, jobs))
        started = time.perf_counter()
        simulations = sum(harvest.simulations for harvest in threads.map(self_play, jobs))
    return simulations / (time.perf_counter() - started)


def peer(shape: Architecture) -> float:
    environment, rng, channels, width = (
        pgx.make("connect_four"),
        np.random.default_rng(0),
        shape.channels,
        shape.width,
    )

    def weights(*size):
        return jnp.asarray(rng.normal(0, np.prod(size[:-1]) ** -0.5, size), jnp.float32)

    stem, tower = (weights(3, 3, 2, channels), [weights(3, 3, channels, channels) for _ in range(2 * shape.blocks)])
    first, dense, heads = (
        weights(42 * channels, width),
        [weights(width, width) for _ in range(shape.layers - 1)],
        weights(width, 8),
    )

    def convolve(x, kernel):
        return jax.lax.conv_general_dilated(x, kernel, (1, 1), "SAME", dimension_numbers=("NHWC", "HWIO", "NHWC"))

    def residual(x, layers, apply):
        for inner, outer in zip(layers[::2], layers[1::2], strict=True):
            x = jax.nn.relu(x + apply(jax.nn.relu(apply(x, inner)), outer))
        return x

    def network(state):
        x = residual(jax.nn.relu(convolve(state.observation.astype(jnp.float32), stem)), tower, convolve)
        x = residual(jax.nn.relu(x.reshape(len(x), -1) @ first), dense, jnp.matmul) @ heads
        return jnp.where(state.legal_action_mask, x[:, :7], -1e9), jnp.tanh(x[:, 7]) * ~state.terminated

    def expand(_, key, action, state):
        after = jax.vmap(environment.step)(state, action)
        reward = after.rewards[jnp.arange(GAMES), state.current_player]
        return mctx.RecurrentFnOutput(
            reward=reward, discount=-1.0 * ~after.terminated, prior_logits=(out := network(after))[0], value=out[1]
        ), after

    @jax.jit
    def move(state, key):
        logits, value = network(state)
        root = mctx.RootFnOutput(prior_logits=logits, value=value, embedding=state)
        found = mctx.gumbel_muzero_policy(None, key, root, expand, SETTINGS.simulations, ~state.legal_action_mask)
        return jax.vmap(environment.step)(state, found.action)

    keys = jax.random.split(jax.random.key(0), GAMES)
    state = jax.block_until_ready(move(jax.vmap(environment.init)(keys), keys[0]))
    started = time.perf_counter()
    for key in keys[1:11]:
        state = move(state, key)
    jax.block_until_ready(state)
    return 10 * GAMES * SETTINGS.simulations / (time.perf_counter() - started)


if __name__ == "__main__":
    connect_four = load_game("connect-four")
    model = load_model(connect_four, None, "alphazero")
    architecture = Architecture(**model.metadata.networks["network"])
    trained = ours(connect_four, architecture, section("network", model.arrays))
    untrained = ours(connect_four, architecture, Network(architecture, np.random.default_rng(0)).arrays())
    theirs = peer(architecture)
    print(f"pgx with mctx: {theirs:,.0f} simulations/s")
    for name, rate in (("trained", trained), ("untrained", untrained)):
        print(f"plyground, {name}: {rate:,.0f}, {rate / theirs:.1f} times")
