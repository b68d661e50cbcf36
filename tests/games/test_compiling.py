import os

from tests.truth import python

RULES = """
from last_coin import ending
from plyground.games.compiled import CompiledGame
from plyground.games.kernels import ONGOING, OUTCOME, PLAYER, Kernels

def legal(state, actions):
    actions[0] = 0
    return 1

def play(state, action):
    state[2] -= 1
    if state[2] == 0:
        state[OUTCOME] = ending(state[PLAYER])
    state[PLAYER] ^= 1

class Countdown(CompiledGame):
    action_count, kernels = 1, Kernels(legal, play)

    def initial_state(self):
        return (0, ONGOING, 5)
"""
ENDING = "from plyground.games.compiling import helper\n@helper\ndef ending(mover):\n    return {}\n"
SEARCH = """
import logging; logging.basicConfig(level=logging.INFO)
from plyground.arena.asking import ask
print(ask("rules.py", "mcts:simulations=1").value)
"""


def test_the_cache_is_reused_until_the_rules_change_even_in_another_file(tmp_path):
    options = {"cwd": tmp_path, "env": os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}}

    def cache():
        return {path: path.stat().st_size for path in (tmp_path / "cache").rglob("*.nb?")}

    (tmp_path / "rules.py").write_text(RULES)
    (tmp_path / "last_coin.py").write_text(ENDING.format("mover"))
    cold, files, warm = python(SEARCH, **options), cache(), python(SEARCH, **options)
    assert cold.stdout == warm.stdout == "1.0\n"
    assert "Compiling" in cold.stderr and "Compiling" not in warm.stderr
    assert files and cache() == files
    (tmp_path / "last_coin.py").write_text(ENDING.format("1 - mover"))
    assert python(SEARCH, **options).stdout == "-1.0\n"


def test_it_plays_where_nothing_can_be_written():
    code = """
from numba.core import caching
def refuse(self): raise PermissionError
caching._CacheLocator.ensure_cache_path = refuse  # permissions would not stop root
from plyground.arena.asking import ask
print(ask("coin:pile=5", "mcts").move)
"""
    assert python(code).stdout == "2\n"
