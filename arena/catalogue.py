"""The agents to offer for a game: opponents, the user's own models, and learners."""

from pathlib import Path

from plyground.agents import AGENTS
from plyground.agents.models import find_models
from plyground.games import Game, Spec, UserError


def opponents(game: Game) -> dict[str, str | None]:
    """The spec of each agent that needs no more settings, and of each of the user's own models of the game.

    With each comes what it lacks, if anything: "no model" or "broken".
    """
    models = find_models(game)
    found: dict[str, str | None] = {}
    for name in AGENTS.names():
        try:
            plugin = AGENTS.load(name)
        except UserError:
            found[name] = "broken"
            continue
        fields = getattr(getattr(plugin, "Settings", None), "model_fields", {})
        if name != "blunder" and not any(field.is_required() for field in fields.values()):
            trained = not hasattr(plugin, "Training") or any(model.agent == name for model in models)
            found[name] = None if trained else "no model"
    return found | {model_spec(model.agent, model.folder): None for model in models if not model.shipped}


def strongest(game: Game) -> str:
    """The agent to offer first: AlphaZero where it has a model, and else one that needs none."""
    return "alphazero" if any(model.agent == "alphazero" for model in find_models(game)) else "mcts"


def model_spec(agent: str, folder: Path) -> str:
    return str(Spec(agent, {"model": folder, "label": f"my {folder.name}"}))


def learners() -> list[str]:
    """The agents that can be trained."""
    return [name for name in AGENTS.names() if AGENTS.listing(name).training]
