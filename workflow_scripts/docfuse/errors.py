"""The one exception that stands for a user's mistake."""

from collections.abc import Iterable
from difflib import get_close_matches


class UserError(Exception):
    """Shown without a traceback; its message names the file, line or key, and the remedy."""


def unknown(kind: str, name: str, known: Iterable[str]) -> UserError:
    """The error for a name that does not exist, with the nearest one that does."""
    names = sorted(known)
    nearest = get_close_matches(name, names, n=1)
    remedy = f"did you mean '{nearest[0]}'?" if nearest else f"choose from: {', '.join(names)}"
    return UserError(f"unknown {kind} '{name}'; {remedy}")
