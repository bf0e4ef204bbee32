"""An oldest origin that pools earlier ones, such as "1981 & prior"."""

import numpy as np

from riskbench.data.dataset import Dataset
from riskbench.errors import UserError
from riskbench.triangles.layout import Layout, choose
from riskbench.triangles.periods import is_pooled, read_periods
from riskbench.triangles.triangles import Triangles

OMIT = choose("Leave it out", "prior", "omit")
OMIT_ADVICE = 'Set layout.prior to "omit" and reserve for it separately'


def without_omitted(dataset: Dataset, layout: Layout) -> Dataset:
    """A pool that names no period has no place on the grid, so the user must leave it out."""
    origins = dataset.column(str(layout.origin))
    labels = origins.cat.categories if origins.dtype == "category" else ()
    for label in filter(is_pooled, labels):
        rows = (origins == label).to_numpy()
        if layout.prior == "omit":
            dataset = dataset.without(rows, label, f'The reserve leaves out "{label}", as asked.')
            origins = origins[~rows]
        elif rows.any() and not read_periods([label])[0]:
            raise UserError(
                f'Each origin must name a period, but line {dataset.lines[rows][0]} has "{label}". '
                f'{OMIT_ADVICE}, or give it its latest period, as in "2015 & prior".',
                [OMIT],
            )
    return dataset


def pool_notes(triangles: Triangles, layout: Layout) -> list[str]:
    """A pool added up by valuation date is older than its ages say, and flattens the factors."""
    label = triangles.origins[0]
    if not is_pooled(label):
        return []
    first, second = np.nansum(triangles.paid[:, :, :2], axis=0).T[[0, -1]]
    paired = np.flatnonzero((first[1:] > 0) & (second[1:] > 0)) + 1
    if layout.prior is None and len(paired) and first[0] > first[paired].max():
        own, usual = second[0] / first[0], second[paired].sum() / first[paired].sum()
        if 0 < own < (second[paired] / first[paired]).min() and own - 1 < 0.75 * (usual - 1):
            raise UserError(
                f'"{label}" must develop like the other origins to be projected with them, but '
                f"its first link ratio is {own:.3f} against their {usual:.3f}. It may pool claims "
                f'of different ages. {OMIT_ADVICE}, or to "keep".',
                [OMIT, choose("Keep it as the oldest origin", "prior", "keep")],
            )
    return [f'"{label}" is taken as the oldest origin, and counts in the factors and the reserve.']
