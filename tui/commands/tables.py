"""Standings and crosstables for the terminal."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console
    from rich.table import Table

    from plyground.arena.ratings import Ratings, Standing

LARGEST_CROSSTABLE = 40


def console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    made = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not made.is_terminal:
        made.width = 10_000  # a file or a pipe has no edge
    return made


def table(headers: Sequence[str], rows: Iterable[Sequence[object]], left: Sequence[str] = ("Name",)) -> "Table":
    """Numbers to the right, and the `left` columns' texts, which fold if they must."""
    from rich.table import Column, Table
    from rich.text import Text

    from plyground.arena.records import printable

    columns = (
        Column(Text(name), overflow="fold") if name in left else Column(Text(name), justify="right", no_wrap=True)
        for name in headers
    )
    made = Table(*columns, box=None, header_style="bold", pad_edge=False)
    for row in rows:
        made.add_row(*(Text(printable(str(cell))) for cell in row))
    return made


def standings_table(rows: "Sequence[Standing]") -> "Table":
    return table(
        ("#", "Name", "Elo", "95% interval", "LOS", "Games", "W-D-L", "Forfeits"),
        (
            (
                rank,
                row.name,
                round(row.elo),
                f"{round(row.low)} to {round(row.high)}",
                _percent(row.los),
                row.games,
                f"{row.wins}-{row.draws}-{row.losses}",
                row.forfeits,
            )
            for rank, row in enumerate(rows, 1)
        ),
    )


def print_ratings(ratings: "Ratings", title: str) -> None:
    from plyground.arena.records import printable

    out, groups = console(), ratings.groups
    out.print(printable(title), style="bold")
    for number in range(1, len(groups) + 1):
        rows = [row for row in ratings.standings if row.group == number]
        out.print(f"\nGroup {number}" if len(groups) > 1 else "", style="bold")
        out.print(standings_table(rows), "")
        _print_crosstable(out, ratings, rows)
    low, high = map(round, ratings.first_move_interval)
    out.print(f"Moving first is worth {round(ratings.first_move_advantage)} Elo ({low} to {high}).")
    out.print("LOS is the likelihood of being stronger than the next in the table.")
    for note in ratings.notes:
        out.print(printable(note), style="yellow")


def _print_crosstable(out: "Console", ratings: "Ratings", rows: "Sequence[Standing]") -> None:
    """Scores by seat and against each opponent, in as many parts as the terminal's width needs."""
    columns = {
        "First": [_percent(row.score_as_first) for row in rows],
        "Second": [_percent(row.score_as_second) for row in rows],
    }
    if any(row.seconds_per_move is not None for row in rows):
        columns["Per move"] = [_duration(row.seconds_per_move) for row in rows]
    for rank, opponent in enumerate(rows if len(rows) <= LARGEST_CROSSTABLE else (), 1):
        tallies = (ratings.crosstable[row.name].get(opponent.name) for row in rows)
        columns[f"v {rank}"] = [_percent(tally.score) if tally else "-" for tally in tallies]
    room = out.width - 4 - min(max(len(row.name) for row in rows), out.width // 3)
    parts, used = list[list[str]]([[]]), 0
    for header in columns:
        if (used := used + max(len(header), 4) + 2) > room and parts[-1]:
            parts.append([])
            used = max(len(header), 4) + 2
        parts[-1].append(header)
    for part in parts:
        cells = ((n + 1, row.name, *(columns[header][n] for header in part)) for n, row in enumerate(rows))
        out.print(table(("#", "Name", *part), cells), "")


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.0%}"


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return "-"
    unit, scale = ("s", 1) if seconds >= 0.9995 else ("ms", 1e3) if seconds >= 0.9995e-3 else ("µs", 1e6)
    return f"{seconds * scale:.3g} {unit}"
