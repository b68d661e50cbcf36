"""PGN files: reading results as real tools write them, and writing stored games."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from plyground.arena.records import FORFEITS, RESULT_TEXT, GameRecord
from plyground.arena.results import Result
from plyground.games import UserError

LONGEST_GAME = 16 * 2**20
SCORES = {"1-0": 1.0, "0-1": 0.0, "1/2-1/2": 0.5, "½-½": 0.5, "1/2": 0.5, "0.5-0.5": 0.5}
TERMINATIONS = {
    "rules": "normal",
    "resigned": "normal",
    "ply cap": "adjudication",
    "time": "time forfeit",
    "illegal": "rules infraction",
}
_FAULTS = {"time forfeit", "rules infraction", "illegal move", "abandoned", "stalled connection"}

_TAG = re.compile(
    r'\[\s*(\w+)\s*"([^"\n]*+(?:"(?!\s*\])[^"\n]*+|(?<=\\)"(?=\s*\][^\n\[]*"\s*\])[^"\n]*+)*+)"\s*\]'
)
_COMMENT = r"\{[^}]*+\}|;[^\n]*+|(?<![^\n])%[^\n]*+"
# A game is its tags, then all up to the next bracket that is not in a comment.
_GAME = re.compile(rf"((?:\[[^\n]*+\s*+)*+)((?:[^\[{{;%]++|{_COMMENT}|%)*+)")
_ASIDES = re.compile(_COMMENT)
_DECORATION = re.compile(r"\$\d+|(?<!\S)\d+\.+|[!?]+(?!\S)")


class PgnGame(NamedTuple):
    tags: dict[str, str]
    moves: str
    """The main line, with spaces between the moves."""
    marker: str
    """The result that ends the moves, if any."""


def read_text_file(path: Path) -> Iterator[str]:
    """A file's text in large pieces."""
    try:
        with path.expanduser().open(encoding="utf-8-sig") as file:
            while piece := file.read(2**20):
                yield piece
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def pgn_games(path: Path) -> Iterator[PgnGame]:
    for tags, text in _sections(path):
        words = _main_line(text).split()
        marker = words.pop() if words and (words[-1] in SCORES or words[-1] == "*") else ""
        if tags or words or marker:
            yield PgnGame(dict(_TAG.findall(tags)), " ".join(words), marker)


def _sections(path: Path) -> Iterator[tuple[str, str]]:
    rest = ""
    for piece in read_text_file(path):
        text, position = rest + piece, 0
        # The last game may go on in the next piece, and so may one that stops at an open comment.
        while (match := _GAME.match(text, position)) and text.startswith("[", end := match.end()):
            yield match.groups()  # type: ignore[misc]
            position = end
        if len(rest := text[position:]) > LONGEST_GAME:
            raise UserError(
                f"{path} has a game of over 16 MB, or a comment that never closes: {rest[:60]!r}."
            )
    if not (match := _GAME.fullmatch(rest)):
        raise UserError(f"{path} has a comment that never closes, in the game that starts {rest[:60]!r}.")
    yield match[1], match[2]


def _main_line(text: str) -> str:
    if len(text) < 12 and text.strip() in SCORES:
        return text
    text, depth, kept = _ASIDES.sub(" ", text), 0, []
    for part in re.split(r"([()])", text):
        depth = max(depth + (part == "(") - (part == ")"), 0)
        if depth == 0 and part != ")":
            kept.append(part)
    *moves, last = " ".join(kept).split() or [""]
    return (
        _DECORATION.sub(" ", " ".join(moves)) + " " + (last if last in SCORES else _DECORATION.sub(" ", last))
    )


class PgnResults:
    """The finished games of a file, to iterate over once. `unfinished` then counts the others."""

    def __init__(self, path: Path) -> None:
        self.path, self.unfinished = path, 0

    def __iter__(self) -> Iterator[Result]:
        met: Counter[int] = Counter()
        finished, kind = 0, None
        for number, (tags, moves, marker) in enumerate(pgn_games(self.path), 1):
            if not tags and not marker:
                continue  # text before the first game
            stated = tags.get("Result", marker).strip()
            if stated in ("*", "", "?"):
                self.unfinished += 1
                continue
            first, second, score = (
                _name(tags.get("White", "")),
                _name(tags.get("Black", "")),
                SCORES.get(stated),
            )
            if not (first and second):
                raise UserError(f"Game {number} of {self.path} lacks a White or a Black tag with a name.")
            if score is None or SCORES.get(marker, score) != score:
                ends = f", and its moves end in {marker}" if score is not None else ""
                raise UserError(
                    f"Game {number} of {self.path} has the result {stated!r}{ends}. "
                    "Write 1-0, 0-1, 1/2-1/2 or *."
                )
            finished += 1
            if len(tags) <= 3 and not moves:
                yield Result(first, second, score)
                continue
            if (pool := tags.get("Pool")) != (kind := kind or pool) and pool:
                raise UserError(
                    f"{self.path} mixes games that are rated apart: {kind} and {pool}. Export one pool."
                )
            position, plies = tags.get("FEN", ""), tags.get("OpeningPlies", "")
            given = int(plies) if plies.isdecimal() and len(plies) < 9 else 0
            opening = position + " ".join(moves.split(" ", given)[:given])
            pair = None
            if "Seed" in tags:
                pair = hash((tags["Seed"], tags.get("Round")))
            elif start := position or tags.get("Round", "").partition(".")[0].strip("?-"):
                # Within one round or position, the nth game from one seat pairs with the nth from the other.
                seating = hash((tags.get("Event"), start, first, second))
                met[seating] += 1
                pair = hash((tags.get("Event"), start, met[seating]))
            forfeit = score != 0.5 and tags.get("Termination", "").lower() in _FAULTS
            yield Result(first, second, score, pair, opening, moves and position + moves, forfeit)
        if not finished:
            raise UserError(f"{self.path} holds no finished games in PGN.")


def _name(value: str) -> str:
    name = (re.sub(r'\\(["\\])', r"\1", value) if "\\" in value else value).strip()
    return "" if name == "?" else name


def write_game(record: GameRecord) -> str:
    """The first seat is White. Moves are numbered in twos, even where a player moves twice running."""
    played, result = record.played, RESULT_TEXT[record.played.score]
    tags = {
        "Event": record.tournament or "?",
        "Site": "?",
        "Date": datetime.fromtimestamp(record.played_at).strftime("%Y.%m.%d"),
        "Round": "-" if record.round is None else record.round + 1,
        "White": record.first.name,
        "Black": record.second.name,
        "Result": result,
        "Variant": record.pool.game,
        "Pool": record.pool,
        "Seed": record.seed,
        "OpeningPlies": played.opening_plies,
        "Termination": TERMINATIONS.get(played.ending, "abandoned"),
        "Rated": None if record.rated else "no",
    }
    lines = [f'[{key} "{_escaped(str(value))}"]' for key, value in tags.items() if value is not None]
    words = [
        f"{ply // 2 + 1}. {move}" if ply % 2 == 0 else move for ply, move in enumerate(played.moves.split())
    ]
    if played.ending != "rules":
        reason = f"{played.ending}: {played.detail}" if played.ending in FORFEITS else played.ending
        words.append("{" + re.sub(r"[{}\[\]%]", " ", reason) + "}")
    text = textwrap.fill(" ".join([*words, result]), 79, break_long_words=False, break_on_hyphens=False)
    return "\n".join(lines) + f"\n\n{text}\n\n"


def _escaped(value: str) -> str:
    return " ".join(value.splitlines()).replace("\\", "\\\\").replace('"', '\\"')
