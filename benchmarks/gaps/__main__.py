"""Time every feature beside its floor, on a small input and on one ten times as large, and rank the gaps.

    python -m benchmarks.gaps [GROUP ...] [--seed N] [--save FILE] [--against FILE]

A floor is the work that the feature cannot avoid: the rules alone, the network alone, the disk alone, or the
libraries' own start-up. Positions and results are drawn from the seed, so a new seed gives inputs that nothing
was tuned to.
"""

import argparse
import json
import os
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from rich.console import Console
from rich.table import Table

from benchmarks.gaps import moves, own_game, screens, start_up, stored, tournaments, trainers
from benchmarks.gaps.timing import Gap

GROUPS = {
    module.__name__.rpartition(".")[2]: module.gaps
    for module in (start_up, moves, trainers, own_game, tournaments, stored, screens)
}


def ranking(gaps: list[Gap], before: dict[str, float]) -> Table:
    table = Table("Feature", "Through", "Size", "Seconds", "Floor", "Gap", *["Before"] * bool(before), "MB", box=None)
    for gap in sorted(gaps, key=lambda gap: -gap.ratio):
        earlier = [f"{before[gap.key]:.1f}" if gap.key in before else ""] * bool(before)
        cells = f"{gap.seconds:.3g}", f"{gap.floor:.3g} {gap.floor_is}", f"{gap.ratio:.1f}", *earlier
        table.add_row(gap.feature, gap.interface, gap.size, *cells, f"{gap.megabytes:.0f}" if gap.megabytes else "")
    return table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=", ".join(GROUPS))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--save", type=Path, help="Write each gap to this JSON file.")
    parser.add_argument("--against", type=Path, help="Show the gaps that such a file holds beside today's.")
    options = parser.parse_args()
    if unknown := set(options.groups) - set(GROUPS):
        parser.error(f"there is no group {unknown.pop()}; choose from {', '.join(GROUPS)}")
    before, gaps, log = json.loads(options.against.read_text()) if options.against else {}, [], Console(stderr=True)
    for name in options.groups or GROUPS:
        with TemporaryDirectory() as os.environ["PLYGROUND_HOME"]:
            for gap in GROUPS[name](Path(os.environ["PLYGROUND_HOME"]), Random(options.seed)):
                log.print(f"{gap.key}: {gap.seconds:.3g} s, {gap.ratio:.1f}", markup=False, soft_wrap=True)
                gaps.append(gap)
    Console(width=140, markup=False).print(ranking(gaps, before))
    if options.save:
        options.save.write_text(json.dumps({gap.key: gap.ratio for gap in gaps}, indent=1))


main()
