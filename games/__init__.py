"""Rules, and the protocols they follow. Knows nothing of agents."""

from plyground.games.errors import UserError
from plyground.games.notation import move_name, move_names, parse_move, replay
from plyground.games.protocol import Game, State, Symmetry, winner
from plyground.games.registry import GAMES, game_key, game_spec, load_game
from plyground.games.specs import Settings, Spec
from plyground.games.view import NEUTRAL, Cell, Grid

__all__ = [
    "GAMES",
    "NEUTRAL",
    "Cell",
    "Game",
    "Grid",
    "Settings",
    "Spec",
    "State",
    "Symmetry",
    "UserError",
    "game_key",
    "game_spec",
    "load_game",
    "move_name",
    "move_names",
    "parse_move",
    "replay",
    "winner",
]
