"""The app's themes, and which one the user last chose."""

from contextlib import suppress
from dataclasses import replace

from textual.theme import BUILTIN_THEMES, Theme

from plyground.games.home import home

DARK = Theme(
    "plyground-dark",
    primary="#6ea8fe",
    secondary="#4cc9f0",
    accent="#f7c531",
    success="#5fd38d",
    warning="#ffb454",
    error="#ff6b6b",
    foreground="#e6e9f0",
    background="#14171f",
    surface="#1c202b",
    panel="#272d3c",
    variables={"border-blurred": "#3a4258", "block-cursor-blurred-background": "#313a50"},
)
LIGHT = Theme(
    "plyground-light",
    primary="#2456c9",
    secondary="#0b7fab",
    accent="#a85f00",
    success="#17803d",
    warning="#b45309",
    error="#c92a2a",
    foreground="#20242e",
    background="#faf8f3",
    surface="#f0ede4",
    panel="#e3dfd3",
    dark=False,
    variables={"border-blurred": "#bdb8a8", "block-cursor-blurred-background": "#d5ddf2"},
)
_ANSI = BUILTIN_THEMES["ansi-dark"]
PLAIN = replace(
    _ANSI,
    name="plyground-plain",
    variables={
        **_ANSI.variables,
        "block-cursor-text-style": "bold reverse",
        "block-cursor-blurred-text-style": "bold underline",
    },
)
"""For `NO_COLOR`: what the others say by colour, this says by reversing and underlining."""


def saved_theme() -> str | None:
    with suppress(OSError, ValueError):
        return (home() / "theme").read_text().strip()
    return None


def save_theme(name: str) -> None:
    with suppress(OSError):  # a read-only home is no reason to refuse a theme
        home().mkdir(parents=True, exist_ok=True)
        (home() / "theme").write_text(name)
