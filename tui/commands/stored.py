"""The commands for stored games: `games`, `show`, `replay`, `export` and `failures`."""

import time
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from plyground.tui.commands.common import AsJson, Database, OptionalGame, TournamentName, print_json
from plyground.tui.commands.tables import console, table

if TYPE_CHECKING:
    from plyground.arena.records import GameRecord
    from plyground.arena.store import Selection, Store

GameId = Annotated[int, typer.Argument(metavar="ID", help="As `plyground games` lists it.")]
PlayerName = Annotated[str | None, typer.Option(metavar="NAME", help="Only this player's games.")]
ForfeitsOnly = Annotated[bool, typer.Option("--forfeits", help="Only games that ended in a forfeit.")]


def games(
    game: OptionalGame = None,
    tournament: TournamentName = None,
    player: PlayerName = None,
    forfeits: ForfeitsOnly = False,
    limit: Annotated[int, typer.Option(min=1, max=1_000_000, help="Games on a page.")] = 20,
    page: Annotated[int, typer.Option(min=1, max=10**9)] = 1,
    db: Database = None,
    as_json: AsJson = False,
) -> None:
    """List stored games, newest first."""
    from plyground.arena.export import game_document
    from plyground.arena.records import RESULT_TEXT
    from plyground.arena.store import Store

    with Store(db, create=False) as store, store.snapshot():
        selection = _selection(store, game, tournament, player, forfeits)
        total, records = (store.count(selection), list(store.games(selection, limit=limit, offset=(page - 1) * limit)))
    if as_json:
        print_json({"total": total, "games": [game_document(record) for record in records]})
        return
    headers = ("ID", "Game", "Event", "First", "Second", "Result", "Ending")
    rows = (
        (
            r.id,
            r.pool.game,
            r.tournament or "",
            r.first.name,
            r.second.name,
            RESULT_TEXT[r.played.score],
            r.played.ending,
        )
        for r in records
    )
    console().print(table(headers, rows, left=headers[1:5]))
    print(f"{len(records):,} of {total:,} games. `plyground show ID` shows one.")


def show(id: GameId, db: Database = None, as_json: AsJson = False) -> None:
    """Show a stored game: its moves, its last position and why it ended."""
    from plyground.arena.export import game_document
    from plyground.arena.positions import positions
    from plyground.arena.records import printable

    record = _record(id, db)
    if as_json:
        print_json(game_document(record))
        return
    print(_heading(record), f"Moves: {record.played.moves or '(none)'}", _ending(record), sep="\n")
    if record.played.output.strip():
        print("The end of its output:\n" + printable(record.played.output.rstrip(), "\n\t"))
    print("", positions(record)[-1], sep="\n")


def replay(
    id: GameId,
    delay: Annotated[
        float | None, typer.Option(min=0, max=60, help="Seconds a move. [default: 0.5 on a terminal]")
    ] = None,
    db: Database = None,
) -> None:
    """Print a stored game position by position."""
    from plyground.arena.positions import positions

    record = _record(id, db)
    boards = positions(record)
    print(_heading(record), "", boards[0], sep="\n")
    for ply, (move, board) in enumerate(zip(record.played.moves.split(), boards[1:], strict=True), 1):
        time.sleep(0.5 * console().is_terminal if delay is None else max(0.0, delay))
        print(f"\n{ply}. {move}{' (opening)' if ply <= record.played.opening_plies else ''}\n{board}", flush=True)
    print("", _ending(record), sep="\n")


def export(
    out: Annotated[Path, typer.Argument(metavar="FILE", help="Ending in .pgn, .csv or .json.")],
    game: OptionalGame = None,
    tournament: TournamentName = None,
    player: PlayerName = None,
    forfeits: ForfeitsOnly = False,
    db: Database = None,
) -> None:
    """Write stored games to a file. For standings, see `ratings --out`."""
    from plyground.arena.export import export_games
    from plyground.arena.store import Store
    from plyground.games import UserError

    with Store(db, create=False) as store, store.snapshot():
        selection = _selection(store, game, tournament, player, forfeits)
        if not (count := store.count(selection)):
            raise UserError(f"No games in {store.path} match, so nothing was written.")
        if out.exists() and out.samefile(store.path):
            raise UserError(f"{out} is the results file itself. Choose another name.")
        export_games(store.games(selection, oldest_first=True), out)
    print(f"Wrote {count:,} games to {out}.")


def failures(
    folder: Annotated[Path, typer.Argument(help="Where the files go.")],
    tournament: TournamentName = None,
    db: Database = None,
) -> None:
    """Write each bot's failures in a tournament (by default the latest) as one file for its author."""
    from plyground.arena.failures import export_failures
    from plyground.arena.store import Store
    from plyground.games import UserError

    with Store(db, create=False) as store:
        if not (events := store.events()):
            raise UserError(f"There are no tournaments in {store.path}.")
        name = tournament or events[0].name
        written = "\n".join(map(str, export_failures(store, name, folder)))
    print(written or f"No bot failed in the tournament {name}.")


def _selection(
    store: "Store", game: str | None, tournament: str | None, player: str | None, forfeits: bool
) -> "Selection":
    from plyground.arena.store import Selection
    from plyground.games import UserError
    from plyground.games.errors import suggest

    if player is not None and player not in (names := sorted({name for name, _ in store.players().values()})):
        raise UserError(f"No stored player is named {player!r}. {suggest(player, names)}")
    return Selection(game and store.key_of(game), tournament=tournament, player=player, forfeits_only=forfeits)


def _record(id: int, db: Path | None) -> "GameRecord":
    from plyground.arena.store import Store

    with Store(db, create=False) as store:
        return store.game(id)


def _heading(record: "GameRecord") -> str:
    when = datetime.fromtimestamp(record.played_at).strftime("%Y-%m-%d %H:%M")
    return f"Game {record.id}: {record.first.name} (X) against {record.second.name} (O)\n{record.pool}; {when}"


def _ending(record: "GameRecord") -> str:
    from plyground.arena.records import RESULT_TEXT, printable

    played, result = record.played, f"Result: {RESULT_TEXT[record.played.score]}"
    if record.forfeiter:
        return printable(f"{result}. {record.forfeiter.name} forfeited ({played.ending}): {played.detail}")
    return result if played.ending == "rules" else f"{result} ({played.ending})"


def register(app: typer.Typer) -> None:
    for command in (games, show, replay, export, failures):
        app.command()(command)
