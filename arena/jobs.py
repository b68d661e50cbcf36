"""The work that a tournament hands out. A job holds all that it needs, so any executor can run it."""

import atexit
import hashlib
import threading
import time
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from plyground.agents import Agent, Clock, Turn, load_agent
from plyground.agents.protocol import MayRefuse, close
from plyground.arena.clocks import Limits, TimeControl
from plyground.arena.engines import Engine, isolate
from plyground.arena.entrants import Entrant
from plyground.arena.fingerprints import extended, files_hash, folder_files, identify
from plyground.arena.openings import Opening, position_after
from plyground.arena.processes import usable_memory_mb
from plyground.arena.records import FORFEITS, Absence, Forfeit, Played, Player
from plyground.arena.referee import Referee
from plyground.games import UserError, load_game
from plyground.games.home import located

JOB_SECONDS = 0.25
"""A job reports after this long, so that little is lost when a run is killed."""
MOST_ENGINES = 48
"""How many a worker keeps running. Each takes four file descriptors, and macOS allows 256."""


class Conditions(NamedTuple):
    run: str
    """Unique to one run, so that a worker which outlives it loads everything afresh for the next."""
    game: str
    control: TimeControl
    limits: Limits
    seed: int
    neighbours: int
    """The most workers that share one machine's memory."""


class Admitted(NamedTuple):
    entrant: Entrant
    player: Player
    load: float
    """The share of a worker's room for running bots that it takes."""


class Job(NamedTuple):
    conditions: Conditions
    one: Entrant
    other: Entrant
    numbers: Sequence[int]
    """Games 2r and 2r + 1 make up round r; `one` has the first seat in the even ones."""
    openings: Sequence[Opening]
    """One for each number."""


class Report(NamedTuple):
    games: list[Played]
    """The first so many of the job's."""
    changed: int | None = None
    """0 or 1, if the files of `one` or `other` are no longer those that were admitted."""


def admit(conditions: Conditions, entrant: Entrant, openings: Sequence[Opening]) -> Admitted | Absence:
    """Load an entrant and learn its identity. If a built-in cannot play, that is a mistake, and raises."""
    if entrant.problem:
        return Absence(entrant.name, entrant.problem)
    table, control = _table(conditions), conditions.control
    seconds = Clock(control.base, control.increment).share() if control.base else control.move_time
    try:
        contents = files_hash(folder_files(located(entrant.folder))) if entrant.folder else ""
        agent = table.agent(entrant)
        for opening in openings if isinstance(agent, MayRefuse) else ():
            turn = Turn(table.game, opening, Random(0), seconds)
            agent.check_start(position_after(table.game, opening), turn)  # type: ignore[attr-defined]
    except (UserError, Forfeit, OSError) as error:
        if entrant.built_in:
            raise
        return Absence(entrant.name, str(error), getattr(error, "output", ""))
    identity = agent.identity if isinstance(agent, Engine) else identify(entrant.spec, agent)
    whole = extended(identity, f"{entrant.name} {contents}") if contents else identity
    return Admitted(entrant._replace(identity=identity), Player(entrant.name, whole), table.load_of(agent))


def try_out(conditions: Conditions, entrant: Entrant, opening: Opening) -> Absence | Played | None:
    """An entrant's first fault, if any, in loading or in a game against `random` from each seat."""
    if isinstance(answer := admit(conditions, entrant, [opening]), Absence):
        return answer
    table = _table(conditions)
    agents = table.agent(entrant), load_agent("random", table.game)
    games = (table.referee.play(seated, opening) for seated in (agents, agents[::-1]))
    return next((played for played in games if played.ending in FORFEITS), None)


def play_job(job: Job) -> Report:
    """Play the job's games in order, until its time is up."""
    table, entrants = _table(job.conditions), (job.one, job.other)
    agents = [table.agent(entrant) for entrant in entrants]
    streams = [_stream(job.conditions.seed, *pair) for pair in (entrants, entrants[::-1])]
    engines = [(agent, entrant) for agent, entrant in zip(agents, entrants, strict=True) if isinstance(agent, Engine)]
    games: list[Played] = []
    deadline = time.monotonic() + JOB_SECONDS
    for number, opening in zip(job.numbers, job.openings, strict=True):
        first, second = number & 1, 1 - (number & 1)
        seeds = streams[first] + (number & ~1), streams[second] + (number | 1)
        played = table.referee.play((agents[first], agents[second]), opening, seeds)
        for engine, entrant in engines:
            if engine.identity not in ("", entrant.identity):  # a fresh process has read a changed file
                return Report(games, entrants.index(entrant))
        games.append(played)
        if time.monotonic() > deadline:
            break
    return Report(games)


def _stream(seed: int, entrant: Entrant, opponent: Entrant) -> int:
    """Where an entrant's seeds start. Two opponents of one identity meet the same luck from it."""
    return int.from_bytes(hashlib.sha256(repr((seed, entrant.name, opponent.identity)).encode()).digest()[:7])


class _Table:
    """What a worker keeps between jobs: the game, and the agents that it has loaded."""

    def __init__(self, conditions: Conditions) -> None:
        self.conditions, self.game = conditions, load_game(conditions.game)
        self.referee = Referee(self.game, conditions.control, conditions.limits)
        self._agents: dict[str, Agent] = {}  # the one last used comes last
        self._room_mb = usable_memory_mb() / 3 / conditions.neighbours
        atexit.register(self.close)

    def agent(self, entrant: Entrant) -> Agent:
        agent = self._agents.pop(entrant.name, None) or self._load(entrant)
        self._agents[entrant.name] = agent
        return agent

    def load_of(self, agent: Agent) -> float:
        return max(1 / MOST_ENGINES, agent.own_memory_mb / self._room_mb) if isinstance(agent, Engine) else 0.0

    def _load(self, entrant: Entrant) -> Agent:
        if entrant.built_in:
            return load_agent(entrant.spec, self.game)
        engines = {name: agent for name, agent in self._agents.items() if isinstance(agent, Engine)}
        for name in list(engines)[:-1]:  # the last may be this one's opponent
            if sum(map(self.load_of, engines.values())) >= 1:
                engines.pop(name).close()
                del self._agents[name]
        return isolate(entrant.spec, self.game, self.conditions.limits, entrant.folder and located(entrant.folder))

    def close(self) -> None:
        while self._agents:
            close(self._agents.popitem()[1])


_kept = threading.local()


def _table(conditions: Conditions) -> _Table:
    table: _Table | None = getattr(_kept, "table", None)
    if table is None or table.conditions != conditions:
        if table:
            table.close()
        table = _kept.table = _Table(conditions)
    return table
