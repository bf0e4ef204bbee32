"""Refuses a run that cannot fit in memory, before it takes the machine down with it."""

import psutil

from riskbench.data.book import Book
from riskbench.errors import UserError
from riskbench.splits import Validation

# The bytes that a fit needs for each training row, and for each of its features, at the least.
PER_ROW, PER_CELL = 60, 6


def require_memory(book: Book, validation: Validation, contenders: int, workers: int) -> None:
    rows, features = len(book), len(book.roles.features)
    passes = {"k-fold": validation.repeats, "bootstrap": validation.folds / 2}.get(
        validation.method, 1
    )
    folds = {"k-fold": validation.folds * passes, "bootstrap": validation.folds}.get(
        validation.method, 1
    )
    held = book.frame.memory_usage().sum() + rows * (4 * folds + 8 * passes * contenders)
    each = rows * (PER_ROW + PER_CELL * features)
    free = psutil.virtual_memory().available
    if (needed := held + workers * each) <= free:
        return
    fewer = int((free - held) // each)
    advice = (
        f"Use {fewer} worker{'s' * (fewer > 1)} (--workers {fewer})"
        if fewer > 0
        else "Filter the rows"
    )
    raise UserError(
        f"This run needs at least {needed / 1e9:.1f} GB, but {free / 1e9:.1f} GB is free. "
        f"{advice}, use fewer features or folds, or fit on a cluster."
    )
