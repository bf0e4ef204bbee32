"""Tells the triangles of one file apart, and refuses a cell that has two rows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from riskbench.arrays import Ints
from riskbench.data.dataset import Dataset
from riskbench.data.source import setting
from riskbench.errors import UserError, listed
from riskbench.triangles.layout import Layout, choose
from riskbench.triangles.placing import Placing


def segments_of(dataset: Dataset, by: Sequence[str]) -> tuple[Ints, pd.DataFrame]:
    if not by:
        return np.zeros(len(dataset), dtype=np.int64), pd.DataFrame(index=range(1))
    keys = dataset.frame[list(by)]
    codes = keys.groupby(list(by), dropna=False).ngroup().to_numpy()
    segments = keys.take(np.unique(codes, return_index=True)[1]).reset_index(drop=True)
    for name in by:
        column = segments[name]
        whole = column.dtype.kind == "f" and (column % 1 == 0).all()
        segments[name] = (
            column.astype("int64") if whole else column.astype("str").fillna("(missing)")
        )
    return codes, segments


def require_single(
    dataset: Dataset,
    cell: Ints,
    amount: str,
    placing: Placing,
    layout: Layout,
    candidates: Sequence[str],
    wide: bool,
) -> None:
    used = (cell >= 0) & dataset.frame[amount].notna().to_numpy()
    repeats = pd.Series(cell).where(used).duplicated().to_numpy() & used
    if not repeats.any():
        return
    row = int(np.argmax(repeats))
    lines = dataset.lines[used & (cell == cell[row])]
    again = int(dataset.lines[row])
    message = (
        f"Each cell must appear once, but origin {placing.origins[placing.origin[row]]} at lag "
        f"{placing.ages[placing.age[row]]} is on lines {listed(lines)}."
    )
    if by := (
        list(candidates) if wide else _telling_apart(dataset.frame[used], cell[used], candidates)
    ):
        by = [*layout.by, *by]
        fix = choose(f"A triangle for each {listed(by)}", "by", by)
        raise UserError(
            f"{message} If these are different triangles, split them (--by {','.join(by)}).",
            [fix],
        )
    raise UserError(
        f"{message} Correct the file, or leave one out (--exclude-lines {again}). If the rows are "
        'payments to be added up, set layout.shape to "payments".',
        [
            replace(setting(f"Leave out line {again}", "exclude_lines", again), append=True),
            choose("Add the rows up as payments", "shape", "payments"),
        ],
    )


def _telling_apart(frame: pd.DataFrame, cell: Ints, candidates: Sequence[str]) -> list[str]:
    """The few columns that leave each cell one row, if there are such."""

    def repeats(names: list[str]) -> int:
        return int(frame[names].assign(**{"\0": cell}).duplicated().sum())

    # A segment has many cells, whereas an amount or a claim number has few.
    chosen = [name for name in candidates if frame[name].nunique() <= len(frame) / 5]
    if not chosen or repeats(chosen):
        return []
    for name in sorted(chosen, key=lambda name: -frame[name].nunique()):
        if not repeats(fewer := [other for other in chosen if other != name]):
            chosen = fewer
    return chosen
