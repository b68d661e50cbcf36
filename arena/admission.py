"""Before the first game: check what was asked for, start the workers, and find out who can play."""

import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, wait
from contextlib import ExitStack
from pathlib import Path
from threading import Event
from typing import Any, NamedTuple, TypeVar

from plyground.arena.entrants import Entrant, entrants_of
from plyground.arena.fingerprints import pool_of
from plyground.arena.jobs import Admitted, Conditions, admit, try_out
from plyground.arena.luggage import pack
from plyground.arena.openings import Opening
from plyground.arena.processes import usable_cores
from plyground.arena.records import Absence, Played, Pool
from plyground.arena.schedule import Plan
from plyground.arena.workers import Workers
from plyground.games import Game, Spec, UserError, load_game

MAX_WORKERS = 256
CHECKED_OPENINGS = 8
"""How many of the openings an agent is asked about, in case it must refuse them."""

Value = TypeVar("Value")


class Stopped(Exception):
    """The stop flag went up while agents were loading."""


class Venue(NamedTuple):
    """All that a run needs but its store."""

    game: Game
    pool: Pool
    book: Sequence[Opening]
    settings: dict[str, Any]
    entrants: Sequence[Entrant]
    conditions: Conditions
    executor: Executor
    workers: Callable[[], int]
    """How many games can run at once. On a cluster, that may change."""
    notices: Sequence[str]


def open_venue(
    resources: ExitStack,
    game_spec: str,
    agents: Iterable[str | Path],
    plan: Plan,
    workers: int | None,
    executor: Executor | None = None,
    scheduler: str | None = None,
) -> Venue:
    entrants, notices = entrants_of(agents), []
    if workers is not None and not 1 <= workers <= MAX_WORKERS:
        raise UserError(f"The workers must number from 1 to {MAX_WORKERS}.")
    if scheduler is not None and (workers or executor):
        raise UserError("A cluster plays on all its workers. Give a scheduler or a number of workers, not both.")
    if plan.games and plan.games % 2:
        notices.append(f"Games come in seat-swapped pairs, so {plan.games} rounds up to {plan.games + 1}.")
    spec = Spec.parse(game_spec)
    if spec.name.endswith(".py"):
        spec = spec._replace(name=str(Path(spec.name).expanduser().absolute()))

    cores = usable_cores()
    here = workers or min(cores, 16)
    cluster = None
    if scheduler is not None:
        from plyground.arena.cluster import Cluster

        executor = cluster = resources.enter_context(Cluster(scheduler, pack(spec, entrants)))
        here = max(_threads(cluster.hosts(), plan), default=1)
    elif executor is None:
        if plan.control and here > cores:
            notices.append(f"With a clock each game needs a core, so {cores} workers run instead of {here}.")
            here = cores
        executor = Workers(min(here, max(plan.rounds * len(entrants) * (len(entrants) - 1), 1)))
        resources.callback(executor.shutdown, cancel_futures=True)

    def count() -> int:
        if cluster is None:
            return here
        return sum(_threads(cluster.hosts(), plan)) if plan.control else cluster.threads()

    game = load_game(spec)
    conditions = Conditions(uuid.uuid4().hex, str(spec), plan.control, plan.limits, plan.seed, here)
    return Venue(game, pool_of(game, plan.control), *plan.book(game), entrants, conditions, executor, count, notices)


def _threads(hosts: dict[str, tuple[int, int]], plan: Plan) -> list[int]:
    """On each machine of a cluster. Under a clock, more threads than cores would make bots lose on time."""
    for host, (threads, cores) in hosts.items():
        if plan.control and threads > cores:
            raise UserError(
                f"With a clock each game needs a core, and {host} runs {threads} threads on {cores}. "
                "Start its workers with a smaller --nthreads."
            )
    return [threads for threads, _ in hosts.values()]


def admit_all(venue: Venue, plan: Plan, stop: Event) -> tuple[list[Admitted], list[Absence]]:
    """Those that can play, in the order given, and those that cannot."""
    openings = venue.book[:CHECKED_OPENINGS]
    # The built-ins go first: a mistake in their specs ends the run, and should do so soon.
    futures = {
        entrant: venue.executor.submit(admit, venue.conditions, entrant, openings)
        for entrant in sorted(venue.entrants, key=lambda entrant: not entrant.built_in)
    }
    answers = dict(zip(futures, _results(futures.values(), stop), strict=True))
    ordered = [answers[entrant] for entrant in venue.entrants]
    admitted = [answer for answer in ordered if isinstance(answer, Admitted)]
    absent = [answer for answer in ordered if isinstance(answer, Absence)]
    reasons = "".join(f"\n{name} cannot play: {why}" for name, why, _ in absent)
    if len(admitted) < 2:
        raise UserError(f"A tournament needs two agents that can play, and has {len(admitted)}.{reasons}")
    if plan.gauntlet and isinstance(ordered[0], Absence):
        raise UserError(f"A gauntlet needs its first agent.{reasons}")
    return admitted, absent


class Trial(NamedTuple):
    name: str
    ending: str
    """`ok`, or the kind of forfeit."""
    detail: str = ""
    output: str = ""


def dry_run(
    game: str,
    agents: Iterable[str | Path],
    plan: Plan | None = None,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Iterator[Trial]:
    """Try each agent once, against `random` from both seats, under the plan's limits. Nothing is stored."""
    with ExitStack() as resources:
        venue = open_venue(resources, game, agents, plan or Plan(), workers, scheduler=scheduler)
        futures = [venue.executor.submit(try_out, venue.conditions, each, venue.book[0]) for each in venue.entrants]
        for entrant, fault in zip(venue.entrants, _results(futures, Event()), strict=True):
            if fault is None:
                yield Trial(entrant.name, "ok")
            else:
                yield Trial(
                    entrant.name, fault.ending if isinstance(fault, Played) else "start-up", fault.detail, fault.output
                )


def _results(futures: Iterable[Future[Value]], stop: Event) -> Iterator[Value]:
    for future in futures:
        while not wait([future], timeout=0.1).done:
            if stop.is_set():
                raise Stopped
        yield future.result()
