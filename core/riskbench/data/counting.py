"""Counts of distinct values and repeated rows, with no hash table as long as the book."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from riskbench.arrays import Bools, Floats, Ints
from riskbench.schema import as_numbers


def coded(column: "pd.Series[Any]") -> tuple[Ints, "pd.Index[Any]"]:
    """Each row's place among the values that occur, or -1 for a blank."""
    if column.dtype == "category" and level_rows(column).all():
        return column.array.codes, column.cat.categories  # type: ignore[attr-defined]
    codes, values = pd.factorize(column)
    return codes, pd.Index(values)


def level_rows(factor: "pd.Series[Any]") -> Ints:
    """The rows in each level, of which some may have none."""
    codes, size = factor.array.codes, len(factor.cat.categories)  # type: ignore[attr-defined]
    runs = np.array_split(codes, len(codes) // max(1 << 16, 8 * size) + 1)
    return np.asarray(sum(np.bincount(run + np.intp(1), minlength=size + 1) for run in runs))[1:]


def distinct(column: "pd.Series[Any]") -> int:
    """How many different values a column holds, apart from blanks."""
    if column.dtype == "category":
        return int(np.count_nonzero(level_rows(column)))
    if column.dtype.kind != "f":
        return len(column) if _in_order(column) else column.nunique()
    ordered = np.sort(column.to_numpy())
    ordered = ordered[: np.searchsorted(ordered, np.nan)]
    return int(np.count_nonzero(ordered[1:] != ordered[:-1])) + bool(len(ordered))


def _in_order(column: "pd.Series[Any]") -> bool:
    """Whether texts rise from row to row, as policy numbers do, so that none can repeat."""
    if not isinstance(column.dtype, pd.StringDtype) or column.hasnans:
        return False
    texts = pa.array(column, pa.large_string())
    longer = np.diff(pc.binary_length(texts).to_numpy())
    later = pc.greater(texts[1:], texts[:-1]).to_numpy(zero_copy_only=False)
    return bool(((longer > 0) | ((longer == 0) & later)).all())


def is_whole(values: "Floats | pd.Series[float]") -> bool:
    """Whether no number has a fraction."""
    numbers = np.asarray(values)
    return not any((np.floor(run) < run).any() for run in (numbers[:1000], numbers))


def duplicates(frame: pd.DataFrame) -> Bools:
    """The rows that repeat an earlier one in every column.

    Equal rows have equal weighted sums, so only those that share a sum need be compared.
    """
    sums = np.zeros(len(frame))
    weights = np.random.default_rng(0).uniform(1, 2, frame.shape[1])
    for weight, (_, column) in zip(weights, frame.items(), strict=True):
        if column.dtype == "category":
            sums += weight * column.array.codes  # type: ignore[attr-defined]
        elif column.dtype.kind in "fM":
            values = as_numbers(column) * weight
            np.add(sums, values, out=sums, where=np.isfinite(values))
    ordered = np.sort(sums)
    suspects = pd.Series(sums).isin(ordered[1:][ordered[1:] == ordered[:-1]]).to_numpy()
    again = np.zeros(len(frame), dtype=bool)
    again[suspects] = frame[suspects].duplicated()
    return again
