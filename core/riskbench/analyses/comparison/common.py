"""Series that several comparisons draw."""

from typing import Literal

import numpy as np

from riskbench.arrays import Floats, Ints
from riskbench.blocks import Series
from riskbench.comparing.results import Entry, Results
from riskbench.intervals import group_ratios

SORTED_ROWS = 250_000  # Enough to place the cuts between groups.


def rivals(results: Results) -> list[Entry]:
    """The contenders that gave prices, best first, without the flat baseline."""
    return [entry for entry in results.ranked if not entry.contender.baseline]


def equal_weight(score: Floats, weight: Floats) -> Ints:
    """Groups of about equal weight from the lowest score up. Equal scores share a group."""
    count = int(np.clip(len(score) // 10, 2, 10))
    step = len(score) // SORTED_ROWS + 1
    order = np.argsort(score[::step]) * step
    ends = np.cumsum(weight[order])
    cuts = score[order[np.searchsorted(ends, ends[-1] * np.arange(1, count) / count)]]
    return np.searchsorted(np.unique(cuts), score)


def means(group: Ints, rate: Floats, weight: Floats) -> Floats:
    with np.errstate(invalid="ignore"):
        return np.asarray(np.bincount(group, weight * rate) / np.bincount(group, weight))


def actual(results: Results, group: Ints, x: Floats | None = None) -> Series:
    """Each group's actual rate, with a 95% interval from the scatter of its own rows."""
    held = results.outcomes
    claims, size = held.task.family != "gaussian", int(group.max()) + 1
    repeats = len(group) / np.count_nonzero(np.bincount(results.held_out))
    mean, reach, _ = group_ratios(
        group, size, held.weight * held.rate, held.weight, claims, repeats
    )
    return Series(
        "Actual",
        np.arange(len(mean)) if x is None else x,
        mean,
        kind="points",
        actual=True,
        low=np.maximum(mean - reach, 0 if claims else -np.inf),
        high=mean + reach,
    )


def expected(results: Results, entry: Entry, group: Ints, joined: bool = True) -> Series:
    mean = means(group, entry.predicted, results.outcomes.weight)
    kind: Literal["line", "points"] = "line" if joined else "points"
    return Series(entry.label, np.arange(len(mean)), mean, kind=kind, model=entry.label)


def exposure(results: Results, group: Ints) -> Series:
    weight = np.bincount(group, results.outcomes.weight)
    return Series(results.book.task.weight_label, np.arange(len(weight)), weight, kind="bars")
