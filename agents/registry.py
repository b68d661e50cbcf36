"""From a spec to an agent."""

import inspect
import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from plyground.agents.protocol import Agent, Decision, Turn, Versioned
from plyground.games import Game, Settings, Spec, State, UserError
from plyground.games.plugins import Registry, classes_with, import_file

AGENTS = Registry("agent", "plyground.agents")


def load_agent(spec: str | Spec, game: Game) -> Agent:
    """The agent that a spec names, in this process: `mcts`, `mcts:simulations=100` or `my_bot.py`."""
    spec = Spec.parse(spec).without("label")
    plugin = agent_plugin(spec.name)
    settings = spec.validate(getattr(plugin, "Settings", Settings))
    if not inspect.isclass(plugin):
        return _FunctionAgent(plugin)
    if not issubclass(plugin, Agent):
        raise UserError(f"{spec.name} is not an agent: it has no `choose` method.")
    arguments = (game, settings)[: len(inspect.signature(plugin).parameters)]
    agent: Agent = plugin(*arguments[: 2 if hasattr(plugin, "Settings") else 1])
    return agent


def agent_plugin(name: str) -> Any:
    """The class, or the bare `choose` function, behind a name or a file."""
    if not name.endswith(".py"):
        return AGENTS.load(name)
    module = import_file(Path(name))
    found: list[Any] = classes_with(module, "choose")
    if not found and callable(getattr(module, "choose", None)):
        found = [module.choose]
    if len(found) != 1:
        names = ", ".join(plugin.__name__ for plugin in found) or "none"
        raise UserError(f"{name} must define one class with `choose`, or a `choose` function; found: {names}.")
    return found[0]


def agent_name(plugin: type) -> str:
    """What an agent's models are filed under: its registered name, or else its class's."""
    return AGENTS.name_of(plugin) or plugin.__name__


def agent_identity(spec: str | Spec, agent: Agent) -> str:
    """What a rating belongs to: the name, every resolved setting, the model's hash and the version."""
    spec = Spec.parse(spec).without("label")
    settings = spec.validate(getattr(type(agent), "Settings", Settings)).model_dump(mode="json")
    with suppress(AttributeError):  # one of our models counts by its weights, and not by where it lies
        settings["model"] = agent.model.metadata.checksum  # type: ignore[attr-defined]
    name = AGENTS.name_of(type(agent)) or Path(spec.name).name
    return json.dumps([name, settings, agent.version if isinstance(agent, Versioned) else None], sort_keys=True)


class _FunctionAgent:
    def __init__(self, choose: Callable[[State, Turn], int | Decision]) -> None:
        self._choose = choose

    def choose(self, state: State, turn: Turn) -> int | Decision:
        return self._choose(state, turn)
