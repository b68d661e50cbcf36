"""What the benchmarks share: timing against a peer, and OpenSpiel's search as one of our agents."""

import time
from collections.abc import Callable
from statistics import median

import pyspiel

from plyground.agents import Agent, Turn
from plyground.arena.match import Match
from plyground.games import Game

PEER_NAMES = {"connect-four": "connect_four", "tic-tac-toe": "tic_tac_toe", "othello": "othello", "kalah": "mancala"}


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def race(ours: Callable[[], object], theirs: Callable[[], object], rounds: int) -> tuple[float, float]:
    """The median seconds of each. They take turns, so that both meet the same noise."""
    times = [(seconds(ours), seconds(theirs)) for _ in range(rounds)]
    return median(pair[0] for pair in times), median(pair[1] for pair in times)


def fresh_search(agent: Agent, game: Game, budget: float | None = None):
    agent.new_game()
    return agent.choose(game.initial_state(), Turn(game, seconds=budget))


def peer_search(
    game: pyspiel.Game, simulations: int, *, solve: bool, seed: int = 0, budget: float = -1
) -> pyspiel.MCTSBot:
    """OpenSpiel's C++ search, with one random rollout a simulation."""
    evaluator = pyspiel.RandomRolloutEvaluator(1, seed)
    return pyspiel.MCTSBot(game, evaluator, 1.41, simulations, 10_000, solve, seed, False, max_wall_clock_time=budget)


class PeerAgent:
    """OpenSpiel's C++ search, for the turn's time or a number of simulations."""

    def __init__(self, name: str, simulations: int = 10**9) -> None:
        self.name, self.game, self.simulations = name, pyspiel.load_game(PEER_NAMES[name]), simulations
        self.times = []

    def choose(self, _, turn: Turn) -> int:
        state = self.game.new_initial_state()
        for action in turn.moves:
            state.apply_action(action + self._offset(state))
        bot = peer_search(
            self.game, self.simulations, solve=True, seed=turn.rng.getrandbits(30), budget=turn.seconds or -1
        )
        started = time.perf_counter()
        root = bot.mcts_search(state)
        if not root.outcome and len(root.children) > 1:  # a proof or a forced move ends a search early
            self.times.append(time.perf_counter() - started)
        return root.best_child().action - self._offset(state)

    def _offset(self, state: pyspiel.State) -> int:
        return 1 + 7 * state.current_player() if self.name == "kalah" else 0


def describe(match: Match) -> str:
    return (
        f"{match.score:.1%} ({match.low:.1%} to {match.high:.1%}), +{match.wins} ={match.draws} -{match.losses}, "
        f"{match.split:.0%} of pairs split, {match.forfeits} forfeits"
    )
