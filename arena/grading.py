"""How often an agent's move throws away a win or a draw."""

import math
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from random import Random
from statistics import fmean
from time import perf_counter
from typing import NamedTuple

from plyground.agents import Agent, Turn, decide, load_agent
from plyground.agents.perfect import Unsolved
from plyground.agents.protocol import ChoosesMany, close, start_game
from plyground.arena.elo import Z95
from plyground.arena.label_files import read_positions
from plyground.arena.labels import Labelled, every_position
from plyground.arena.samples import solved_sample
from plyground.games import Game, UserError, game_key, load_game
from plyground.games.native import native

TOGETHER = 3000
SAMPLE = 1000


class Grade(NamedTuple):
    name: str
    positions: int
    mistakes: int
    """Positions that the agent declined count too."""
    declined: int
    mistake_rate: float
    low: float
    high: float
    """With `low`, the 95% interval of the rate."""
    seconds: float


class Report(NamedTuple):
    overall: Grade
    """Its rate is the mean of the files' rates."""
    files: list[Grade]


def grade(
    game_spec: str,
    agent_spec: str,
    files: Sequence[Path] = (),
    *,
    seconds: float | None = None,
    seed: int = 0,
    report: Callable[[int, int], None] = lambda done, total: None,
    report_labelling: Callable[[int, int], None] = lambda done, total: None,
) -> Report:
    """Grade an agent on files of solved positions, or with none on positions that our solver labels."""
    with redirect_stdout(sys.stderr):  # a bot's own prints are not part of the report
        game = load_game(game_spec)
        sets = [(str(path), read_positions(game, path)) for path in files]
        agent, rng, grades, done = load_agent(agent_spec, game), Random(seed), [], 0
        sets = sets or [("solver-labelled", _solver_labelled(game, report_labelling))]
        total = sum(len(positions) for _, positions in sets)
        try:
            for name, positions in sets:
                started, actions = perf_counter(), []
                for action in _answers(game, agent, positions, rng, seconds):
                    actions.append(action)
                    report(done := done + 1, total)
                mistakes = sum(a not in p.good_actions() for a, p in zip(actions, positions, strict=True))
                rate, elapsed = mistakes / len(positions), perf_counter() - started
                low, high = wilson_interval(rate, len(positions))
                grades.append(Grade(name, len(positions), mistakes, actions.count(None), rate, low, high, elapsed))
        finally:
            close(agent)
    return Report(_overall(grades), grades)


def wilson_interval(rate: float, trials: float) -> tuple[float, float]:
    """A 95% interval for a rate, which keeps some width even at 0."""
    pull = Z95**2 / trials
    centre, reach = rate + pull / 2, math.sqrt(pull * rate * (1 - rate) + pull**2 / 4)
    return max(0.0, (centre - reach) / (1 + pull)), min(1.0, (centre + reach) / (1 + pull))


def _answers(
    game: Game, agent: Agent, positions: list[Labelled], rng: Random, seconds: float | None
) -> Iterator[int | None]:
    if isinstance(agent, ChoosesMany) and seconds is None:
        for start in range(0, len(positions), TOGETHER):
            states = [position.state for position in positions[start : start + TOGETHER]]
            yield from (decision.action for decision in agent.choose_many(states, Turn(game, rng=rng)))
        return
    for position in positions:
        start_game(agent)
        try:
            yield decide(agent, position.state, Turn(game, position.moves, rng, seconds)).action
        except Unsolved:
            yield None


def _solver_labelled(game: Game, report: Callable[[int, int], None]) -> list[Labelled]:
    nodes = 200_000 if native(game).is_compiled else 3000
    positions = every_position(game) or solved_sample(game, SAMPLE, nodes, report)
    if not positions:
        raise UserError(f"The solver could label no position of {game_key(game)}. Give a file of solved ones.")
    return positions


def _overall(grades: list[Grade]) -> Grade:
    rate = fmean(grade.mistake_rate for grade in grades)
    # A mean of rates is as uncertain as this many positions in one file.
    low, high = wilson_interval(rate, len(grades) ** 2 / sum(1 / grade.positions for grade in grades))
    positions, mistakes, declined = (sum(grade[field] for grade in grades) for field in (1, 2, 3))  # type: ignore[misc]
    return Grade("overall", positions, mistakes, declined, rate, low, high, sum(grade.seconds for grade in grades))
