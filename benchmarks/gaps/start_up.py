"""Short commands, whose time is nearly all start-up."""

from benchmarks.gaps.timing import command, importing, python

COMPILE_ANYTHING = "import numba, numpy; numba.njit(lambda words: words[0])(numpy.zeros(1))"


def gaps(folder, rng):
    yield command("help", "warm", ["--help"], importing("typer"), "imports")
    numba, torch = importing("typer, pydantic, numba"), importing("typer, pydantic, numba, torch")
    yield command("list", "warm", ["list"], numba, "imports")
    moves = ["--moves", " ".join(rng.sample("1234567", 3))]
    compiler = python("-c", COMPILE_ANYTHING)[0] - importing("numba")
    for agent in ("random", "rule", "minimax", "mcts", "reinforce", "actor-critic", "alphago", "alphazero"):
        floor = numba if agent in ("random", "rule", "minimax", "mcts") else torch
        arguments = ["move", "connect-four", agent, *moves]
        if agent in ("minimax", "mcts", "alphazero"):
            cache = str(folder / agent)
            yield command(
                f"move {agent}", "cold", arguments, floor + compiler, "imports, one compile", NUMBA_CACHE_DIR=cache
            )
        runs = (command(f"move {agent}", "warm", arguments, floor, "imports") for _ in range(2))
        yield min(runs, key=lambda gap: gap.seconds)
