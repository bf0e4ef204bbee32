"""From the values in a file to cumulative triangles: what is unknown, and what is zero."""

import numpy as np

from riskbench.arrays import Floats, Ints
from riskbench.errors import UserError
from riskbench.triangles.layout import choose

FALL, FALLING_SHARE = 0.1, 0.3


def require_cumulative(values: Floats, name: str) -> None:
    """Cumulative amounts seldom fall far from one age to the next; increments often do."""
    before, after = values[..., :-1], values[..., 1:]
    pairs = (before > 0) & ~np.isnan(after)
    falls = int((after[pairs] < (1 - FALL) * before[pairs]).sum())
    if falls > 1 and falls >= FALLING_SHARE * pairs.sum():
        raise UserError(
            f"The values in {name} look incremental: {falls:,} of {pairs.sum():,} steps from one "
            f"age to the next fall by more than {FALL:.0%}. Say which they are (--incremental "
            "or --cumulative).",
            [
                choose("They are incremental", "cumulative", False),
                choose("They are cumulative", "cumulative", True),
            ],
        )


def looks_cumulative(values: Floats) -> bool:
    changes = np.diff(values)
    changes = changes[~np.isnan(changes)]
    return len(changes) > 5 and bool((changes >= 0).mean() > 0.9)


def last_real_diagonal(values: Floats, calendar: Ints, cumulative: bool) -> int:
    """Spreadsheets fill the future with zeros, or with the latest value carried forward."""
    known = ~np.isnan(values)
    held = known & (values != 0)
    last = int(calendar[known.any(axis=0)].max())
    moves = held & (np.diff(values, prepend=0) != 0) if cumulative else held
    # The latest origin has begun, even if nothing has been paid on it.
    begun = int(calendar[known[..., 0].any(axis=0), 0].max(initial=0))
    moved = max(int(calendar[moves.any(axis=0)].max(initial=0)), begun)
    past, future = known & (calendar <= moved), known & (calendar > moved)
    chance = moves.sum(axis=(0, 1)) / np.maximum(past.sum(axis=(0, 1)), 1)
    if future.sum(axis=(0, 1)) @ chance >= 2.5:  # Too many still cells to be real.
        return moved
    return max(int(calendar[held.any(axis=0)].max(initial=0)), begun) if cumulative else last


def cumulated(increments: Floats, calendar: Ints, valuation: int, whole: bool) -> Floats:
    """Running totals up to the valuation. A blank counts as no payment.

    Unless the file is `whole`, an origin with no rows in a segment stays unknown.
    """
    known = ~np.isnan(increments)
    past = (calendar <= valuation) & (whole | known.any(axis=2, keepdims=True))
    if not whole:  # No origin is followed beyond the oldest age that the file gives.
        past &= np.arange(known.shape[2]) <= np.nonzero(known)[2].max(initial=-1)
    if not whole and calendar[known.any(axis=0)].min() > 1:
        raise UserError(
            "Increments can be added up only from an origin's first period, but the earliest "
            "diagonals are missing. Give cumulative values, or leave out the oldest origins."
        )
    return np.where(past, np.nancumsum(increments, axis=2), np.nan)
