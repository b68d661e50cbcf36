"""What a learner's network believes in every position of a small game, beside the truth."""

import numpy as np

from plyground.agents import Decision, Turn, decide, load_agent
from plyground.agents.protocol import ChoosesMany
from plyground.agents.registry import agent_plugin
from plyground.arena.labels import MOST_LISTED, Labelled, every_position
from plyground.games import Game, Spec, UserError, game_key
from plyground.games.protocol import Observable


def distinct_positions(game: Game) -> list[Labelled]:
    """Every unfinished position that a learner can tell from the others, solved, from the start on."""
    if not isinstance(game, Observable):
        raise UserError(f"{game_key(game)} has no `observation`, so nothing can learn it.")
    positions = every_position(game)
    if positions is None:
        raise UserError(f"{game_key(game)} is too large: only a game of up to {MOST_LISTED:,} positions is listed.")
    looks: dict[bytes, Labelled] = {}
    for position in reversed(positions):
        looks.setdefault(np.asarray(game.observation(position.state), np.float32).tobytes(), position)
    return list(looks.values())


def beliefs(game: Game, learner: str, positions: list[Labelled]) -> list[Decision]:
    """The learner's move, policy and value in each position, with its search switched off."""
    spec = Spec.parse(learner)
    if "simulations" in getattr(getattr(agent_plugin(spec.name), "Settings", None), "model_fields", {}):
        spec = Spec(spec.name, {**spec.options, "simulations": 0})
    agent = load_agent(spec, game)
    if isinstance(agent, ChoosesMany):
        return list(agent.choose_many([each.state for each in positions], Turn(game)))
    return [decide(agent, each.state, Turn(game, each.moves)) for each in positions]
