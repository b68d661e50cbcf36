"""Rollout search against OpenSpiel's: rate, strength at equal simulations, and memory.

python benchmarks/search.py [GAMES]
"""

import sys

import numpy as np
import psutil
import pyspiel
from common import PEER_NAMES, PeerAgent, describe, fresh_search, peer_search, race
from open_spiel.python.algorithms import mcts

from plyground.agents import load_agent
from plyground.arena.match import play_match
from plyground.arena.openings import balanced_openings
from plyground.games import load_game


def memory() -> None:
    game, process = load_game("connect-four"), psutil.Process()
    load_agent("mcts", game)
    before = process.memory_info().rss
    for simulations in (1_000_000, 10_000_000):
        agent = load_agent(f"mcts:simulations={simulations},proofs=false", game)
        fresh_search(agent, game)
        print(f"{simulations:,} simulations: {(process.memory_info().rss - before) / 1e6:.0f} MB beyond start-up")
        del agent


def rate(spec: str, simulations: int, peer_game: pyspiel.Game, peer, rounds: int) -> None:
    game = load_game(spec)
    agent = load_agent(f"mcts:simulations={simulations},proofs=false", game)

    def ours() -> None:
        # Python rules remember the states they have met, so only a new agent starts from nothing.
        searcher = agent if agent.search.native.is_compiled else type(agent)(game, agent.settings)
        assert fresh_search(searcher, game).simulations == simulations

    mine, theirs = race(ours, lambda: peer.step(peer_game.new_initial_state()), rounds)
    print(f"{spec}: {simulations / mine:,.0f}/s against {simulations / theirs:,.0f}/s, {theirs / mine:.1f} times")


def main(games: int) -> None:
    memory()
    print("Against the C++ search:")
    for name, simulations, rounds in (
        ("connect-four", 100_000, 7),
        ("tic-tac-toe", 5000, 101),
        ("othello", 2000, 3),
        ("kalah", 50_000, 7),
    ):
        peer_game = pyspiel.load_game(PEER_NAMES[name])
        rate(name, simulations, peer_game, peer_search(peer_game, simulations, solve=False), rounds)
    print("Against the Python search, on the same rules:")
    for name in ("connect_four", "breakthrough", "hex", "pentago", "othello"):
        peer_game, rng = pyspiel.load_game(name), np.random.RandomState(0)
        peer = mcts.MCTSBot(peer_game, 1.41, 400, mcts.RandomRolloutEvaluator(1, rng), solve=False, random_state=rng)
        rate(f"openspiel:id={name}", 400, peer_game, peer, 3)
    game = load_game("connect-four")
    openings = balanced_openings(game, games // 2)
    match = play_match(game, "mcts:simulations=1000", PeerAgent("connect-four", 1000), openings)
    print(f"Connect Four at 1,000 simulations each: {describe(match)}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
