"""Running a tournament: admit the entrants, hand out the missing games, and store what comes back."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import ExitStack
from pathlib import Path
from threading import Event
from typing import NamedTuple

from plyground.arena.admission import Stopped, Venue, admit_all, open_venue
from plyground.arena.agenda import Agenda, Batch
from plyground.arena.fingerprints import pool_of
from plyground.arena.jobs import Admitted, Job, Report, play_job
from plyground.arena.ledger import Ledger, check_settings
from plyground.arena.ratings import Ratings, rate
from plyground.arena.records import Absence
from plyground.arena.schedule import Plan
from plyground.arena.sprt import SprtState
from plyground.arena.store import Store
from plyground.games import UserError

COMMIT_SECONDS = 0.5


class Progress(NamedTuple):
    name: str
    """The tournament's, in the store."""
    done: int
    """Those of earlier runs included."""
    total: int
    seconds: float
    seconds_left: float | None
    ratings: Ratings
    notices: Sequence[str] = ()
    """Sentences for the user. Later reports only add to them."""
    absent: Sequence[Absence] = ()
    sprt: SprtState | None = None
    finished: bool = False
    played: int = 0
    """By this run."""


def run_tournament(
    game: str,
    agents: Iterable[str | Path],
    plan: Plan | None = None,
    *,
    db: Path | str | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    stop: Event | None = None,
    report: Callable[[Progress], None] | None = None,
) -> Progress:
    """Play until all games are stored or `stop` is set. Any thread may call this.

    The games run in `workers` local processes, on a given `executor` with that many workers, or on the Dask
    cluster whose `scheduler` has that address.
    """
    plan, stop, started = plan or Plan(), stop or Event(), time.monotonic()
    with ExitStack() as resources:
        venue = open_venue(resources, game, agents, plan, workers, executor, scheduler)
        plan.pairings(len(venue.entrants))
        store = resources.enter_context(Store(db))
        for event in store.events():
            if event.name == plan.name:
                check_settings(event, venue)  # before the slow work of loading the agents
        try:
            admitted, absent = admit_all(venue, plan, stop)
        except Stopped:
            return Progress(plan.name or "", 0, 0, time.monotonic() - started, None, rate([]))
        ledger = Ledger(store, venue, plan, admitted, absent)
        notices = [*venue.notices, *(f"{name} is left out: {why}" for name, why, _ in absent), *ledger.notices]
        playing_since = time.monotonic()

        def progress() -> Progress:
            now, left = time.monotonic(), ledger.total - ledger.done
            seconds_left = (now - playing_since) / ledger.played * left if ledger.played else None
            return Progress(
                ledger.event.name,
                ledger.done,
                ledger.total,
                now - started,
                0.0 if ledger.finished else seconds_left,
                ledger.ratings(),
                tuple(notices),
                absent,
                ledger.sprt,
                ledger.finished,
                ledger.played,
            )

        report_at = 0.0
        for _ in _play(venue, ledger, stop, notices):
            if report and (before := time.monotonic()) > report_at:
                report(progress())
                # Rating a long run takes a while, and must not take time from the games.
                report_at = time.monotonic() + 50 * (time.monotonic() - before)
        outcome = progress()
    if report:
        report(outcome)
    return outcome


def _play(venue: Venue, ledger: Ledger, stop: Event, notices: list[str]) -> Iterator[None]:
    """Keep the workers busy. Yields at the start, and after each commit."""
    agenda, running = Agenda(venue.workers(), _room(ledger.admitted)), dict[Future[Report], Batch]()
    for pairing, numbers in ledger.missing.items():
        agenda.add(pairing, numbers)
    withdrawn: set[int] = set()
    yield
    commit_at = time.monotonic() + COMMIT_SECONDS
    try:
        while (agenda or running) and not (stop.is_set() or ledger.finished):
            while agenda and len(running) < 2 * agenda.workers:
                batch = agenda.take()
                running[venue.executor.submit(play_job, _job(venue, ledger, batch))] = batch
            for future in wait(running, timeout=0.1, return_when=FIRST_COMPLETED).done:
                batch, (games, changed) = running.pop(future), future.result()
                ledger.add(batch.pairing, batch.numbers, games)
                agenda.settle(batch, len(games))
                if changed is not None and (index := batch.pairing[changed]) not in withdrawn:
                    withdrawn.add(index)
                    notices.append(f"{ledger.players[index].name} changed, so it plays no more in this run.")
                if withdrawn:
                    agenda.withdraw(withdrawn)
            if time.monotonic() > commit_at:
                _commit(venue, ledger)
                agenda.workers = max(venue.workers(), 1)
                commit_at = time.monotonic() + COMMIT_SECONDS
                yield
    finally:
        for future in running:
            future.cancel()
        _commit(venue, ledger)


def _room(admitted: Sequence[Admitted]) -> int:
    """How many entrants stay loaded on a worker. Unless all fit, a quarter is left for those passing through."""
    load = sum(each.load for each in admitted)
    return len(admitted) if load < 1 else max(2, int(0.75 * len(admitted) / load))


def _job(venue: Venue, ledger: Ledger, batch: Batch) -> Job:
    one, other = (ledger.admitted[index].entrant for index in batch.pairing)
    openings = [venue.book[number // 2 % len(venue.book)] for number in batch.numbers]
    return Job(venue.conditions, one, other, batch.numbers, openings)


def _commit(venue: Venue, ledger: Ledger) -> None:
    # A process that starts later reads the rules from their file again.
    if venue.pool.rules and pool_of(venue.game, venue.conditions.control) != venue.pool:
        raise UserError("The game's file changed during the run. The games stored before that are kept.")
    ledger.commit()
