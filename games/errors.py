"""The one kind of error that is the user's to fix, and so is shown without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class UserError(Exception):
    """Bad input. The message names the cause and, where there is one, the way out."""


def suggest(given: str, choices: Iterable[str]) -> str:
    """The end of a message: the nearest valid choice, then the choices."""
    known = list(choices)
    nearest = get_close_matches(given.lower(), known, n=1, cutoff=0.5)
    listed = ", ".join(known[:30]) + (", ..." if len(known) > 30 else "")
    return (f"Did you mean {nearest[0]!r}? " if nearest else "") + f"Choose from: {listed or '(none)'}."
