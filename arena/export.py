"""Stored games and ratings as files for other programs."""

import csv
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from plyground.arena.pgn_writing import write_game
from plyground.arena.records import GameRecord, printable
from plyground.games import UserError
from plyground.games.errors import suggest
from plyground.games.files import replacing

if TYPE_CHECKING:
    from plyground.arena.ratings import Ratings

FORMAT_VERSION = 1
GAME_FORMATS = (".pgn", ".csv", ".json")
RATING_FORMATS = (".csv", ".json", ".png", ".svg", ".pdf")


def game_document(record: GameRecord) -> dict[str, Any]:
    played = record.played
    return {
        "id": record.id,
        "game": record.pool.game,
        "rules": record.pool.rules,
        "time_control": record.pool.time_control,
        "tournament": record.tournament,
        "round": None if record.round is None else record.round + 1,
        "first": record.first.name,
        "second": record.second.name,
        "score": played.score,
        "ending": played.ending,
        "moves": played.moves,
        "opening_plies": played.opening_plies,
        "first_seconds": played.seconds[0],
        "second_seconds": played.seconds[1],
        "rated": record.rated,
        "played_at": _moment(record.played_at),
        "first_identity": record.first.identity,
        "second_identity": record.second.identity,
        "detail": played.detail,
        "output": played.output,
    }


@lru_cache  # games are stored many at a time
def _moment(timestamp: float) -> str:
    return datetime.fromtimestamp(timestamp, UTC).isoformat(timespec="seconds")


def export_games(records: Iterable[GameRecord], path: Path) -> None:
    """In the format that the file's suffix names."""
    suffix = _format(path, GAME_FORMATS)
    with exporting(path) as draft, open_text(draft) as file:
        if suffix == ".pgn":
            file.writelines(map(write_game, records))
        elif suffix == ".csv":
            _write_csv(file, map(game_document, records))
        else:
            file.write(f'{{"version": {FORMAT_VERSION}, "games": [')
            for number, record in enumerate(records):
                file.write(("," if number else "") + "\n" + json.dumps(game_document(record)))
            file.write("\n]}\n")


def export_ratings(ratings: "Ratings", path: Path, title: str = "") -> None:
    """The standings as a table, or as a figure with their intervals, as the file's suffix says."""
    suffix = _format(path, RATING_FORMATS)
    with exporting(path) as draft:
        if suffix == ".json":
            draft.write_text(json.dumps({"version": FORMAT_VERSION, **ratings.document()}, indent=1) + "\n")
        elif suffix == ".csv":
            with open_text(draft) as file:
                _write_csv(file, (row._asdict() for row in ratings.standings))
        else:
            _draw(ratings, draft, title)


def _write_csv(file: TextIO, rows: Iterator[dict[str, Any]]) -> None:
    if first := next(rows, None):
        writer = csv.writer(file)
        writer.writerow(first)
        cells = (
            [_as_text(cell) if isinstance(cell, str) else cell for cell in row.values()] for row in chain([first], rows)
        )
        writer.writerows(cells)


@lru_cache(4096)
def _as_text(cell: str) -> str:
    """A spreadsheet would run text that starts like a formula; an apostrophe keeps it text."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) or cell.startswith(("\t", "\r")) else cell


def _draw(ratings: "Ratings", path: Path, title: str) -> None:
    from matplotlib.figure import Figure

    if len(ratings.standings) > 400:
        raise UserError("A figure shows at most 400 players. Export a .csv file instead.")
    # Unlinked groups get axes of their own, so that the eye does not compare them.
    sizes = [len(group) + 1 for group in ratings.groups]
    figure = Figure(figsize=(7.5, 1 + 0.28 * sum(sizes) + 0.3 * len(sizes)), layout="constrained")
    panels = figure.subplots(len(sizes), squeeze=False, height_ratios=sizes)[:, 0]
    for axes, group in zip(panels, ratings.groups, strict=True):
        rows, places = [ratings[name] for name in group], range(len(group))
        axes.hlines(places, [row.low for row in rows], [row.high for row in rows], color="#4c78a8", linewidth=2)
        axes.plot([row.elo for row in rows], places, "o", color="#1f3b5c")
        axes.set_yticks(places, [printable(name)[:50] for name in group], parse_math=False)
        axes.set_ylim(len(group) - 0.4, -0.6)
        axes.grid(axis="x", alpha=0.3)
        axes.spines[["top", "right"]].set_visible(False)
    panels[-1].set_xlabel(f"Elo, with 95% intervals, from {ratings.games:,} games")
    figure.suptitle(title, parse_math=False)
    figure.savefig(path, dpi=150)


def _format(path: Path, formats: tuple[str, ...]) -> str:
    if (suffix := path.suffix.lower()) not in formats:
        raise UserError(f"The name {path} must end in a format. {suggest(suffix, formats)}")
    return suffix


def open_text(path: Path) -> TextIO:
    return path.open("w", encoding="utf-8", errors="replace", newline="")


@contextmanager
def exporting(path: Path) -> Iterator[Path]:
    """A draft of a file that the user has named."""
    try:
        with replacing(path, through_links=True) as draft:
            yield draft
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}.") from error
