"""`plyground ratings`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from plyground.tui.commands.common import (
    AnchorOption,
    AsJson,
    ClockOption,
    Database,
    MoveTime,
    OptionalGame,
    TournamentName,
    print_json,
)
from plyground.tui.commands.tables import print_ratings


def ratings(
    game: OptionalGame = None,
    db: Database = None,
    pgn: Annotated[Path | None, typer.Option(metavar="FILE", help="Rate this file's games instead.")] = None,
    tournament: TournamentName = None,
    move_time: MoveTime = None,
    clock: ClockOption = None,
    no_clock: Annotated[bool, typer.Option("--no-clock", help="The pool that has no time control.")] = False,
    anchor: AnchorOption = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write .csv or .json, or a figure: .png, .svg, .pdf.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Rate a pool: the games of one game and time control. By default, the one last played in."""
    from plyground.arena.clocks import TimeControl
    from plyground.arena.export import export_ratings
    from plyground.arena.pgn import PgnResults
    from plyground.arena.pools import matching_pools, rate_pool, rate_tournament
    from plyground.arena.ratings import rate
    from plyground.arena.store import Store
    from plyground.games import UserError

    control = TimeControl.parse(move_time, clock)
    if (pgn and db) or sum(map(bool, (pgn, tournament, control, no_clock))) > 1:
        raise UserError("Choose one set of games: --pgn alone, a --tournament, or a pool by its time control.")
    notices = []
    if pgn:
        results = PgnResults(pgn)
        title, rated = pgn.name, rate(results, anchor=anchor)
        if results.unfinished:
            notices.append(f"Left out as unfinished or unrated: {results.unfinished:,} of the file's games.")
    else:
        with Store(db, create=False) as store:
            if tournament:
                title, rated = f"Tournament {tournament}", rate_tournament(store, tournament, anchor=anchor)
            else:
                pools = matching_pools(store, game, control if control or no_clock else None)
                title, rated = (str(pools[0]), rate_pool(pools[0], store, anchor=anchor)) if pools else ("", rate([]))
                if pools[1:]:
                    notices.append(f"This is {title}. Rated apart: {'; '.join(map(str, pools[1:]))}.")
    if not rated.games:
        if out:
            raise UserError("There are no rated games yet, and so no ratings to write.")
        notices.append("There are no rated games yet. Try `plyground tournament coin random rule`.")
    if out:
        export_ratings(rated, out, title)
    if as_json:
        print_json(rated.document() | {"pool": title, "notices": notices})
    elif rated.games:
        print_ratings(rated, f"{title}: {rated.games:,} games")
    for notice in notices:
        print(notice, file=sys.stderr)


def register(app: typer.Typer) -> None:
    app.command()(ratings)
