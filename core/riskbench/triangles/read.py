"""Read a source into triangles."""

import numpy as np
import pandas as pd

from riskbench.data.dataset import Dataset
from riskbench.data.opening import Opened
from riskbench.data.read import dataset_of
from riskbench.data.source import Source
from riskbench.errors import UserError
from riskbench.triangles.assembling import assembled
from riskbench.triangles.blocks import Block
from riskbench.triangles.layout import Layout
from riskbench.triangles.naming import named
from riskbench.triangles.placing import Side
from riskbench.triangles.triangles import Triangles
from riskbench.triangles.wide import blocks_of, melted, only_block, segment_columns


def read_triangles(source: Source, layout: Layout, frame: pd.DataFrame | None = None) -> Triangles:
    """All the cells in the source, made cumulative. `layout.as_of` is left for the caller."""
    opened = Opened(source, frame)
    if blocks := laid_out(opened, layout):
        block = only_block(blocks, opened.name, layout)
        return assembled(*melted(opened, block, layout), segment_columns(block), wide=True)
    if layout.shape in ("wide", "transposed"):
        raise UserError(
            f"No triangle is laid out in {opened.name}. It needs a row of ages or periods, with a "
            "column of origins on its left. Give its cells as source.range (--range)."
        )
    return from_table(dataset_of(opened), layout)


def from_table(dataset: Dataset, layout: Layout) -> Triangles:
    """From a row for each cell or payment."""
    dataset = _spelled(dataset, layout)
    layout = named(dataset, layout)
    dataset = _filled_down(dataset, layout)
    return assembled(dataset, layout, segment_candidates(dataset, layout))


def _filled_down(dataset: Dataset, layout: Layout) -> Dataset:
    """A pivot table, or a merged cell, names each origin on its first row alone."""
    blank = dataset.frame[layout.origin].isna().to_numpy()
    if blank[0] or blank.mean() < 1 / 3:
        return dataset
    ages = Side.of(dataset, str(layout.development))
    if ages.daily or (np.diff(ages.places)[blank[1:]] <= 0).any():
        return dataset
    for name in (str(layout.origin), *layout.by):
        dataset = dataset.having(name, dataset.frame[name].ffill())
    return dataset.noting(f"A blank {layout.origin} is taken as the one above it.")


def laid_out(opened: Opened, layout: Layout) -> list[Block]:
    """The triangles laid out on the source's sheets, unless the layout says it is a table."""
    if layout.shape in ("long", "payments") or layout.development or layout.paid or layout.incurred:
        return []
    return blocks_of(opened)


def segment_candidates(dataset: Dataset, layout: Layout) -> list[str]:
    """The columns that might tell triangles apart: levels, then whole numbers."""
    taken = columns_of(layout)
    free = {name: kind for name, kind in dataset.types.items() if name not in taken}
    whole = [
        n for n, kind in free.items() if kind == "number" and (dataset.frame[n] % 1 == 0).all()
    ]
    return [*(name for name, kind in free.items() if kind == "factor"), *whole]


def columns_of(layout: Layout) -> list[str]:
    measures = [layout.paid, layout.incurred, layout.premium, layout.counts]
    return [name for name in (layout.origin, layout.development, *measures, *layout.by) if name]


def _spelled(dataset: Dataset, layout: Layout) -> Dataset:
    dataset = dataset.spelled(columns_of(layout))
    for name in columns_of(layout):
        dataset.column(name)
    return dataset
