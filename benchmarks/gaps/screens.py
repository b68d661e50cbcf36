"""The terminal UI, from outside in a pseudo-terminal, beside a bare Textual app and the same work from Python."""

import sys
import time

from benchmarks.gaps.stored import SIZES, fill, rows_alone
from benchmarks.gaps.timing import TUI, Gap, importing
from benchmarks.tui import BARE, SIZE, answer_time, first_frame
from tests.tui.terminal import Terminal


def gaps(folder, rng):
    frame = min(first_frame("-c", BARE, program=sys.executable) for _ in range(2))
    with Terminal("-c", BARE, program=sys.executable, size=SIZE) as terminal:
        terminal.see("Opponent")
        key = min(answer_time(terminal, letter, f"pressed {letter}") for letter in "abc")
    numba, torch = importing("pydantic, numba"), importing("pydantic, numba, torch")
    yield Gap("first frame", TUI, "warm", min(first_frame() for _ in range(2)), frame, "bare app")

    for agent, libraries in (("mcts", numba), ("alphazero", torch)):
        started = time.perf_counter()
        with Terminal("play", "connect-four", agent, size=SIZE) as terminal:
            terminal.see("Your move")
            answer_time(terminal, rng.choice("1234567"), "The last was")
            seconds = time.perf_counter() - started
        yield Gap(f"{agent}'s first reply", TUI, "from launch", seconds, frame + libraries, "bare app, imports")

    with Terminal("play", "connect-four", size=SIZE) as terminal:
        terminal.see("Drop discs")
        yield Gap("training's first loss", TUI, "warm", answer_time(terminal, "n\r", "value loss"), torch, "imports")
    with Terminal("play", "connect-four", size=SIZE) as terminal:
        terminal.see("Drop discs")
        yield Gap("tournament's first games", TUI, "warm", answer_time(terminal, "t\r", " left"), torch, "imports")

    for entrants in (10, 100):
        with Terminal("play", "connect-four", size=SIZE) as terminal:
            terminal.see("Drop discs")
            answer_time(terminal, "t", "Entrants")
            answer_time(terminal, "\t" + "rule " * (entrants - 5) + "\t1000\r", "Crosstable")
            terminal.see(f"/{500 * entrants * (entrants - 1):,} games")
            terminal.see(" left")
            cycle = [("?", "Search all commands"), ("?", "Standings")] * 10
            slowest = sorted(answer_time(terminal, *press) for press in cycle)[-2]
        yield Gap("a slow key in a tournament", TUI, f"{entrants} agents", slowest, key, "a bare key")

    for games in SIZES:
        size, home = f"{games:,} games", folder / str(games)
        fill(home / "results.db", games, rng)
        with Terminal("play", "connect-four", size=SIZE, PLYGROUND_HOME=str(home)) as terminal:
            terminal.see("Drop discs")
            yield Gap("history", TUI, size, answer_time(terminal, "g", "Page 1 of"), key, "a bare key")
            yield Gap("history's last page", TUI, size, answer_time(terminal, "\x1b[F", ". Page "), key, "a bare key")
            yield Gap("review", TUI, size, answer_time(terminal, "\r", "review"), key, "a bare key")
        with Terminal("play", "connect-four", size=SIZE, PLYGROUND_HOME=str(home)) as terminal:
            terminal.see("Drop discs")
            rows = rows_alone(home / "results.db")
            yield Gap("ladder", TUI, size, answer_time(terminal, "l", "From "), key + rows, "a bare key, rows")
