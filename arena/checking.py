"""Test a game or an agent against its protocol. The built-ins pass these same checks.

In a plugin's own tests: `assert not check_game("my-game")`.
"""

import math
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import suppress
from difflib import get_close_matches
from random import Random
from threading import Thread
from typing import Any, NamedTuple

import numpy as np

from plyground.agents import Agent, Decision, Turn, decide, load_agent
from plyground.agents.perfect import Unsolved
from plyground.agents.protocol import close, is_legal, start_game
from plyground.games import Game, State, Symmetry, load_game, move_name, move_names, parse_move
from plyground.games.plugins import describe
from plyground.games.protocol import MAX_PLIES, HasHeuristic, Symmetric

GAME_OPTIONS = (
    "action_name",
    "observation",
    "symmetries",
    "rule_of_thumb",
    "heuristic",
    "rollout",
    "grid",
    "text",
    "forced_winner",
)
AGENT_OPTIONS = ("new_game", "close", "choose_many", "check_start")
MOST_POSITIONS = 3000


class Breach(NamedTuple):
    rule: str
    detail: str
    moves: Sequence[str] | None = None
    """From the start to the position that shows it."""

    def __str__(self) -> str:
        where = "" if self.moves is None else f"\n  After the moves: {' '.join(self.moves) or '(none)'}"
        return f"{self.rule}: {self.detail}{where}"


class _Broken(Exception):
    """A rule and a detail. The game goes no further, since the rest would only repeat it."""


def check_game(game: Game | str, *, games: int = 60, seed: int = 0) -> list[Breach]:
    """Play random games, and give the shortest example of each breach."""
    game = load_game(game) if isinstance(game, str) else game
    rng, breaches, positions = Random(seed), list(_misspellings(game, GAME_OPTIONS)), 0
    for _ in range(games):
        moves: list[int] = []
        try:
            _walk(game, rng, moves)
        except Exception as error:
            breaches.append(_breach(game, error, moves))
        if (positions := positions + len(moves)) > MOST_POSITIONS:
            break
    return _shortest(breaches)


def check_agent(
    agent: Agent | str, game: Game | str, *, games: int = 4, seconds: float = 0.05, seed: int = 0
) -> list[Breach]:
    """Let the agent play both seats against random moves. It may take ten times `seconds` before it is faulted."""
    game = load_game(game) if isinstance(game, str) else game
    player = load_agent(agent, game) if isinstance(agent, str) else agent
    rng, breaches = Random(seed), list(_misspellings(player, AGENT_OPTIONS))
    for number in range(games):
        moves: list[int] = []
        try:
            _play(game, player, number % 2, Turn(game, moves, rng, seconds), moves)
        except Exception as error:
            breaches.append(_breach(game, error, moves))
            if breaches[-1].rule == "time budget":
                break  # it may still be thinking
    if player is not agent:
        close(player)
    return _shortest(breaches)


def _require(holds: object, rule: str, detail: str) -> None:
    if not holds:
        raise _Broken(rule, detail)


def _walk(game: Game, rng: Random, moves: list[int]) -> None:
    state = game.initial_state()
    symmetries = game.symmetries() if isinstance(game, Symmetric) else ()
    twins, shapes = [state] * len(symmetries), set[tuple[int, ...]]()
    while len(moves) < MAX_PLIES:
        _check_hash(state)
        for symmetry, twin in zip(symmetries, twins, strict=True):
            _check_twin(game, state, twin, symmetry)
        if (returns := game.returns(state)) is not None:
            is_pair = isinstance(returns, Sequence | np.ndarray) and len(returns) == 2
            in_range = is_pair and all(-1 <= value <= 1 for value in returns)
            _require(in_range, "returns", f"{returns!r} must be one number from -1 to 1 for each seat, or None.")
            return
        actions = _checked_actions(game, state)
        action = rng.choice(actions)
        _check_names(game, state, actions, action)
        _check_abilities(game, state, actions, shapes)
        before = _snapshot(game, state)
        moves.append(action)
        after = game.next_state(state, action)
        _require(_snapshot(game, state) == before, "mutated state", "next_state changed the state it was given.")
        _check_hash(after)
        again = game.next_state(state, action)
        _require(
            after == again and hash(after) == hash(again),
            "repeatability",
            "the same move gave two states that are not equal.",
        )
        twins = [game.next_state(twin, each.actions[action]) for each, twin in zip(symmetries, twins, strict=True)]
        state = after


def _check_hash(state: State) -> None:
    try:
        hash(state)
    except TypeError as error:
        raise _Broken("unhashable state", f"{error}. Use tuples and frozensets, not lists and sets.") from None


def _snapshot(game: Game, state: State) -> object:
    return repr(state), hash(state), game.current_player(state), list(game.legal_actions(state))


def _checked_actions(game: Game, state: State) -> list[int]:
    mover, given = game.current_player(state), game.legal_actions(state)
    _require(mover in (0, 1), "mover", f"current_player gave {mover!r}, not seat 0 or 1.")
    _require(
        isinstance(given, Sequence), "actions", f"legal_actions gave a {type(given).__name__}, not a list or tuple."
    )
    _require(given, "no legal move", "the game is unfinished, but has no legal action. End it, or add a pass.")
    valid = all(isinstance(action, int | np.integer) and 0 <= action < game.action_count for action in given)
    _require(
        valid and len(set(given)) == len(given),
        "actions",
        f"{given} must be different integers from 0 to {game.action_count - 1}.",
    )
    return list(given)


def _check_names(game: Game, state: State, actions: list[int], chosen: int) -> None:
    names = [move_name(game, state, action) for action in actions]
    for name in names:
        _require(name.split() == [name], "move names", f"{name!r} is empty or holds whitespace.")
    name = move_name(game, state, chosen)
    unique = len(set(names)) == len(names) and parse_move(game, state, name) == chosen
    _require(unique, "move names", f"{names} do not each lead back to their own action.")


def _check_abilities(game: Any, state: State, actions: list[int], shapes: set[tuple[int, ...]]) -> None:
    if hasattr(game, "observation"):
        observation = np.asarray(game.observation(state), np.float32)
        shapes.add(observation.shape)
        _require(len(shapes) == 1, "observation", f"its shape must never change, but was each of {sorted(shapes)}.")
        _require(
            observation.ndim and np.isfinite(observation).all(), "observation", "it must be an array of finite numbers."
        )
    if isinstance(game, HasHeuristic):
        guess = game.heuristic(state)
        _require(-1 <= guess <= 1, "heuristic", f"{guess!r} is not from -1 to 1.")
    if hasattr(game, "rule_of_thumb"):
        liked = list(game.rule_of_thumb(state))
        _require(set(liked) <= set(actions), "rule of thumb", f"{liked} are not all legal.")
    if hasattr(game, "grid"):
        offered = {cell.action for row in game.grid(state).rows for cell in row if cell} - {None}
        _require(offered <= set(actions), "grid", f"its cells offer the illegal actions {offered - set(actions)}.")


def _check_twin(game: Any, state: State, twin: State, symmetry: Symmetry) -> None:
    """`twin` came from the same moves under the symmetry, so it must be the image of `state`."""

    def same(holds: object, what: str) -> None:
        _require(holds, "false symmetry", f"with actions mapped to {list(symmetry.actions)}, {what}.")

    same(sorted(symmetry.actions) == list(range(game.action_count)), "not every action appears once")
    returns, twin_returns = game.returns(state), game.returns(twin)
    same(np.array_equal(returns, twin_returns), "the results differ")
    if returns is None:
        images = {symmetry.actions[action] for action in _checked_actions(game, state)}
        same(images == set(game.legal_actions(twin)), "the legal moves differ")
        same(game.current_player(state) == game.current_player(twin), "the movers differ")
        if hasattr(game, "observation"):
            planes, twin_planes = (
                np.reshape(game.observation(each), (-1, len(symmetry.cells))) for each in (state, twin)
            )
            same(np.allclose(planes, twin_planes[:, list(symmetry.cells)]), "its cells do not map the observation")


def _play(game: Game, agent: Agent, seat: int, turn: Turn, moves: list[int]) -> None:
    start_game(agent)
    state = game.initial_state()
    while game.returns(state) is None and len(moves) < 200:
        actions, before = list(game.legal_actions(state)), _snapshot(game, state)
        action = turn.rng.choice(actions)
        if game.current_player(state) == seat:
            with suppress(Unsolved):  # to decline is within the protocol
                decision = _decide_in_time(agent, state, turn)
                _require(_snapshot(game, state) == before, "mutated state", "choose changed the state it was given.")
                _check_decision(decision, actions)
                action = decision.action
        moves.append(action)
        state = game.next_state(state, action)


def _decide_in_time(agent: Agent, state: State, turn: Turn) -> Decision:
    answer: Future[Decision] = Future()

    def think() -> None:
        try:
            answer.set_result(decide(agent, state, turn))
        except BaseException as error:
            answer.set_exception(error if isinstance(error, Exception) else RuntimeError(describe(error)))

    assert turn.seconds is not None
    thinker = Thread(target=think, daemon=True)  # so that one which never answers does not hang the check
    thinker.start()
    thinker.join(10 * turn.seconds)
    if not answer.done():
        turn.stop.set()
        raise _Broken("time budget", f"turn.seconds was {turn.seconds:g}, and no answer came in ten times that.")
    return answer.result()


def _check_decision(decision: Decision, actions: list[int]) -> None:
    action, value, policy = decision[:3]
    _require(is_legal(action, actions), "illegal move", f"choose gave {action!r}; the legal actions are {actions}.")
    _require(value is None or -1 <= value <= 1, "value", f"{value!r} is not from -1 to 1.")
    if policy is not None:
        sums_to_one = math.isclose(sum(policy.values()), 1, abs_tol=1e-3) and min(policy.values()) >= 0
        _require(sums_to_one and set(policy) <= set(actions), "policy", f"{policy} must share 1 among legal actions.")


def _misspellings(plugin: object, options: Sequence[str]) -> Iterator[Breach]:
    missing = [option for option in options if not hasattr(plugin, option)]
    for name in dir(type(plugin)):
        if not name.startswith("_") and name not in options and callable(getattr(type(plugin), name)):
            for meant in get_close_matches(name.lower(), missing, n=1, cutoff=0.8):
                yield Breach(f"misspelt method {name}", f"nothing will call it. Did you mean {meant}?")


def _breach(game: Game, error: Exception, moves: list[int]) -> Breach:
    names = list(map(str, moves))
    with suppress(Exception):  # naming replays the moves, which these rules may not survive
        names = move_names(game, moves)
    rule, detail = error.args if isinstance(error, _Broken) else ("error", describe(error))
    return Breach(rule, detail, names)


def _shortest(breaches: list[Breach]) -> list[Breach]:
    longest_first = sorted(breaches, key=lambda breach: -len(breach.moves or ()))
    return sorted({breach.rule: breach for breach in longest_first}.values())
