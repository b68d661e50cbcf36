"""Who can sit at the board: people, and agents at named levels of strength."""

from pathlib import Path
from typing import NamedTuple

from plyground.agents import AGENTS
from plyground.agents.blunder import can_blunder
from plyground.agents.minimax import DEFAULT_NODES
from plyground.games import Spec, UserError


class Seat(NamedTuple):
    """Whoever plays one side."""

    name: str
    spec: str | None = None
    """None for a person."""
    seconds: float | None = None
    """An agent's time for each move, if it has a clock."""


YOU = Seat("You")


class Level(NamedTuple):
    name: str
    blunders: float = 0.0
    """The share of moves that are swapped for another at random."""
    effort: float = 1.0
    """The share of its usual search that the agent gets."""
    seconds: float | None = None

    @property
    def summary(self) -> str:
        if self.seconds:
            return f"thinks for {self.seconds:g} s"
        return f"{self.blunders:.0%} blunders" if self.blunders else "no handicap"


EXPERT = Level("Expert")
LEVELS = (Level("Child", 0.6, 0.01), Level("Casual", 0.25, 0.05), Level("Club", 0.08, 0.25), EXPERT)
MASTER = Level("Master", seconds=3.0)


def levels_of(agent: str) -> list[Level]:
    """The levels at which an agent can play, weakest first. One that is not built in plays as it is."""
    spec = Spec.parse(agent)
    if not can_blunder(spec.name) or spec.name == "random":
        return [EXPERT]
    search = _search_size(spec)
    unbounded = search and not {search[0], "depth"} & set(spec.options)
    return [*LEVELS, MASTER] if unbounded else list(LEVELS)


def seat_for(agent: str, level: Level = EXPERT) -> Seat:
    """An agent at one of its levels."""
    name, spec = short_name(agent), _with_whole_paths(Spec.parse(agent).without("label"))
    if level.blunders:
        if search := _search_size(spec):
            spec = Spec(spec.name, {**spec.options, search[0]: max(2, round(search[1] * level.effort))})
        spec = Spec("blunder", {"agent": spec, "rate": level.blunders})
    return Seat(name if level == EXPERT else f"{name} ({level.name})", str(spec), level.seconds)


def short_name(text: str) -> str:
    """What to call a spec: its label, or else itself without any folders."""
    try:
        spec = Spec.parse(text)
    except UserError:
        return text
    return str(spec.options.get("label") or Spec(Path(spec.name).name, spec.options))


def _search_size(spec: Spec) -> tuple[str, int] | None:
    """The setting that bounds an agent's search, and its usual value."""
    plugin = AGENTS.load(spec.name)
    if hasattr(plugin, "default_simulations"):
        return "simulations", spec.validate(plugin.Settings).simulations or plugin.default_simulations
    if spec.name == "minimax":
        return "nodes", spec.validate(plugin.Settings).nodes or DEFAULT_NODES
    return None


def _with_whole_paths(spec: Spec) -> Spec:
    """So that a saved game finds its bot from any folder."""
    name = str(Path(spec.name).expanduser().resolve()) if spec.name.endswith(".py") else spec.name
    model = Path(str(spec.options.get("model", ""))).expanduser()
    is_folder = "model" in spec.options and model.is_dir()
    return Spec(name, {**spec.options, "model": model.resolve()} if is_folder else spec.options)
