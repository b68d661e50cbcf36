"""Slow, plain answers that share no code with the searches."""

import subprocess
import sys
from functools import cache
from pathlib import Path

from plyground.games import GAMES

SAMPLES = Path(__file__).parent / "samples"
STRIP, ENDLESS = str(SAMPLES / "strip.py"), str(SAMPLES / "endless.py")
EVERY_GAME = [name if name != "openspiel" else "openspiel:id=hex,board_size=4" for name in GAMES.names()]


@cache
def move_scores(game, state):
    """For each move, 100 less the plies to a win under best play, the negative for a loss, or 0."""
    mover, scores = game.current_player(state), {}
    for action in game.legal_actions(state):
        after = game.next_state(state, action)
        if (returns := game.returns(after)) is not None:
            score = 100 * sign(returns[mover])
        else:
            score = max(move_scores(game, after).values()) * (1 if game.current_player(after) == mover else -1)
        scores[action] = score - sign(score)
    return scores


def sign(number):
    return (number > 0) - (number < 0)


def positions(game):
    """Every unfinished position."""
    found = {game.initial_state(): None}
    for state in (queue := list(found)):
        for action in game.legal_actions(state):
            after = game.next_state(state, action)
            if after not in found and game.returns(after) is None:
                found[after] = None
                queue.append(after)
    return queue


def python(code, **options):
    """What a fresh process prints."""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done
