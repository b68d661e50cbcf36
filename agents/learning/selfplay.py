"""AlphaZero's self-play: a search picks every move, and what it found becomes the network's targets."""

import math
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from plyground.agents.alphazero import AlphaZeroTraining, is_large_board
from plyground.agents.architecture import Architecture
from plyground.agents.episodes import (
    Episodes,
    accumulate,
    best_actions,
    exploring_starts,
    play_out,
    sample_actions,
    softmax,
)
from plyground.agents.learning.devices import fastest_precision
from plyground.agents.learning.network import Network
from plyground.agents.learning.replay import Examples
from plyground.agents.models import Arrays
from plyground.agents.search.agent import SearchSettings
from plyground.agents.search.search import Search
from plyground.agents.search.tree import UNPROVEN
from plyground.games import Game, load_game
from plyground.games.kernels import Floats, Words
from plyground.games.native import Masks, Native, native

CACHE_MEGABYTES = 32
FULL_BATCH = 256
NOISE = 0.2
REDRAWS = 5
DECIDED, RESIGNING = 0.9, 0.4
"""Beyond this value, a game is cut off with this chance at each move."""


class Job(NamedTuple):
    """A batch of games. It holds all that it needs, so any thread, process or machine can play it."""

    game: Game | str
    shape: Architecture
    weights: Arrays
    settings: AlphaZeroTraining
    games: int
    rng: np.random.Generator
    device: str = "cpu"
    seconds: float = math.inf
    """When to cut off the games that still go on."""


class Harvest(NamedTuple):
    examples: Examples
    games: int
    """Fewer than the job asked for, where that many trees do not fit."""
    simulations: int
    seconds: float


class Roots(NamedTuple):
    """What a search knows of each [root, action]."""

    legal: Masks
    visits: NDArray[np.int32]
    proofs: NDArray[np.int16]
    values: Floats
    """For an untried move, the position's own value."""

    @property
    def playable(self) -> Masks:
        """The fastest wins if there are any; else all that is not lost; else the longest defences."""
        proofs = np.where(self.proofs == UNPROVEN, 0, self.proofs)
        return self.legal & (proofs == np.where(self.legal, proofs, UNPROVEN).max(axis=1, keepdims=True))  # type: ignore[no-any-return]


class Notes(NamedTuple):
    """What the search found at each move."""

    legal: Masks
    policies: Floats
    best: Floats
    """The value of its favourite move..."""
    played: Floats
    """...and of the one that was played."""
    proven: Masks


def self_play(job: Job) -> Harvest:
    torch.set_num_threads(1)
    started = perf_counter()
    rules = native(load_game(job.game) if isinstance(job.game, str) else job.game)
    precision = fastest_precision(job.shape, job.device) if job.settings.precision == "auto" else job.settings.precision
    network = Network(job.shape).load(job.weights).to(job.device, getattr(torch, precision))
    player = SelfPlayer(rules, network, job.settings, job.rng)
    redraws = REDRAWS if is_large_board(job.shape.observation) else 0
    starts, _ = exploring_starts(rules, min(job.games, player.most_games), job.rng, job.settings.earliness, redraws)
    episodes = play_out(
        rules, starts, player.choose, cut_off=lambda: player.resigned | (perf_counter() > started + job.seconds)
    )

    notes = Notes(*map(np.concatenate, zip(*player.notes, strict=True)))
    values = value_targets(episodes, notes, job.settings.result_weight)
    examples = Examples.of(rules.pack(episodes.states), notes.legal, notes.policies, values)
    return Harvest(examples, len(starts), player.simulations, perf_counter() - started)


def value_targets(episodes: Episodes, notes: Notes, result_weight: float) -> Floats:
    """`target = best + trust * (what the move played came to - what the search expected of it)`.

    A move came to the game's result if it was the last, and else to the next position's target. So a move that only
    explored does not mislead, and where a game was cut off, the search's own value stands in.
    """
    trust = np.where(notes.proven, 0, result_weight)
    ended = episodes.carries == 0
    cut_off = (episodes.followers >= len(trust)) & ~ended
    surprise = np.where(cut_off, 0, ended * episodes.results() - notes.played)  # `accumulate` adds the next target
    return accumulate(notes.best + trust * surprise, trust * episodes.carries, episodes.followers).clip(-1, 1)


class SelfPlayer:
    """Picks a move in many games at once, and notes the targets for each."""

    def __init__(self, rules: Native, network: Network, settings: AlphaZeroTraining, rng: np.random.Generator):
        plan = SearchSettings(exploration=settings.exploration).plan()
        self.search = Search(rules, plan, lambda states: network.predict(rules.observe(states)), CACHE_MEGABYTES)
        self.most_games = self.search.capacity // (settings.simulations + 1)
        self.settings, self.rng = settings, rng
        self.notes: list[Notes] = []
        self.simulations = 0
        self.resigned = np.zeros(0, np.bool_)

    def choose(self, states: Words, _: Words) -> Words:
        # Each move has a fresh tree, and so fresh noise. The cache gives back what the last tree evaluated.
        search, simulations = self.search, self.settings.simulations
        search.plant(states)
        self._add_noise()
        # As games end, those left hand over several leaves each, so that the network's batches stay large.
        search.run(simulations, min(max(1, FULL_BATCH // len(states)), simulations // 4 + 1))

        roots, nodes, rows = self._roots(), search.tree.nodes[: len(states)], np.arange(len(states))
        counts, playable, proven = np.log(roots.visits + 1e-3), roots.playable, nodes["proof"] != UNPROVEN
        actions = sample_actions(counts / self.settings.temperature, playable, self.rng)
        best = np.where(proven, np.sign(nodes["proof"]), roots.values[rows, best_actions(counts, playable)])
        self.notes.append(Notes(roots.legal, softmax(counts, playable), best, roots.values[rows, actions], proven))
        # Little is learnt once a game is decided. Some go on all the same, in case the network is wrong.
        self.resigned = (np.abs(best) > DECIDED) & (self.rng.random(len(best)) < RESIGNING)
        self.simulations += int(nodes["visits"].sum()) - len(states)
        return actions

    def _add_noise(self) -> None:
        """Mix Dirichlet noise into each root's priors, so that the search also tries what the network scorns."""
        roots, _ = self._cells()
        noise = self.rng.gamma(np.minimum(1, 10 / np.bincount(roots))[roots]) + 1e-12
        noise /= np.bincount(roots, noise)[roots]
        self.search.steer((1 - NOISE) * self.search.root_edges()["prior"] + NOISE * noise)

    def _cells(self) -> tuple[Words, Words]:
        """The [root, action] of each root edge."""
        counts = self.search.tree.nodes["count"][: self.search.roots]
        return np.repeat(np.arange(len(counts)), counts), self.search.root_edges()["action"]

    def _roots(self) -> Roots:
        edges, cells = self.search.root_edges(), self._cells()
        shape = self.search.roots, self.search.native.game.action_count

        def table(column: np.ndarray) -> Any:
            spread = np.zeros(shape, column.dtype)
            spread[cells] = column
            return spread

        means = np.where(edges["visits"] > 0, edges["mean"], edges["mean"] - self.search.plan.untried)
        values = np.where(edges["proof"] == UNPROVEN, means, np.sign(edges["proof"])).astype(np.float32)
        legal = table(np.ones(len(edges), np.bool_))
        return Roots(legal, table(edges["visits"]), table(edges["proof"]), table(values))
