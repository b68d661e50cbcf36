"""Figures of training runs."""

import json
import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

import matplotlib as mpl
from matplotlib.figure import Figure

from plyground.arena.curves import AXES, Curve, Run, across_seeds, checkpoint_elos, find_runs
from plyground.arena.export import exporting
from plyground.games import UserError, game_key, load_game
from plyground.games.errors import suggest

FORMATS = (".png", ".svg")


def plot_runs(
    folders: Sequence[Path],
    out: Path,
    *,
    by: str = "episode",
    metrics: Sequence[str] = (),
    games: int = 20,
    game_spec: str | None = None,
    report: Callable[[float], None] = lambda fraction: None,
) -> None:
    """A panel for each metric, or those named. Runs that differ only in their seed share one curve.

    For `elo`, each checkpoint plays `games` games against each fixed agent.
    """
    if by not in AXES:
        raise UserError(f"Cannot plot by {by!r}. {suggest(by, AXES)}")
    if out.suffix.lower() not in FORMATS or not out.parent.is_dir():
        raise UserError(f"Cannot write {out}: give a {' or '.join(FORMATS)} file in a folder that exists.")
    runs = find_runs(folders)
    curves = [run.curves(AXES[by]) for run in runs]
    keys = {run.metadata.game for run in runs}
    can_rate = len(keys) == 1 and not min(keys).startswith("gym:")
    known = list(dict.fromkeys(["elo"] * can_rate + [name for each in curves for name in each]))
    for name in set(metrics) - set(known):
        raise UserError(f"These runs have no metric {name!r}. {suggest(name, known)}")
    names, marks = list(metrics or known), dict[str, float]()
    if "elo" in names:
        try:
            game = load_game(game_spec or min(keys))
        except UserError as error:
            raise UserError(f"{error}\nTo rate the checkpoints, name the game's file with --game.") from error
        if game_key(game) not in keys:
            raise UserError(f"These runs are of {min(keys)}, not {game_key(game)}.")
        elos, marks = checkpoint_elos(game, runs, AXES[by], games, report)
        curves = [each | {"elo": elo} for each, elo in zip(curves, elos, strict=True)]
    with mpl.rc_context({"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False}):
        figure = _draw(_groups(runs, curves), names, marks, f"{by}s")
        figure.suptitle(", ".join(sorted(keys)))
        with exporting(out) as draft:
            figure.savefig(draft, dpi=130)


def _groups(runs: list[Run], curves: list[dict[str, Curve]]) -> dict[str, list[dict[str, Curve]]]:
    """The runs' curves by label. The label is the agent, and the folder too where that is not enough."""
    groups = defaultdict[str, list[int]](list)
    for index, run in enumerate(runs):
        groups[json.dumps(run.metadata.model_dump(include={"game", "agent", "settings"}))].append(index)
    agents, labelled = [runs[indices[0]].metadata.agent for indices in groups.values()], {}
    for agent, indices in zip(agents, groups.values(), strict=True):
        label = agent if agents.count(agent) == 1 else f"{agent} in {runs[indices[0]].folder}"
        labelled[label + (f" ({len(indices)} seeds)" if len(indices) > 1 else "")] = [curves[i] for i in indices]
    return labelled


def _draw(groups: dict[str, list[dict[str, Curve]]], names: list[str], marks: dict[str, float], x_label: str) -> Figure:
    columns = min(len(names), 2 if len(names) <= 4 else 3)
    lines = math.ceil(len(names) / columns)
    figure = Figure(figsize=(max(7.5, 4.6 * columns), 1 + 3.2 * lines), layout="constrained")
    legend = {}
    for place, name in enumerate(names, 1):
        panel = figure.add_subplot(lines, columns, place, title=name.replace("_", " "), xlabel=x_label)
        panel.grid(alpha=0.25)
        for number, (label, members) in enumerate(groups.items()):
            if found := [curves[name] for curves in members if name in curves]:
                x, y, band = across_seeds(found)
                (legend[label],) = panel.plot(x, y, f"C{number % 10}", marker="." if len(x) < 30 else "")
                if band is not None:
                    panel.fill_between(x, *band, color=f"C{number % 10}", alpha=0.2, linewidth=0)
        for spec, elo in marks.items() if name == "elo" else ():
            panel.axhline(elo, color="grey", linestyle=":", linewidth=1)
            panel.text(
                1, elo, spec, color="grey", size=7, ha="right", va="bottom", transform=panel.get_yaxis_transform()
            )
    figure.legend(legend.values(), legend, loc="outside lower center", ncols=2, frameon=False)
    return figure
