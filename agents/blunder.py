"""Any built-in agent, made beatable."""

from pydantic import Field

from plyground.agents.protocol import Decision, MayRefuse, Turn, decide, start_game
from plyground.agents.registry import AGENTS, agent_identity, load_agent
from plyground.games import Game, Spec, State, UserError, specs


class Blunder:
    """Another agent, whose move is sometimes swapped for a different one at random."""

    class Settings(specs.Settings):
        agent: str = "rule"
        """The spec of a built-in agent. Quote it if it holds a comma."""
        rate: float = Field(0.25, ge=0, le=1)
        """The share of its moves that are swapped."""

    def __init__(self, game: Game, settings: Settings | None = None) -> None:
        self.settings = settings or self.Settings()
        name = Spec.parse(self.settings.agent).name
        if not can_blunder(name):
            # This agent is trusted to run in the referee's process, and a stranger's code is not.
            choices = ", ".join(filter(can_blunder, AGENTS.names()))
            raise UserError(f"blunder cannot wrap {name!r}. Choose from: {choices}.")
        self.agent = load_agent(self.settings.agent, game)
        self.version = agent_identity(self.settings.agent, self.agent)

    def new_game(self) -> None:
        start_game(self.agent)

    def check_start(self, state: State, turn: Turn) -> None:
        if isinstance(self.agent, MayRefuse):
            self.agent.check_start(state, turn)

    def choose(self, state: State, turn: Turn) -> Decision:
        decision = decide(self.agent, state, turn)
        others = [action for action in turn.game.legal_actions(state) if action != decision.action]
        if not others or turn.rng.random() >= self.settings.rate:
            return decision
        action = turn.rng.choice(others)
        return Decision(action, simulations=decision.simulations, candidates=decision.candidates)


def can_blunder(name: str) -> bool:
    """Whether `blunder` may wrap the agent of this name."""
    ours = AGENTS.is_built_in(name) and AGENTS.entry(name).module.startswith("plyground.agents.")
    return ours and AGENTS.entry(name).module != __name__
