"""`plyground tournament`."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from plyground.tui.commands.common import (
    AnchorOption,
    AsJson,
    ClockOption,
    Database,
    GameArgument,
    MoveTime,
    Scheduler,
    Seed,
    print_json,
    stopping_on_signals,
)
from plyground.tui.commands.tables import console, print_ratings, standings_table, table

if TYPE_CHECKING:
    from plyground.arena.schedule import Plan
    from plyground.arena.tournament import Progress

LOG_SECONDS = 10.0
"""Between lines of progress, where stderr is not a terminal."""


def tournament(
    game: GameArgument,
    agents: Annotated[list[str], typer.Argument(metavar="AGENT...", help="Specs, .py files, or folders of bots.")],
    games: Annotated[
        int | None, typer.Option(help="For each pairing. [default: 20; under --sprt, up to 20000]")
    ] = None,
    opening_plies: Annotated[int | None, typer.Option(help="Random moves before each pair. [default: up to 4]")] = None,
    openings: Annotated[Path | None, typer.Option(metavar="FILE", help="Openings: one a line, or PGN.")] = None,
    seed: Seed = 0,
    workers: Annotated[int | None, typer.Option(help="Games at a time. [default: one for each core, up to 16]")] = None,
    scheduler: Scheduler = None,
    move_time: MoveTime = None,
    clock: ClockOption = None,
    gauntlet: Annotated[bool, typer.Option("--gauntlet", help="Only the first agent meets the others.")] = False,
    sprt: Annotated[
        str | None, typer.Option(metavar="ELO0,ELO1[,ALPHA,BETA]", help="Stop a match once its answer is known.")
    ] = None,
    db: Database = None,
    name: Annotated[str | None, typer.Option(help="Run the same command again to continue.")] = None,
    replace_changed: Annotated[
        bool, typer.Option("--replace-changed", help="On continuing, play a changed bot's games anew.")
    ] = False,
    anchor: AnchorOption = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Try each agent once, and store nothing.")] = False,
    margin: Annotated[float | None, typer.Option(help="Seconds of grace on a clock. [default: 0.25]")] = None,
    move_limit: Annotated[float | None, typer.Option(help="Seconds a move without a clock. [default: 30]")] = None,
    start_up: Annotated[float | None, typer.Option(help="Seconds for a bot to load. [default: 60]")] = None,
    memory: Annotated[int | None, typer.Option(help="Megabytes for each bot. [default: 2048]")] = None,
    max_plies: Annotated[int | None, typer.Option(help="A game this long is a draw. [default: 2000]")] = None,
    as_json: AsJson = False,
) -> None:
    """Play a round robin, store its games and rate the agents."""
    from plyground.arena.clocks import Limits, TimeControl
    from plyground.arena.schedule import Plan
    from plyground.arena.sprt import Sprt
    from plyground.arena.tournament import run_tournament

    given = {
        "margin": margin,
        "move_limit": move_limit,
        "start_up": start_up,
        "memory_mb": memory,
        "max_plies": max_plies,
    }
    plan = Plan(
        games=games,
        seed=seed,
        opening_plies=opening_plies,
        openings=openings,
        control=TimeControl.parse(move_time, clock),
        limits=Limits(**{key: value for key, value in given.items() if value is not None}),  # type: ignore[arg-type]
        gauntlet=gauntlet,
        sprt=None if sprt is None else Sprt.parse(sprt),
        name=name,
        replace_changed=replace_changed,
        anchor=anchor,
    )
    if dry_run:
        _try_agents(game, agents, plan, workers, scheduler, as_json)
        return
    # What a game's own code prints is not part of the answer.
    with stopping_on_signals() as (stop, signals), _display() as report, redirect_stdout(sys.stderr):
        outcome = run_tournament(
            game, agents, plan, db=db, workers=workers, scheduler=scheduler, stop=stop, report=report
        )
    _print_outcome(outcome, game, as_json)
    if not outcome.finished:
        again = f"Run the same command with --name {outcome.name!r} to continue." if outcome.total else ""
        print(f"Stopped after {outcome.done:,} games. {again}", file=sys.stderr)
        raise typer.Exit(128 + signals[0] if signals else 1)


def _print_outcome(outcome: "Progress", game: str, as_json: bool) -> None:
    ratings = outcome.ratings
    if as_json:
        print_json(
            ratings.document()
            | {
                "name": outcome.name,
                "seconds": outcome.seconds,
                "scheduled": outcome.total,
                "played": outcome.played,
                "finished": outcome.finished,
                "absent": [absence._asdict() for absence in outcome.absent],
                "sprt": outcome.sprt and outcome.sprt._asdict(),
                "notices": outcome.notices,
            }
        )
    elif ratings.games:
        counts = f"{ratings.games:,} games, {ratings.distinct_games:,} distinct, in {outcome.seconds:.1f} s"
        print_ratings(ratings, f"Tournament {outcome.name} ({game}): {counts}")
        if outcome.absent:
            print(f"Left out, as they failed to load: {', '.join(name for name, _, _ in outcome.absent)}.")
        if outcome.absent or any(row.forfeits for row in ratings.standings):
            print("`plyground failures FOLDER` writes each bot's failures to a file for its author.")
        if outcome.sprt:
            verdicts = {"H1": "the first agent passes", "H0": "the first agent fails", None: "no verdict yet"}
            print(f"SPRT: {verdicts[outcome.sprt.verdict]}; {_evidence(outcome)}.")


def _try_agents(
    game: str, agents: Sequence[str], plan: "Plan", workers: int | None, scheduler: str | None, as_json: bool
) -> None:
    from plyground.arena.admission import dry_run

    with redirect_stdout(sys.stderr):
        trials = list(dry_run(game, agents, plan, workers=workers, scheduler=scheduler))
    if as_json:
        print_json({"agents": [trial._asdict() for trial in trials]})
    else:
        headers = ("Name", "Result", "Detail")
        console().print(table(headers, (trial[:3] for trial in trials), left=headers))
    if any(trial.ending != "ok" for trial in trials):
        raise typer.Exit(1)


@contextmanager
def _display() -> Iterator[Callable[["Progress"], None]]:
    """Live standings on a terminal, and a line now and then in a log."""
    from rich.console import Group
    from rich.live import Live
    from rich.progress_bar import ProgressBar

    from plyground.arena.records import printable

    out, said, log_at = console(stderr=True), 0, time.monotonic() + LOG_SECONDS

    def report(progress: "Progress") -> None:
        nonlocal said, log_at
        for notice in progress.notices[said:]:
            out.print(printable(notice), style="yellow")
        said = len(progress.notices)
        if out.is_terminal:
            bar = ProgressBar(progress.total, progress.done, width=40)
            leaders = [row for row in progress.ratings.standings if row.group == 1][: max(out.height - 6, 3)]
            live.update(Group(_status(progress), bar, "", standings_table(leaders)), refresh=True)
        elif time.monotonic() > log_at:
            log_at = time.monotonic() + LOG_SECONDS
            out.print(_status(progress))

    live = Live("Loading the agents...", console=out, auto_refresh=False, transient=True, redirect_stdout=False)
    if not out.is_terminal:
        yield report
        return
    with live:
        yield report


def _status(progress: "Progress") -> str:
    status = f"{progress.done:,} of {progress.total:,} games"
    if progress.seconds_left is not None:
        left = timedelta(seconds=round(progress.seconds_left))
        status += f", {'at most' if progress.sprt else 'about'} {left} left"
    return f"{status}; {_evidence(progress)}" if progress.sprt else status


def _evidence(progress: "Progress") -> str:
    assert progress.sprt
    _, llr, lower, upper, pairs = progress.sprt
    return f"log-likelihood ratio {llr:.2f} (bounds {lower:.2f} and {upper:.2f}) from {sum(pairs):,} pairs"


def register(app: typer.Typer) -> None:
    app.command()(tournament)
