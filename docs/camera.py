"""A running Textual app's screen as a PNG, drawn as a terminal would draw it."""

from functools import cache
from pathlib import Path

from matplotlib import get_data_path
from PIL import Image, ImageDraw, ImageFont
from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from rich.terminal_theme import MONOKAI
from textual.app import App

from plyground.tui.drawing.blocks import ACROSS, DOWN, GLYPHS

WIDTH, HEIGHT, MARGIN = 12, 24, 12  # pixels


@cache
def font(name: str) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(Path(get_data_path(), "fonts", "ttf", f"DejaVu{name}.ttf"), 20)


def colours(style: Style) -> tuple[tuple[int, ...], tuple[int, ...]]:
    ink = style.color.get_truecolor(MONOKAI) if style.color else MONOKAI.foreground_color
    paper = style.bgcolor.get_truecolor(MONOKAI, False) if style.bgcolor else MONOKAI.background_color
    return (paper, ink) if style.reverse else (ink, paper)


def draw_glyph(pen: ImageDraw.ImageDraw, x: int, y: int, glyph: str, style: Style) -> None:
    ink, paper = colours(style)
    pen.rectangle((x, y, x + WIDTH * cell_len(glyph) - 1, y + HEIGHT - 1), paper)
    if glyph in GLYPHS:  # terminals fill block characters themselves, so that they join up
        across, down = WIDTH // ACROSS, HEIGHT // DOWN
        for index in range(ACROSS * DOWN):
            if GLYPHS[glyph] >> index & 1:
                left, top = x + index % ACROSS * across, y + index // ACROSS * down
                pen.rectangle((left, top, left + across - 1, top + down - 1), ink)
    else:
        braille = "⠀" <= glyph <= "⣿"
        face = "Sans" if braille else "SansMono-Bold" if style.bold else "SansMono"
        pen.text((x + WIDTH / 2, y + 19), glyph, ink, font(face), anchor="ms")
    if style.underline:
        pen.line((x, y + HEIGHT - 3, x + WIDTH, y + HEIGHT - 3), ink)


def save_png(app: App, path: Path) -> None:
    frame = app.screen._compositor.render_update(full=True, screen_stack=app._background_screens)
    lines = list(Segment.split_lines(app.console.render(frame)))
    size = (app.size.width * WIDTH + 2 * MARGIN, app.size.height * HEIGHT + 2 * MARGIN)
    image = Image.new("RGB", size, "#3a4258")
    pen = ImageDraw.Draw(image)
    for row, line in enumerate(lines):
        x = MARGIN
        for text, style, control in line:
            for glyph in "" if control else text:
                draw_glyph(pen, x, MARGIN + row * HEIGHT, glyph, style or Style())
                x += WIDTH * cell_len(glyph)
    image.quantize(255, Image.Quantize.FASTOCTREE).save(path, optimize=True)
