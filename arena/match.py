"""A seat-swapped match between two agents in this process, with nothing stored."""

from collections.abc import Iterable
from contextlib import ExitStack
from typing import NamedTuple

from plyground.agents import Agent, load_agent
from plyground.agents.protocol import close
from plyground.arena.clocks import DEFAULT_LIMITS, NO_CLOCK, Limits, TimeControl
from plyground.arena.openings import Opening
from plyground.arena.ratings import rate
from plyground.arena.records import Played
from plyground.arena.referee import Referee
from plyground.arena.results import result_of
from plyground.games import Game, UserError, load_game


class Match(NamedTuple):
    """From the side of the agent that was named first."""

    score: float
    low: float
    high: float
    """`low` to `high` is the score's 95% interval, whose unit is the pair."""
    split: float
    """The share of pairs in which each agent won one game."""
    wins: int
    draws: int
    losses: int
    forfeits: int
    """By either agent."""
    elo: float
    games: list[Played]
    """Pair after pair; the agent that was named first has the first seat in the first of each."""


def play_match(
    game: Game | str,
    one: Agent | str,
    other: Agent | str,
    openings: Iterable[Opening],
    *,
    seed: int = 0,
    control: TimeControl = NO_CLOCK,
    limits: Limits = DEFAULT_LIMITS,
) -> Match:
    """Two games on each opening. `[()] * 50` gives a hundred games from the start."""
    rules = load_game(game) if isinstance(game, str) else game
    referee, games = Referee(rules, control, limits), list[Played]()
    with ExitStack() as loaded:
        agents = []
        for given in (one, other):
            agents.append(agent := load_agent(given, rules) if isinstance(given, str) else given)
            if agent is not given:
                loaded.callback(close, agent)
        for opening in openings:
            for seated in (agents, agents[::-1]):
                stream = (seed << 32) + 2 * len(games)
                games.append(referee.play(seated, opening, (stream, stream + 1)))
    if not games:
        raise UserError("A match needs at least one opening; `()` stands for the start.")
    seats = (("one", "other"), ("other", "one"))
    ratings = rate(result_of(*seats[n % 2], played, n // 2) for n, played in enumerate(games))
    ours, pairs = ratings["one"], list(zip(games[::2], games[1::2], strict=True))
    # The gap in Elo leaves out the first move's advantage; the score has it once from each side.
    low, high = (_expected_score(2 * elo, ratings.first_move_advantage) for elo in (ours.low, ours.high))
    return Match(
        ours.score,
        min(low, ours.score),
        max(high, ours.score),
        sum(first.score == second.score != 0.5 for first, second in pairs) / len(pairs),
        ours.wins,
        ours.draws,
        ours.losses,
        ours.forfeits + ratings["other"].forfeits,
        2 * ours.elo,
        games,
    )


def _expected_score(gap: float, advantage: float) -> float:
    return sum(1 / (1 + 10 ** (-(gap + side * advantage) / 400)) for side in (1, -1)) / 2
