"""Mistakes that a user can put right, worded for them."""

import signal
from collections.abc import Collection, Iterable, Sequence
from difflib import get_close_matches
from textwrap import shorten

from riskbench.blocks import Action


class UserError(Exception):
    """Shown as its message alone, never as a traceback. The window offers `fixes` as buttons."""

    def __init__(self, message: str, fixes: Sequence[Action] = ()) -> None:
        super().__init__(message)
        self.fixes = fixes


def require(name: str, names: Iterable[object], kind: str) -> str:
    """Return `name` if it is known; otherwise refuse it, offering the closest names."""
    if name in (known := [str(other) for other in names]):
        return name
    spellings = {other.casefold(): other for other in known}
    if close := get_close_matches(name.casefold(), spellings, n=3, cutoff=0.55):
        hint = "Did you mean " + " or ".join(f'"{spellings[match]}"' for match in close) + "?"
    else:
        hint = f"Choose from: {listed(known, most=25)}." if known else "There are none."
    raise UserError(f'There is no {kind} "{name}". {hint}')


def listed(names: Collection[object], most: int = 8) -> str:
    """Join names as prose: "a, b and c", or "a, b and 5 more"."""
    words = [str(name) for name in list(names)[:most]]
    if len(names) > most:
        words.append(f"{len(names) - most:,} more")
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def reason(error: BaseException) -> str:
    """Say in a line why something failed."""
    if isinstance(error, UserError):
        return str(error)
    if isinstance(error, SystemExit):
        return f"It called exit({error.code!r})."
    if isinstance(error, MemoryError):
        return f"It ran out of memory. {error}".strip()
    words = shorten(str(error).partition("Stack trace")[0], 400, placeholder=" …")
    return f"{type(error).__name__}: {words}".removesuffix(": ")


def death(exit_code: int) -> str:
    """How a process ended, as the rest of a sentence that starts "It"."""
    if exit_code < 0:
        return f"crashed ({signal.strsignal(-exit_code)})"
    return f"ended its process (exit code {exit_code})"
