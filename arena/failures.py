"""Each bot's failures in a tournament, as a file for its author."""

import re
from collections import defaultdict
from pathlib import Path

from plyground.arena.export import exporting, open_text
from plyground.arena.records import RESULT_TEXT, distinct_names, printable
from plyground.arena.store import Selection, Store


def export_failures(store: Store, tournament: str, folder: Path) -> list[Path]:
    """Write one file for each agent that forfeited or failed to load, and return their paths."""
    reports = defaultdict(list)
    for name, detail, output in store.absences(store.event(tournament)):
        reports[name].append(f"It failed to load: {detail}\n{_quoted(output)}")
    for record in store.games(Selection(tournament=tournament, forfeits_only=True), oldest_first=True):
        played, (first, second) = record.played, (record.first.name, record.second.name)
        assert record.forfeiter
        reports[record.forfeiter.name].append(
            f"Game {record.id} of {record.pool}: {first} against {second}, {RESULT_TEXT[played.score]}\n"
            f"Moves: {played.moves or '(none)'}\n"
            f"Forfeit ({played.ending}): {played.detail}\n{_quoted(played.output)}"
        )
    # In lower case, as some file systems would take Ada and ada for one name.
    stems = distinct_names(re.sub(r"[^\w-]+", "_", name).strip("_")[:60].lower() or "bot" for name in reports)
    paths = [folder / f"{stem}.txt" for stem in stems]
    for path, (name, texts) in zip(paths, reports.items(), strict=True):
        with exporting(path) as draft, open_text(draft) as file:
            file.write(printable(f"Failures of {name} in the tournament {tournament}\n\n" + "\n".join(texts), "\n\t"))
    return paths


def _quoted(output: str) -> str:
    lines = ["The end of its output:", *(f"    {line}" for line in output.splitlines())]
    return "\n".join(lines) + "\n" if output.strip() else ""
