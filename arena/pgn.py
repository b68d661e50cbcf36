"""Reading PGN files, as real tools write them."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import TypeAlias

from plyground.arena.results import Result
from plyground.games import UserError

LONGEST_GAME = 16 * 2**20
SCORES = {"1-0": 1.0, "0-1": 0.0, "1/2-1/2": 0.5, "½-½": 0.5, "1/2": 0.5, "0.5-0.5": 0.5}
_MARKERS = {*SCORES, "*"}
_FAULTS = {"time forfeit", "rules infraction", "illegal move", "abandoned", "stalled connection"}

# A value ends at the quote before a bracket, as some tools do not escape the quotes inside it.
_TAG = re.compile(r'\[ *+(\w++)\s*+"([^"\\\n]*+(?:(?:\\.|"(?! *\]))[^"\\\n]*+)*?)" *\]')
_COMMENT = r"\{[^}]*+\}?|;[^\n]*+|(?<![^\n])%[^\n]*+"
# A section is some tags, then all up to the next bracket that is not in a comment.
_SECTION = re.compile(rf'(?!\Z)((?:\[(?:.*" *\]|.*)\s*+)*+)([^\[{{;%]*+(?:(?:{_COMMENT}|%)[^\[{{;%]*+)*+)')
_ASIDES = re.compile(_COMMENT)
_MORE_THAN_MOVES = re.compile(r"[{;%()$!?.]")
_DECORATION = re.compile(r"\$\d+|(?<!\S)(?:\d++\.++(?!5-)|\.++)|[!?]++(?!\S)")

PgnGame: TypeAlias = tuple[dict[str, str], str, str]
"""The tags; the main line, with spaces between its moves; and the result that ends it, if any."""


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
    tags_on = lru_cache(8192)(_TAG.findall)  # most lines of tags recur from game to game
    for sections in _sections(path):
        for head, text in sections:
            pairs = []
            for line in head.rstrip().split("\n"):
                pairs += tags_on(line)
            if len(tags := dict(pairs)) < len(pairs):  # games that have only tags run into each other
                tags = {}
                for key, value in pairs:
                    if key in tags and key in ("Event", "White", "Black", "Result", pairs[0][0]):
                        yield tags, "", ""
                        tags = {}
                    tags[key] = value
            if (marker := text.strip()) in _MARKERS:
                yield tags, "", marker
                continue
            words = _main_line(text)
            marker = words.pop() if words and words[-1] in _MARKERS else ""
            if tags or words or marker:
                yield tags, " ".join(words), marker


def _sections(path: Path) -> Iterator[list[tuple[str, str]]]:
    rest = ""
    for piece in read_text_file(path):
        *whole, last = _SECTION.findall(rest + piece)  # the last may go on in the next piece
        yield whole
        if len(rest := "".join(last)) > LONGEST_GAME:
            raise UserError(f"{path} has a game of over 16 MB, or a comment that never closes: {rest[:60]!r}.")
    if any(aside[0] == "{" and aside[-1] != "}" for aside in _ASIDES.findall(last[1] if rest else "")):
        raise UserError(f"{path} has a comment that never closes, in the game that starts {rest[:60]!r}.")
    yield _SECTION.findall(rest)


def _main_line(text: str) -> list[str]:
    words = [word for word in text.split() if word[-1] != "." or not word[:-1].isdecimal()]
    if not _MORE_THAN_MOVES.search("".join(words)):  # as in most files
        return words
    depth, kept = 0, []
    for part in re.split(r"([()])", _ASIDES.sub(" ", text)):
        depth = max(depth + (part == "(") - (part == ")"), 0)
        if depth == 0 and part != ")":
            kept.append(part)
    return _DECORATION.sub(" ", " ".join(kept)).split()


class PgnResults:
    """The finished games of a file, to iterate over once. `unfinished` then counts those left out."""

    def __init__(self, path: Path) -> None:
        self.path, self.unfinished = path, 0
        self._met: Counter[int] = Counter()
        self._pool: str | None = None

    def __iter__(self) -> Iterator[Result]:
        name, number = cache(_name), 0
        for tags, moves, marker in pgn_games(self.path):
            if not tags and not marker:
                continue  # text before the first game
            number += 1
            if (stated := tags.get("Result")) not in SCORES:
                stated = (stated or "").strip(" ?*") or marker.strip("*")
            if not stated or tags.get("Rated") == "no":
                self.unfinished += 1
                continue
            first, second, score = name(tags.get("White")), name(tags.get("Black")), SCORES.get(stated)
            if not (first and second):
                raise UserError(f"Game {number} of {self.path} lacks a White or a Black tag with a name.")
            if score is None or SCORES.get(marker, score) != score:
                ends = f", and its moves end in {marker}" if score is not None else ""
                raise UserError(
                    f"Game {number} of {self.path} has the result {stated!r}{ends}. Write 1-0, 0-1, 1/2-1/2 or *."
                )
            if moves or len(tags) > 3 or "Result" not in tags:
                yield self._detailed(first, second, score, tags, moves)
            else:
                yield Result(first, second, score)
        if number == self.unfinished:
            raise UserError(f"{self.path} holds no finished games in PGN.")

    def _detailed(self, first: str, second: str, score: float, tags: dict[str, str], moves: str) -> Result:
        if pool := tags.get("Pool"):
            self._pool = self._pool or pool
            if pool != self._pool:
                raise UserError(f"{self.path} mixes two pools, {self._pool} and {pool}. Export one tournament.")
        opening = position = tags.get("FEN", "")
        if (plies := tags.get("OpeningPlies", "")).isdecimal() and len(plies) < 9:
            opening += " ".join(moves.split(" ", int(plies))[: int(plies)])
        pair = None
        if "Seed" in tags:
            pair = hash((tags["Seed"], tags.get("Round")))
        elif start := position or tags.get("Round", "").partition(".")[0].strip("?-"):
            # Within one round or position, the nth game from one seat pairs with the nth from the other.
            seating = hash((tags.get("Event"), start, first, second))
            self._met[seating] += 1
            pair = hash((tags.get("Event"), start, self._met[seating]))
        forfeit = score != 0.5 and tags.get("Termination", "").lower() in _FAULTS
        return Result(first, second, score, pair, opening, moves and position + moves, forfeit)


def _name(value: str | None) -> str:
    value = value or ""
    name = (re.sub(r'\\(["\\])', r"\1", value) if "\\" in value else value).strip()
    return "" if name == "?" else name
