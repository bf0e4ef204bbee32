"""Totals and subtotals that no label gives away, found by their arithmetic."""

import re

import numpy as np
import pandas as pd

from riskbench.arrays import Ints
from riskbench.data.dataset import Dataset
from riskbench.data.table import TOTAL, line_list


def without_bare_totals(dataset: Dataset) -> Dataset:
    def without(dataset: Dataset, rows: Ints, kind: str) -> Dataset:
        dropped = np.zeros(len(dataset), dtype=bool)
        dropped[rows] = True
        note = f"Set aside as {kind} rows: {line_list(dataset.lines[rows])}."
        return dataset.without(dropped, f"{kind.capitalize()} rows", note)

    if len(rows := _subtotals(dataset.frame)):
        dataset = without(dataset, rows, "subtotal")
    if _ends_in_total(dataset.frame):
        dataset = without(dataset, np.array([len(dataset) - 1]), "total")
    return dataset


def _subtotals(frame: pd.DataFrame) -> Ints:
    """The rows that leave a leading column blank, if each sums the rows since the last of them."""
    numeric = [name for name in frame.columns if frame[name].dtype.kind == "f"]
    for name in frame.columns[:3]:
        rows = np.flatnonzero(frame[name].isna())
        if len(rows) > 1 and rows[-2] == len(frame) - 2:
            rows = rows[:-1]  # A grand total follows the last subtotal.
        # On average a subtotal must cover two rows, or a row that repeats another would pass.
        if not numeric or len(rows) < 2 or rows[-1] + 1 < 3 * len(rows):
            continue
        values = np.nan_to_num(frame[numeric].iloc[: rows[-1] + 1].to_numpy())
        stated = values[rows]
        above = np.add.reduceat(values, np.r_[0, rows[:-1] + 1]) - stated
        agreed = (np.isclose(stated, above, rtol=1e-3) & (stated != 0)).sum(axis=1)
        if (agreed >= np.maximum((stated != 0).sum(axis=1) / 2, 1)).mean() > 0.9:
            return rows[agreed > 0]
    return np.zeros(0, dtype=int)


def _ends_in_total(frame: pd.DataFrame) -> bool:
    last = frame.iloc[-1]
    labelled = any(re.fullmatch(TOTAL, str(value), re.IGNORECASE) for value in last)
    if len(frame) < 4 or not (labelled or last.isna().any()):
        return False
    amounts = [
        name for name in frame.columns if frame[name].dtype.kind == "f" and abs(last[name]) > 0
    ]
    summed = [
        bool(np.isclose(frame[name].sum(), 2 * last[name], rtol=1e-4) and frame[name].nunique() > 2)
        for name in amounts
    ]
    return any(summed) and sum(summed) >= len(summed) / 2
