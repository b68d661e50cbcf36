"""From a spec to a game, and back."""

import inspect
from pathlib import Path
from typing import Any

from plyground.games.errors import UserError
from plyground.games.plugins import Registry, classes_with, import_file
from plyground.games.protocol import Game
from plyground.games.specs import Settings, Spec, changed_settings

GAMES = Registry("game", "plyground.games")

REQUIRED = ("action_count", "initial_state", "current_player", "legal_actions", "next_state", "returns")


def load_game(spec: str | Spec) -> Game:
    """The game that a spec names: `coin`, `coin:pile=30` or `my_game.py`."""
    spec = Spec.parse(spec)
    if spec.name.lower() == "gym":
        raise UserError("A gym task has one player, so it can only be used with `train` and `evaluate`.")
    cls = _class_in_file(Path(spec.name)) if spec.name.endswith(".py") else GAMES.load(spec.name)
    settings = spec.validate(getattr(cls, "Settings", Settings))
    game: Game = cls(settings) if hasattr(cls, "Settings") else cls()
    if missing := [name for name in REQUIRED if not hasattr(game, name)]:
        raise UserError(f"{spec.name} is not a game: it lacks {', '.join(missing)}.")
    return game


def game_spec(game: Game) -> str:
    """A spec from which another process can load the same game."""
    name = GAMES.name_of(type(game)) or inspect.getfile(type(game))
    return str(Spec(name, changed_settings(getattr(game, "settings", None))))


def game_key(game: Game) -> str:
    """What models and results are filed under: the game's name and its changed settings, with no path."""
    name = GAMES.name_of(type(game)) or type(game).__name__
    settings = changed_settings(getattr(game, "settings", None))
    return str(Spec(name, dict(sorted(settings.items()))))


def _class_in_file(path: Path) -> Any:
    classes = classes_with(import_file(path), "legal_actions")
    if len(classes) != 1:
        found = ", ".join(cls.__name__ for cls in classes) or "none"
        raise UserError(f"{path} must define one game, a class with `legal_actions`; found: {found}.")
    return classes[0]
