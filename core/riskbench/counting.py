"""Counts and sums over long columns, in one pass and little memory."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from riskbench.arrays import Bools, Floats, Ints

RUN = 1 << 16  # Rows at a time, since NumPy widens all the codes that it is given.


def narrow(codes: Ints) -> Ints:
    """In the smallest signed type that holds them."""
    return codes.astype(np.min_scalar_type(-1 - int(codes.max(initial=0))))


def looked_up(values: NDArray[Any], codes: Ints) -> NDArray[Any]:
    """`values[codes]`."""
    rows = np.empty(len(codes), values.dtype)
    for run in _runs(len(codes), RUN):
        values.take(codes[run], out=rows[run], mode="wrap")
    return rows


def summed(codes: Ints, size: int, values: NDArray[Any] | None = None) -> NDArray[Any]:
    """The sum of `values`, or else the rows, at each code from 0. A code of -1 is passed over."""
    sums = np.zeros(size + 1, dtype=int if values is None else float)
    for run in _runs(len(codes), max(RUN, 4 * size)):
        weights = None if values is None else values[run]
        sums += np.bincount(codes[run] + np.intp(1), weights, size + 1)
    return sums[1:]


def _runs(count: int, length: int) -> Iterator[slice]:
    return (slice(start, start + length) for start in range(0, count, length))


def factor_of(column: "pd.Series[Any]") -> pd.Categorical:
    return column.array if isinstance(column.array, pd.Categorical) else pd.Categorical(column)


def coded(column: "pd.Series[Any]") -> tuple[Ints, "pd.Index[Any]"]:
    """Each row's place among the sorted values that occur, or -1 for a blank."""
    if isinstance(column.array, pd.Categorical) and level_rows(column).all():
        return column.array.codes, column.array.categories
    if column.dtype.kind == "f" and len(column) > RUN and column.iloc[:2000].nunique() > 1900:
        # Sorting is quicker than hashing so many.
        numbers, places = np.unique(column.to_numpy(), return_inverse=True)
        places[column.isna().to_numpy()] = -1
        return places, pd.Index(numbers).dropna()
    codes, values = pd.factorize(column, sort=True)
    return codes, pd.Index(values)


def level_rows(column: "pd.Series[Any]") -> Ints:
    """The rows in each level of a factor, of which some may have none."""
    factor = factor_of(column)
    return summed(factor.codes, len(factor.categories))


def distinct(column: "pd.Series[Any]") -> int:
    """How many different values a column holds, apart from blanks."""
    if column.dtype == "category":
        return int(np.count_nonzero(level_rows(column)))
    if _in_order(column):
        return len(column)
    if column.dtype.kind != "f":
        return column.nunique()
    ordered = np.sort(column.to_numpy())
    ordered = ordered[: np.searchsorted(ordered, np.nan)]
    return int(np.count_nonzero(ordered[1:] != ordered[:-1])) + bool(len(ordered))


def _in_order(column: "pd.Series[Any]") -> bool:
    """Whether values rise from row to row, as policy numbers do, so that none can repeat."""
    if column.dtype.kind == "f" and len(numbers := column.to_numpy()) > 1:
        return bool((numbers[1:] > numbers[:-1]).all())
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
        if isinstance(column.array, pd.Categorical):
            sums += weight * column.array.codes
        elif column.dtype.kind in "fM":
            values = weight * column.to_numpy(dtype=float)
            np.add(sums, values, out=sums, where=column.notna().to_numpy())
    ordered = np.sort(sums)
    suspects = pd.Series(sums).isin(ordered[1:][ordered[1:] == ordered[:-1]]).to_numpy()
    again = np.zeros(len(frame), dtype=bool)
    again[suspects] = frame[suspects].duplicated()
    return again
