"""Groups any column into a few readable bands or levels, for charts and one-way tables."""

from typing import Any

import numpy as np
import pandas as pd

from riskbench.arrays import Floats, Ints
from riskbench.counting import coded, looked_up, summed
from riskbench.formats import show
from riskbench.schema import MISSING


def bands(
    column: "pd.Series[Any]", weight: Floats | None = None, most: int = 20
) -> tuple[Ints, list[str]]:
    """Each row's code, and the label of each code.

    Numbers and dates keep their values if there are few, and otherwise fall in bands of about
    equal weight. A factor keeps its heaviest levels and pools the rest. Blanks come last.
    """
    codes, values = coded(column)
    mass = summed(codes, len(values), weight).astype(float)
    if column.dtype.kind in "fiuM":
        band, labels = _intervals(values, mass, most)
    else:
        band, labels = _heaviest([str(value) for value in values], mass, most)
    blank = bool(codes.min(initial=0) < 0)
    return looked_up(np.append(band, len(labels)), codes), labels + [MISSING] * blank


def _intervals(values: "pd.Index[Any]", mass: Floats, most: int) -> tuple[Ints, list[str]]:
    band = np.arange(len(values))
    if len(values) > most:
        middle = (np.cumsum(mass) - mass / 2) / mass.sum()
        band = np.unique(np.minimum(middle * most, most - 1).astype(int), return_inverse=True)[1]
    firsts = np.flatnonzero(np.diff(band, prepend=-1))
    lasts = np.append(firsts[1:], len(values))[: len(firsts)] - 1
    ends = zip(_words(values[firsts]), _words(values[lasts]), strict=True)
    return band, [low if low == high else f"{low} to {high}" for low, high in ends]


def _words(values: "pd.Index[Any]") -> list[str]:
    if isinstance(values, pd.DatetimeIndex):
        return list(values.strftime("%Y-%m-%d"))
    # Years read wrongly with a thousands mark.
    return [f"{v:.4g}" if abs(v) < 10_000 else show(v) for v in values]


def _heaviest(levels: list[str], mass: Floats, most: int) -> tuple[Ints, list[str]]:
    if len(levels) <= most:
        return np.arange(len(levels)), levels
    kept = np.sort(np.argsort(-mass, kind="stable")[: most - 1])
    band = np.full(len(levels), most - 1)
    band[kept] = np.arange(most - 1)
    return band, [*(levels[k] for k in kept), f"{len(levels) - len(kept):,} others"]
