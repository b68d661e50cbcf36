"""The colours of each kind of board."""

from typing import NamedTuple

from rich.style import Style
from rich.text import Text
from textual.color import Color
from textual.theme import Theme

from plyground.tui.drawing.blocks import Colour

INK = "default"


class Palette(NamedTuple):
    """The defaults draw in the terminal's own ink alone, for `NO_COLOR`."""

    board: Colour = None
    empty: Colour = None
    """A hole, a pit or a square."""
    seats: tuple[str, str] = (INK, INK)
    neutral: str = INK
    moved: Colour = None
    won: Colour = None
    label: str = INK
    """What can be read on `empty`."""

    @property
    def plain(self) -> bool:
        return self.board is None


def palette_for(look: str, theme: Theme) -> Palette:
    if theme.ansi:
        return Palette()
    page = theme.background or ("#121212" if theme.dark else "#efefef")
    text = "#e6e9f0" if theme.dark else "#20242e"
    tile = blend(page, text, 0.09)
    match look:
        case "drop":
            return Palette("#2456c9", page, ("#f0483e", "#ffd23f"), "#c8ccd6", "#7aa5ff", "#3ddc84", text)
        case "discs":
            return Palette("#1d7a4c", "#238a57", ("#12151b", "#f4f6fa"), "#b9a56b", "#b5b838", "#ffd23f", "#0d3f26")
        case "pits":
            return Palette("#a8703c", "#4d2f17", ("#ffb38a", "#9fe3d2"), "#f3e3c3", "#7d5226", "#8f7a1e", "#fff3dc")
    seats = ("#ff6b6b", "#4cc9f0") if theme.dark else ("#d63a3a", "#0b7fab")
    return Palette(page, tile, seats, "#f7c531", blend(page, text, 0.2), blend(page, "#f7c531", 0.4), text)


def blend(colour: Colour, towards: Colour, share: float) -> str:
    if colour is None or towards is None or INK in (colour, towards):
        return INK
    return Color.parse(colour).blend(Color.parse(towards), share).hex6


def symbol(look: str, seat: int) -> str:
    """A seat's piece as one character. The two differ in shape, and not in colour alone."""
    return ("✕○" if look == "marks" else "●○")[seat]


def badge(look: str, seat: int, theme: Theme) -> Text:
    """A seat's piece on a scrap of its board, to stand beside a player's name."""
    palette = palette_for(look, theme)
    paper = palette.board if look in ("drop", "discs") else palette.empty
    return Text.assemble((f" {symbol(look, seat)} ", Style(color=palette.seats[seat], bgcolor=paper, bold=True)))


def seat_colours(look: str, theme: Theme) -> tuple[str, str]:
    """Colours for the two seats in a chart, which show on any background."""
    if look in ("discs", "pits", "coins") and not theme.ansi:
        return ("#56607a", "#c9cfdd") if look == "discs" else palette_for("marks", theme).seats
    return palette_for(look, theme).seats
