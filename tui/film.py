"""Pictures in the terminal, two pixels to a character."""

import time
from collections.abc import Iterable
from itertools import groupby

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps
from rich.color import Color
from rich.console import Console
from rich.live import Live
from rich.style import Style
from rich.text import Text


def show_film(frames: Iterable[tuple[NDArray[np.uint8], float]]) -> None:
    console, due = Console(stderr=True), time.monotonic()
    with Live(console=console, auto_refresh=False) as live:
        for picture, pause in frames:
            live.update(as_text(picture, console.width, console.height - 4), refresh=True)
            due += pause
            time.sleep(max(0, due - time.monotonic()))


def as_text(picture: NDArray[np.uint8], columns: int, lines: int) -> Text:
    image = ImageOps.contain(Image.fromarray(picture), (columns, 2 * max(1, lines)), Image.Resampling.BOX)
    rows, text = np.asarray(image).tolist(), Text()
    for upper, lower in zip(rows[::2], rows[1::2], strict=False):
        for (top, bottom), run in groupby(zip(upper, lower, strict=True)):
            text.append("▀" * len(list(run)), Style.from_color(Color.from_rgb(*top), Color.from_rgb(*bottom)))
        text.append("\n")
    return text
