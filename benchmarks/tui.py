"""How quickly the terminal UI answers, timed from outside in a pseudo-terminal, beside a bare Textual app.

python -m benchmarks.tui
"""

import os
import sys
import time
from statistics import median, quantiles
from tempfile import TemporaryDirectory

from plyground.arena.schedule import Plan
from plyground.arena.tournament import run_tournament
from tests.tui.terminal import Terminal

BARE = """
from textual.app import App
from textual.widgets import Footer, Static

class Bare(App):
    def compose(self):
        yield from (Static("Opponent"), Footer())

    def on_key(self, event):
        self.query_one(Static).update("pressed " + event.key)

Bare().run()
"""
PRESSES = 40
SIZE = (140, 40)


def first_frame(*arguments: str, **options: object) -> float:
    started = time.perf_counter()
    with Terminal(*arguments, size=SIZE, **options) as terminal:
        terminal.see("Opponent")
        return time.perf_counter() - started


def answer_time(terminal: Terminal, key: str, effect: str) -> float:
    resume = time.perf_counter() + 0.13  # out of step with the app's own timers
    while time.perf_counter() < resume:
        terminal.read(0.01)
    started = time.perf_counter()
    terminal.type(key)
    terminal.see(effect)
    return time.perf_counter() - started


def presses(terminal: Terminal, *cycle: tuple[str, str]) -> list[float]:
    return [answer_time(terminal, *cycle[number % len(cycle)]) for number in range(PRESSES)]


def report(name: str, seconds: list[float], peer: float) -> None:
    slow = quantiles(seconds, n=20)[-1]
    print(f"{name:<42}median {1000 * median(seconds):.0f} ms, 95% {1000 * slow:.0f} ms ({slow / peer:.1f}x)")


def main() -> None:
    with Terminal("play", "connect-four", "mcts", size=SIZE) as terminal:  # fill the compile cache
        terminal.see("Your move")
        terminal.type("4")
        terminal.see("The last was")
    pairs = [(first_frame(), first_frame("-c", BARE, program=sys.executable)) for _ in range(5)]
    ours, bare = map(median, zip(*pairs, strict=True))
    print(f"{'first frame':<42}{ours:.2f} s, {ours / bare:.1f}x a bare Textual app's {bare:.2f} s")

    with Terminal("-c", BARE, program=sys.executable, size=SIZE) as terminal:
        terminal.see("Opponent")
        seconds = presses(terminal, ("a", "pressed a"), ("b", "pressed b"))
        peer = quantiles(seconds, n=20)[-1]
        report("a key in the bare app", seconds, peer)
    with Terminal("play", "connect-four", "mcts:simulations=1000000000", size=SIZE) as terminal:
        terminal.see("Your move")
        report("the cursor, while the bot loads", presses(terminal, ("\x1b[C", "▼ 5"), ("\x1b[D", "▼ 4")), peer)
        terminal.type("4")
        terminal.see("visits")
        report("hiding and showing the panel, in a search", presses(terminal, ("p", "Moves"), ("p", "visits")), peer)
    with Terminal("play", "connect-four", size=SIZE) as terminal:
        terminal.see("Drop discs")
        terminal.type("n\r")
        terminal.see("value loss")
        seconds = presses(terminal, ("?", "Search all commands"), ("?", "policy loss"))
        report("opening and closing help, in training", seconds, peer)
        terminal.type("s")
        terminal.see("Done")

    run_tournament("connect-four", ["random", "random"], Plan(games=100_000))
    with Terminal(size=SIZE) as terminal:
        terminal.see("Take coins")
        print(f"{'a history of 100,000 games':<42}{answer_time(terminal, 'g', 'Page 1 of'):.2f} s")


if __name__ == "__main__":
    with TemporaryDirectory() as os.environ["PLYGROUND_HOME"]:
        main()
