"""The guide's plain-Python game, through the commands that its author runs. Their work is slight beside start-up."""

import re
import shutil
from pathlib import Path

from benchmarks.gaps.timing import command, importing

GUIDE = Path(__file__).parents[2] / "docs" / "your-game.md"
SECONDS = 1.5


def gaps(folder, rng):
    game, model = folder / "boxes.py", folder / "model"
    game.write_text(re.search(r"# boxes\.py.*?(?=```)", GUIDE.read_text(), re.DOTALL)[0])
    numba, torch = importing("typer, pydantic, numba"), importing("typer, pydantic, numba, torch")

    def warm(feature, arguments, floor, floor_is="imports"):
        for _ in range(2):  # the first may compile
            if arguments[0] == "train":
                shutil.rmtree(model, ignore_errors=True)
            gap = command(feature, "a plain-Python game", arguments, floor, floor_is)
        return gap

    yield warm("check", ["check", game], numba)
    yield warm("grade", ["grade", game, "random"], numba)
    for agent in ("actor-critic", "alphazero"):
        training = ["train", game, agent, "--minutes", SECONDS / 60, "--seed", rng.getrandbits(20), "--out", model]
        yield warm(f"train {agent}", training, torch + SECONDS, "imports, budget")
    plotting = ["plot", model, "--metric", "strength", "--out", folder / "run.png"]
    yield warm("plot", plotting, importing("typer, pydantic, numba, matplotlib.figure"))
