"""What can be learnt: a game, or a control task. Gymnasium is imported only for the latter."""

from typing import TYPE_CHECKING, TypeAlias

from plyground.games.protocol import Game
from plyground.games.registry import game_key, load_game
from plyground.games.specs import Spec

if TYPE_CHECKING:
    from plyground.games.control import ControlTask

Task: TypeAlias = "Game | ControlTask"


def load_task(spec: str | Spec) -> Task:
    spec = Spec.parse(spec)
    if spec.name.lower() != "gym":
        return load_game(spec)
    from plyground.games.control import ControlTask

    return ControlTask(spec)


def task_key(task: Task) -> str:
    return game_key(task) if isinstance(task, Game) else task.key
