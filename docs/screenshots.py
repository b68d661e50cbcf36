"""Drive the real app through every screen, and save each as a PNG.

python docs/screenshots.py               the manual's pictures, into docs/images
python docs/screenshots.py --all DIR     every screen in both themes and sizes, to look over
"""

import argparse
import asyncio
import os
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from camera import save_png
from textual.pilot import Pilot

from plyground.agents.models import default_folder
from plyground.arena.catalogue import model_spec
from plyground.arena.training import train
from plyground.games import load_game
from plyground.tui.app import Plyground
from plyground.tui.themes import DARK, LIGHT

SMALL, LARGE = (80, 24), (140, 40)
EVERY_LOOK = [(size, theme.name) for size in (SMALL, LARGE) for theme in (DARK, LIGHT)]
MANUAL = {
    "home": (LARGE, DARK.name),
    "play": (LARGE, DARK.name),
    "coin": (SMALL, DARK.name),
    "review": (LARGE, LIGHT.name),
    "othello": (LARGE, DARK.name),
    "kalah": (SMALL, LIGHT.name),
    "beliefs": (LARGE, DARK.name),
    "ladder": (SMALL, DARK.name),
    "tournament": (LARGE, DARK.name),
    "training": (LARGE, LIGHT.name),
}


class Tour:
    def __init__(self, pilot: Pilot, out: Path, everything: bool) -> None:
        self.pilot, self.app, self.out, self.everything = pilot, pilot.app, out, everything

    @property
    def screen(self):
        return self.app.screen

    async def until(self, condition: Callable[[], object]) -> None:
        async with asyncio.timeout(240):
            while not condition():
                await asyncio.sleep(0.05)

    async def press(self, *keys: str, to: str | None = None) -> None:
        await self.pilot.press(*keys)
        if to:
            await self.until(lambda: type(self.screen).__name__ == to)

    async def shoot(self, name: str) -> None:
        for size, theme in EVERY_LOOK if self.everything else [MANUAL[name]] if name in MANUAL else []:
            self.app.clear_notifications()
            self.app.theme = theme
            await self.pilot.resize_terminal(*size)
            await self.pilot.pause(0.3)
            suffix = f"-{size[0]}-{theme.removeprefix('plyground-')}" if self.everything else ""
            save_png(self.app, self.out / f"{name}{suffix}.png")

    async def choose(self, game: str, agent: str | None = None) -> None:
        """Go back to the first screen, and choose there."""
        while len(self.app.screen_stack) > 2:
            await self.app.pop_screen()
        home = self.screen
        home.games.highlighted = home.games.values.index(game)
        await self.until(lambda: home.setup and home.setup.spec == game)
        home.opponents.highlighted = home.opponents.values.index(agent or home.setup.strongest)
        await self.pilot.pause(0.3)

    async def play(self, moves: int, wishes: str = "") -> None:
        """Make the wished moves where they are legal, and otherwise the one at the cursor."""
        table = self.screen
        for wish in wishes.ljust(moves)[:moves]:
            await self.until(lambda: table.persons_turn or table.sitting.result)
            if not table.sitting.result:
                await self.press(wish if wish in table.board.view.moves.values() else "space")
        await self.until(lambda: table.persons_turn or table.sitting.result)


async def connect_four(tour: Tour) -> None:
    await tour.choose("connect-four")
    await tour.shoot("home")
    await tour.press("enter", to="Play")
    await tour.play(4, "4434")
    await tour.shoot("play")
    await tour.press("question_mark")
    await tour.shoot("help")
    await tour.press("escape", "ctrl+p")
    await tour.shoot("palette")
    await tour.press("escape", to="Play")
    await tour.play(21)
    await tour.shoot("result")
    await tour.press("v", to="Review")
    await tour.until(lambda: len(tour.screen.judgements) == len(tour.screen.moves))
    await tour.press("up")
    await tour.shoot("review")


async def other_boards(tour: Tour) -> None:
    for game, moves in (("coin", 2), ("tic-tac-toe", 2), ("othello", 9), ("kalah", 4)):
        await tour.choose(game)
        await tour.shoot(f"home-{game}")
        await tour.press("enter", to="Play")
        await tour.play(moves)
        await tour.shoot(game)


async def ladder(tour: Tour) -> None:
    await tour.choose("connect-four")
    await tour.press("l", to="LadderPage")
    await tour.until(lambda: tour.screen.ladder)
    await tour.press("enter", to="Play")
    for _ in range(4):
        await tour.play(21, "4435261")
        await tour.press("s")
    await tour.shoot("rated")
    await tour.press("escape", to="LadderPage")
    await tour.until(lambda: tour.screen.ladder.you and tour.screen.ladder.you.games == 4)
    await tour.shoot("ladder")


async def watching(tour: Tour) -> None:
    await tour.choose("connect-four")
    await tour.press("w", to="WatchForm")
    await tour.shoot("watch-form")
    await tour.press("enter", "plus", "plus", to="Watch")
    await tour.until(lambda: len(tour.screen.sitting.moves) > 9)
    await tour.press("space")
    await tour.shoot("watch")


async def tournament(tour: Tour) -> None:
    await tour.choose("connect-four")
    await tour.press("t", to="TournamentForm")
    await tour.shoot("tournament-form")
    await tour.press("enter", to="Tournament")
    await tour.until(lambda: not tour.screen.running)
    await tour.shoot("tournament")
    await tour.choose("connect-four")
    await tour.press("g", to="History")
    await tour.shoot("games")


async def learning(tour: Tour) -> None:
    await tour.choose("tic-tac-toe", "alphazero")
    await tour.press("n", to="TrainingForm")
    await tour.shoot("training-form")
    await tour.press("enter", to="Training")
    await tour.until(lambda: len(tour.screen.steps) > 30 or not tour.screen.running)
    await tour.press("s")
    await tour.until(lambda: not tour.screen.running)
    await tour.pilot.pause(1.5)
    await tour.shoot("training")


async def beliefs(tour: Tour) -> None:
    folder = default_folder(load_game("coin"), "actor-critic")
    train("coin", "actor-critic", folder, iterations=20)  # half trained, so that it has mistakes to show
    await tour.choose("tic-tac-toe")
    await tour.choose("coin", model_spec("actor-critic", folder))
    await tour.press("b", to="Beliefs")
    await tour.until(lambda: tour.screen.table.rows)
    await tour.press(*["down"] * 4)
    await tour.shoot("beliefs")


SCENES = {each.__name__: each for each in (connect_four, other_boards, ladder, watching, tournament, learning, beliefs)}


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--all", type=Path, metavar="DIR")
    parser.add_argument("--scene", action="append", choices=SCENES, help="only this part of the tour")
    arguments = parser.parse_args()
    out = arguments.all or Path(__file__).with_name("images")
    out.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as home:
        os.environ["PLYGROUND_HOME"] = home
        async with Plyground().run_test(size=LARGE) as pilot:
            for name in arguments.scene or SCENES:
                await SCENES[name](Tour(pilot, out, everything=bool(arguments.all)))


if __name__ == "__main__":
    asyncio.run(main())
