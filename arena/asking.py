"""One agent's move in one position, as text."""

import sys
import time
from contextlib import redirect_stdout
from random import Random
from typing import NamedTuple

from plyground.agents import Turn, decide, load_agent
from plyground.agents.protocol import close, is_legal
from plyground.games import UserError, load_game, move_name, move_names, replay


class Answer(NamedTuple):
    move: str
    value: float | None
    policy: dict[str, float] | None
    simulations: int
    seconds: float
    line: list[str]
    exact: bool


def ask(game_spec: str, agent_spec: str, moves: str = "", *, seed: int = 0, seconds: float | None = None) -> Answer:
    """What an agent plays after `moves`."""
    with redirect_stdout(sys.stderr):  # a bot's own prints are not part of the answer
        game = load_game(game_spec)
        state, actions = replay(game, moves)
        if game.returns(state) is not None:
            raise UserError("The game is over after those moves.")
        agent = load_agent(agent_spec, game)
        try:
            started = time.perf_counter()
            decision = decide(agent, state, Turn(game, tuple(actions), Random(seed), seconds))
            elapsed = time.perf_counter() - started
        finally:
            close(agent)
    if not is_legal(decision.action, game.legal_actions(state)):
        raise UserError(f"{agent_spec} answered {decision.action!r}, which is not a legal action here.")
    policy = {move_name(game, state, action): float(p) for action, p in (decision.policy or {}).items()}
    return Answer(
        move=move_name(game, state, decision.action),
        value=None if decision.value is None else float(decision.value),
        policy=policy or None,
        simulations=decision.simulations,
        seconds=elapsed,
        line=move_names(game, decision.line, state),
        exact=decision.exact,
    )
