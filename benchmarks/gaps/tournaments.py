"""Tournaments of 2, 10 and 100 agents, beside the same games played in a bare loop on as many cores."""

from itertools import combinations

from benchmarks.gaps.timing import PYTHON, Gap, command, importing, timed
from plyground.agents import Turn, decide, load_agent
from plyground.arena.processes import usable_cores
from plyground.arena.schedule import Plan
from plyground.arena.tournament import run_tournament
from plyground.games import load_game

GAME = "connect-four"
BOT = "def choose(state, turn):\n    return turn.rng.choice(turn.game.legal_actions(state))\n"


def games_alone(specs, games, rng):
    """Estimated from a sample of the pairings."""
    game, pairings = load_game(GAME), list(combinations(specs, 2))
    sample = [[load_agent(spec, game) for spec in pairing] for pairing in rng.choices(pairings, k=10)]

    def play():
        for agents in sample * 10:
            state, turn = game.initial_state(), Turn(game, rng=rng)
            while game.returns(state) is None:
                state = game.next_state(state, decide(agents[game.current_player(state)], state, turn).action)

    return timed(play) / 100 * len(pairings) * games / usable_cores()


def gaps(folder, rng):
    libraries = importing("typer, pydantic, numba")
    for count, games in ((2, 200), (2, 2000), (10, 2), (100, 2)):
        specs = [f"mcts:simulations={rng.randint(80, 120)},label=m{number}" for number in range(count)]
        size, floor = f"{count} agents, {games * count * (count - 1) // 2:,} games", games_alone(specs, games, rng)
        if count == 2:
            seconds = timed(lambda: run_tournament(GAME, specs, Plan(games=games)))  # noqa: B023
            yield Gap("tournament", PYTHON, size, seconds, floor + libraries, "games, imports")
        yield command(
            "tournament", size, ["tournament", GAME, *specs, "--games", games], floor + libraries, "games, imports"
        )
    for count in (5, 50):
        (bots := folder / f"bots-{count}").mkdir()
        for number in range(count):
            (bots / f"bot{number}.py").write_text(BOT)
        floor = games_alone(["random"] * count, 2, rng) + libraries * (1 + count / usable_cores())
        arguments = ["tournament", GAME, bots, "--games", 2]
        yield command("tournament of isolated bots", f"{count} agents", arguments, floor, "games, a start each")
