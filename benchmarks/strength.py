"""The shipped models in matches on varied openings.

python benchmarks/strength.py [NAME ...]
"""

import sys
from dataclasses import replace
from statistics import fmean

from common import PeerAgent, describe, fresh_search, race

from plyground.agents import load_agent
from plyground.arena.clocks import NO_CLOCK, TimeControl
from plyground.arena.match import play_match
from plyground.arena.openings import balanced_openings
from plyground.arena.processes import usable_cores
from plyground.games import load_game

EQUAL_TIME = TimeControl(move_time=0.1)


def match(name: str, one, other, games: int, control: TimeControl = NO_CLOCK) -> None:
    game = load_game(name)
    openings = balanced_openings(game, games // 2, simulations=5000 if name == "othello" else 20_000)
    result = play_match(game, one, other, openings, control=control)
    names = (each if isinstance(each, str) else type(each).__name__ for each in (one, other))
    print(f"{name}: {' against '.join(names)}: {describe(result)}", flush=True)


def against_openspiel(name: str) -> None:
    match(name, "alphazero", peer := PeerAgent(name), 100, EQUAL_TIME)
    print(f"  OpenSpiel took {1000 * fmean(peer.times):.0f} ms a move")


def alphago() -> None:
    match("connect-four", "alphago:simulations=400", "mcts:simulations=400", 100)
    match("connect-four", "alphago:simulations=0", "alphago:simulations=0,priors=imitation", 600)


def batching() -> None:
    game = load_game("connect-four")
    batched, single = (load_agent(f"alphazero:simulations=10000,batch={batch}", game) for batch in (64, 1))
    ours, theirs = race(lambda: fresh_search(batched, game), lambda: fresh_search(single, game), 3)
    print(f"{10_000 / ours:,.0f} simulations/s in batches, {10_000 / theirs:,.0f} singly: {theirs / ours:.1f} times")
    match("connect-four", "alphazero", "alphazero:batch=1", 100, EQUAL_TIME)


class OnAllCores:
    def __init__(self, agent) -> None:
        self.agent, self.new_game = agent, agent.new_game

    def choose(self, state, turn):
        return self.agent.choose(state, replace(turn, cores=usable_cores()))


def cores() -> None:
    game = load_game("connect-four")
    one = load_agent("alphazero:simulations=20000", game)
    ours, theirs = race(lambda: fresh_search(OnAllCores(one), game), lambda: fresh_search(one, game), 3)
    print(f"on {usable_cores()} cores, one search runs {theirs / ours:.2f} times as fast as on one")
    match("connect-four", OnAllCores(load_agent("alphazero", game)), "alphazero", 100, TimeControl(move_time=0.04))


BENCHMARKS = {
    "othello": lambda: against_openspiel("othello"),
    "kalah": lambda: against_openspiel("kalah"),
    "connect-four": lambda: match("connect-four", "alphazero", "mcts", 200, EQUAL_TIME),
    "alphago": alphago,
    "batching": batching,
    "cores": cores,
}

if __name__ == "__main__":
    for chosen in sys.argv[1:] or BENCHMARKS:
        BENCHMARKS[chosen]()
