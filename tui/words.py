"""Numbers and users' text, as the app shows them."""

from rich.text import Text


def literal(text: object, style: str = "") -> Text:
    """Text from outside. It is never markup, and it cannot steer the terminal."""
    shown = (each if each.isprintable() or each == "\n" else " " for each in str(text))
    return Text("".join(shown), style)


def short(number: float) -> str:
    """At most five characters: 950, 12.3k, 1.8M."""
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if number >= 0.9995 * size:
            return f"{number / size:.3g}{suffix}"
    return f"{number:.0f}"


def worth(value: float | None, exact: bool = False) -> str:
    if value is None:
        return "·"
    return ("win" if value > 0 else "loss" if value < 0 else "draw") if exact else f"{value:+.2f}"


def clock(seconds: float) -> str:
    return f"{int(seconds) // 60}:{int(seconds) % 60:02}"


def bar(share: float, width: int) -> str:
    """A bar that grows by eighths of a character, padded to `width`."""
    whole, part = divmod(round(8 * width * min(1.0, max(0.0, share))), 8)
    return ("█" * whole + " ▏▎▍▌▋▊▉"[part].strip()).ljust(width)


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'' if count == 1 else 's'}"
