"""Driving the app as a person would: press keys, then look at the screen."""

import asyncio
from contextlib import asynccontextmanager
from pathlib import Path
from textwrap import dedent

from rich.segment import Segment

from plyground.tui.app import Plyground

SAMPLES = Path(__file__).parents[1] / "samples"
SMALL, LARGE = (80, 24), (140, 40)


class Driver:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def screen(self):
        return self.app.screen

    def segments(self):
        frame = self.screen._compositor.render_update(full=True, screen_stack=self.app._background_screens)
        return [
            [part for part in line if not part.control] for line in Segment.split_lines(self.app.console.render(frame))
        ]

    @property
    def text(self):
        return "\n".join("".join(part.text for part in line).rstrip() for line in self.segments())

    async def until(self, condition):
        # Generous, as the first bot of a run may have to compile.
        deadline = asyncio.get_running_loop().time() + 120
        while not condition():
            assert self.app.is_running, f"The app has ended: {self.app.return_value}"
            assert asyncio.get_running_loop().time() < deadline, f"Still waiting, with this on screen:\n{self.text}"
            await asyncio.sleep(0.05)

    async def see(self, *texts):
        await self.until(lambda: all(text in self.text for text in texts))

    async def press(self, *keys):
        await self.pilot.press(*keys)
        await self.until(self.app._keys.empty)

    async def click(self, text, dx=0, dy=0):
        """Click where some text is, or beside it."""
        await self.see(text)
        y, line = next((y, line) for y, line in enumerate(self.text.split("\n")) if text in line)
        await self.pilot.click(offset=(line.index(text) + dx, y + dy))

    async def choose(self, choices, value):
        choices.highlighted = choices.values.index(value)
        await self.pilot.pause()

    async def with_a_friend(self, starter="You"):
        await self.choose(self.screen.opponents, "")
        await self.choose(self.screen.starters, starter)
        await self.press("enter")
        await self.see("to move")

    @property
    def moves(self):
        return " ".join(self.screen.sitting.names)


@asynccontextmanager
async def running(game=None, agent=None, size=SMALL):
    """The app, once it is ready: on the first screen, or with an agent at the board."""
    async with Plyground(game and str(game), agent and str(agent)).run_test(size=size, notifications=False) as pilot:
        driver = Driver(pilot)
        await driver.until(
            lambda: hasattr(driver.screen, "sitting") if agent else getattr(driver.screen, "setup", None)
        )
        await pilot.pause()
        try:
            yield driver
        finally:
            # Quit as a person does. Left to itself, `run_test` closes the screens while keys are still being handled.
            pilot.app.exit()
            while pilot.app.is_running:
                await asyncio.sleep(0.01)


def bot(folder, body, name="bot"):
    """A file with a bot whose `choose` has this body."""
    path = folder / f"{name}.py"
    lines = ["import os, sys, time", "from pathlib import Path", "def choose(state, turn):"]
    path.write_text("\n".join([*lines, *(f"    {line}" for line in dedent(body).split("\n"))]))
    return path
