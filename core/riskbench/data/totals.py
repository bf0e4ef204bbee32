"""Totals and subtotals that look like rows of data, found by their arithmetic."""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd

from riskbench.arrays import Floats, Ints
from riskbench.counting import distinct
from riskbench.data.dataset import Dataset, numeric_columns
from riskbench.data.table import TOTAL, line_list
from riskbench.data.threads import each


def without_bare_totals(dataset: Dataset) -> Dataset:
    def without(dataset: Dataset, rows: Ints, kind: str) -> Dataset:
        dropped = np.zeros(len(dataset), dtype=bool)
        dropped[rows] = True
        note = f"Set aside as {kind} rows: {line_list(dataset.lines[rows])}."
        return dataset.without(dropped, f"{kind.capitalize()} rows", note)

    if len(rows := _subtotals(dataset.frame)):
        dataset = without(dataset, rows, "subtotal")
    if len(rows := _total(dataset.frame)):
        dataset = without(dataset, rows, "total")
    return dataset


def _subtotals(frame: pd.DataFrame) -> Ints:
    """The marked rows, if each sums the rows since the last of them."""
    numeric = numeric_columns(frame)
    for rows in _marked(frame):
        if len(rows) > 1 and rows[-2] == len(frame) - 2:
            rows = rows[:-1]  # A grand total follows the last subtotal.
        # On average a subtotal must cover two rows, or a row that repeats another would pass.
        if not numeric or len(rows) < 2 or rows[-1] + 1 < 3 * len(rows):
            continue
        stated, above = np.empty((2, len(rows), len(numeric)))
        for number, name in enumerate(numeric):
            values = _zero_for_blank(frame[name])[: rows[-1] + 1]
            stated[:, number] = values[rows]
            above[:, number] = np.add.reduceat(values, np.r_[0, rows[:-1] + 1]) - values[rows]
        agreed = (np.isclose(stated, above, rtol=1e-3) & (stated != 0)).sum(axis=1)
        if (agreed >= np.maximum((stated != 0).sum(axis=1) / 2, 1)).mean() > 0.9:
            return np.compress(agreed > 0, rows)
    return np.zeros(0, dtype=int)


def _marked(frame: pd.DataFrame) -> Iterator[Ints]:
    """For each leading column, the rows that leave it blank, then those that call it a total."""
    for name in frame.columns[:3]:
        yield np.flatnonzero((column := frame[name]).isna())
        if column.dtype == "category":
            totals = column.cat.categories.str.fullmatch(TOTAL, case=False)
            yield np.flatnonzero(np.append(totals, False)[column.cat.codes] if totals.any() else [])


def _total(frame: pd.DataFrame) -> Ints:
    """The row that sums all the others. One column's word is enough only on a marked last row."""
    numeric = numeric_columns(frame)
    last = len(frame) - 1
    halves = each(_halves, [frame[name] for name in numeric if len(frame) > 3])
    sums = Counter(row for rows in halves for row in rows)
    for row, count in sums.most_common(1):
        held = frame.iloc[row]
        labelled = any(re.fullmatch(TOTAL, str(value), re.IGNORECASE) for value in held)
        marked = row == last and (labelled or held.isna().any())
        least = 1 if marked else 2 if len(frame) > 10 else np.inf
        if count >= max(least, sum(abs(held[name]) > 0 for name in numeric) / 2):
            return np.array([row])
    return np.zeros(0, dtype=int)


def _halves(column: "pd.Series[float]") -> list[int]:
    """Its largest and its last row, if they equal the sum of the others."""
    values = _zero_for_blank(column)
    half, rows = values.sum() / 2, sorted({int(np.argmax(values == values.max())), len(values) - 1})
    rows = [row for row in rows if values[row] and np.isclose(half, values[row], rtol=1e-4)]
    return rows if rows and distinct(column) > 2 else []


def _zero_for_blank(column: "pd.Series[float]") -> Floats:
    values = np.asarray(column, dtype=float)
    return np.nan_to_num(values) if np.isnan(values.sum()) else values
