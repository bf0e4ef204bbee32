"""The length of a triangle's periods: making it coarser, and guarding against a part period."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from riskbench.arrays import Floats
from riskbench.errors import UserError
from riskbench.triangles.layout import MONTHS, Layout, choose
from riskbench.triangles.periods import period_label
from riskbench.triangles.triangles import Triangles


def complete(triangles: Triangles, dates: "pd.Series[Any]", layout: Layout) -> Triangles:
    """Payments that stop part-way through a period would understate the latest diagonal."""
    if dates.dtype.kind != "M" or triangles.first_valuation is None:
        return triangles
    last, diagonal = dates.max(), triangles.valuation
    year, month = divmod(triangles.first_valuation + diagonal * triangles.months_per_age + 1, 12)
    silence = pd.Timestamp(year, month + 1, 1) - last
    # At the pace of the days before, the silence would have held this many payments.
    expected = int((dates > last - silence).sum())
    if silence.days <= 3 * triangles.months_per_age + 1 or expected < 15 or diagonal < 1:
        return triangles
    period, whole = (triangles.diagonal_label(d) for d in (diagonal, diagonal - 1))
    stop = f"The payments stop on {last:%Y-%m-%d}, before the end of {period}"
    if layout.as_of is None:
        raise UserError(
            f"{stop}, so the latest diagonal would be understated. Value it at {whole} (--as-of "
            f'"{whole}"), use a finer grain (--grain), or say that {period} is complete (--as-of '
            f'"{period}").',
            [
                choose(f"Value at {whole}", "as_of", whole),
                choose("Develop by month", "development_grain", "month"),
                choose(f"{period} is complete", "as_of", period),
            ],
        )
    if triangles.diagonal_of(layout.as_of) == diagonal:
        return triangles
    note = f"{stop}, so that period is left out."
    return replace(triangles.cut(diagonal - 1), notes=(*triangles.notes, note))


def regrained(triangles: Triangles, layout: Layout) -> Triangles:
    """In the layout's grain, keeping the latest diagonal: the first age may be a part period."""
    fine, per_origin = triangles.months_per_age, triangles.ages_per_origin
    span = MONTHS[layout.grain] if layout.grain else fine * per_origin
    months = MONTHS.get(layout.development_grain or layout.grain, fine)  # type: ignore[arg-type]
    if (span, months) == (fine * per_origin, fine):
        return triangles
    if span % (fine * per_origin) or months % fine or span % months:
        raise UserError(
            f"layout.grain can only make periods longer, but origins here last {fine * per_origin} "
            f"months and development periods {fine}."
        )
    joined, stride = span // (fine * per_origin), months // fine
    start = None if triangles.first_valuation is None else triangles.first_valuation + 1 - fine
    lead = 0 if start is None else (start - layout.year_start + 1) % span // (fine * per_origin)
    group, within = np.divmod(np.arange(len(triangles.origins)) + lead, joined)
    offset = (triangles.valuation + lead * per_origin) % stride
    # For each old origin, its age at each valuation of the new origin that holds it.
    steps = np.arange(offset, len(triangles.ages), stride)
    age = steps - (within * per_origin)[:, None]
    firsts = np.flatnonzero(np.diff(group, prepend=-1))

    def coarse(values: Floats) -> Floats:
        taken = np.where(age < 0, 0, np.take_along_axis(values, age.clip(0)[None], axis=2))
        return np.add.reduceat(taken, firsts, axis=1)

    first = None if start is None else start - lead * fine * per_origin
    origins = [
        str(n + 1) if first is None else period_label(first + n * span, span)
        for n in range(len(firsts))
    ]
    return replace(
        triangles.mapped(coarse, lambda premium: np.add.reduceat(premium, firsts, axis=1)),
        origins=tuple(origins) if joined > 1 else triangles.origins,
        ages=tuple(str((step + 1) * fine) for step in steps),
        ages_per_origin=span // months,
        months_per_age=months,
        first_valuation=None if first is None else first + (offset + 1) * fine - 1,
        notes=(
            *triangles.notes,
            f"Regrouped into origins of {span} months, valued every {months}.",
        ),
    )
