"""The Universal Game Interface's messages that carry more than a word: `go`, and a `Decision` in `info`."""

import json
import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from plyground.agents import Candidate, Clock, Decision, Turn
from plyground.arena.clocks import DAY
from plyground.games import Game, State, UserError, move_name, move_names, parse_move

DECISION, FAULT = "info string decision ", "info string fault "
"""Our two additions, each followed by JSON. Other programs take them for chatter."""


class Go(NamedTuple):
    seconds: float | None = None
    clock: Clock | None = None
    depth: int | None = None
    nodes: int | None = None
    infinite: bool = False


_UNLIMITED = Go()


def write_go(turn: Turn) -> str | None:
    """The `go` for a turn's budget, if it has one. A turn holds one clock, so both seats get that."""
    if turn.clock:
        time, increment = max(round(1000 * turn.clock.remaining), 1), round(1000 * turn.clock.increment)
        return f"go p1time {time} p2time {time} p1inc {increment} p2inc {increment}"
    return None if turn.seconds is None else f"go movetime {max(round(1000 * turn.seconds), 1)}"


def read_go(words: Sequence[str], seat: int) -> Go:
    if not words:
        return _UNLIMITED
    numbers = {}
    for key, value in pairwise(words):
        if key in ("movetime", "depth", "nodes", f"p{seat + 1}time", f"p{seat + 1}inc"):
            try:
                numbers[key.removeprefix(f"p{seat + 1}")] = min(max(int(value), 0), 10**12)
            except ValueError:
                raise UserError(f"`go {key}` takes a whole number, not {value!r}.") from None
    clock = Clock(max(numbers["time"], 1) / 1000, numbers.get("inc", 0) / 1000) if "time" in numbers else None
    seconds = max(numbers["movetime"], 1) / 1000 if "movetime" in numbers else clock.share() if clock else None
    infinite = "infinite" in words
    return Go(DAY if infinite else seconds, clock, numbers.get("depth"), numbers.get("nodes"), infinite)


def read_move(game: Game, state: State, text: str) -> int:
    """As `parse_move`, and quicker for a move that is spelt exactly."""
    for action in game.legal_actions(state):
        if move_name(game, state, action) == text:
            return action
    return parse_move(game, state, text)


def write_decision(game: Game, state: State, decision: Decision) -> str:
    """Two `info` lines: the usual one, and one with the whole decision."""
    legal = {action: move_name(game, state, action) for action in game.legal_actions(state)}
    line = move_names(game, decision.line, state)
    document = {
        "move": legal[decision.action],
        "value": _number(decision.value),
        "policy": {legal[a]: _number(p) for a, p in (decision.policy or {}).items() if a in legal},
        "simulations": int(decision.simulations),
        "candidates": [
            [legal[action], _number(prior), int(visits), _number(value), bool(exact)]
            for action, prior, visits, value, exact in decision.candidates
        ],
        "line": line,
        "exact": bool(decision.exact),
    }
    value = _number(decision.value)
    score = "" if value is None else f" score cp {round(100 * value)}"
    usual = f"info nodes {document['simulations']}{score} pv {' '.join(line) or document['move']}"
    return f"{usual}\n{DECISION}{json.dumps(document)}"


def read_decision(game: Game, state: State, text: str) -> Decision | None:
    """None for a malformed one: only the move counts in a game, and that comes by `bestmove`."""
    legal = {move_name(game, state, action): action for action in game.legal_actions(state)}
    try:
        document: dict[str, Any] = json.loads(text)
        line = []
        for name in document.get("line", ()):
            line.append(parse_move(game, state, name))
            state = game.next_state(state, line[-1])
        return Decision(
            legal[document["move"]],
            _number(document.get("value")),
            {legal[name]: float(p) for name, p in (document.get("policy") or {}).items()} or None,
            int(document.get("simulations", 0)),
            [
                Candidate(legal[name], _number(prior), int(visits), _number(value), bool(exact))
                for name, prior, visits, value, exact in document.get("candidates", ())
            ],
            line,
            bool(document.get("exact")),
        )
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError, RecursionError, UserError):
        return None


def _number(value: Any) -> float | None:
    return float(value) if value is not None and math.isfinite(value) else None
