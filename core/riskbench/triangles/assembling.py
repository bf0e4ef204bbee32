"""Builds triangles from a table with a row for each cell or payment."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from riskbench.arrays import Floats, Ints
from riskbench.data import limits
from riskbench.data.dataset import Dataset
from riskbench.data.faults import Fault, as_numbers, settle, stray_faults
from riskbench.errors import UserError, listed
from riskbench.triangles.cumulating import (
    cumulated,
    last_real_diagonal,
    looks_cumulative,
    require_cumulative,
)
from riskbench.triangles.grain import complete, regrained
from riskbench.triangles.layout import Layout, choose
from riskbench.triangles.placing import Side, by_dates, by_labels
from riskbench.triangles.pooled import pool_notes, without_omitted
from riskbench.triangles.segments import require_single, segments_of
from riskbench.triangles.triangles import Triangles


def assembled(
    dataset: Dataset, layout: Layout, candidates: Sequence[str], wide: bool = False
) -> Triangles:
    """`candidates` are columns to offer as `by` if a cell turns out to have two rows."""
    amount = str(layout.paid or layout.incurred)
    measures = {
        "paid": amount,
        "incurred": layout.paid and layout.incurred,
        "counts": layout.counts,
    }
    dataset = without_omitted(dataset, layout)
    dataset = _checked(dataset, layout, [n for n in (*measures.values(), layout.premium) if n])
    origin, development = (Side.of(dataset, str(n)) for n in (layout.origin, layout.development))
    events = development.daily and layout.shape != "long"
    summed = layout.shape == "payments" or (not layout.shape and (origin.daily or events))
    known = (dataset.frame[amount].fillna(0) != 0).to_numpy()
    if not known.any():
        raise UserError(f"{amount} must hold some amounts, but is blank or zero throughout.")
    if summed and "count" not in (origin.kind, development.kind):
        placing = by_dates(origin, development, layout)
    elif origin.daily:
        raise UserError(f"{origin.name} holds dates, so {development.name} must too, not lags.")
    else:
        placing = by_labels(origin, development, known, layout)
    early = Fault(known & (placing.age < 0), f"{development.name} must not precede {origin.name}")
    if len(settled := settle(dataset, [early])) < len(dataset):
        return assembled(settled, layout, candidates, wide)
    segment, segments = segments_of(dataset, layout.by)
    shape = len(segments), len(placing.origins), len(placing.ages)
    limits.within(int(np.prod(shape)), limits.TRIANGLE_CELLS, "cells", "Use a coarser grain.")
    cell = np.where(
        placing.age < 0, -1, (segment * shape[1] + placing.origin) * shape[2] + placing.age
    )
    if not summed:
        require_single(dataset, cell, amount, placing, layout, candidates, wide)
    elif layout.cumulative or (layout.cumulative is None and _snapshots(development)):
        raise UserError(
            f"Rows are added up only as payments, and those of {dataset.name} may be running "
            "totals. If each is a payment, say so (--incremental).",
            [choose("Each row is a payment", "cumulative", False)],
        )
    values = {role: _summed(dataset, name, cell, shape) for role, name in measures.items() if name}
    triangles = Triangles(
        paid=values["paid"],
        incurred=values.get("incurred"),
        counts=values.get("counts"),
        premium=_premium(dataset, layout.premium, cell, shape, summed),
        basis="paid" if layout.paid else "incurred",
        segments=segments,
        origins=placing.origins,
        ages=placing.ages,
        ages_per_origin=placing.ages_per_origin,
        months_per_age=placing.months_per_age,
        first_valuation=placing.first_valuation,
        name=dataset.name,
        digest=dataset.digest,
        notes=(*dataset.notes, *([] if wide else [_described(layout, len(dataset), summed)])),
    )
    triangles = _cumulative(triangles, False if summed else layout.cumulative, summed)
    triangles = replace(triangles, notes=(*triangles.notes, *pool_notes(triangles, layout)))
    if events:
        triangles = complete(triangles, dataset.frame[development.name], layout)
    return _trimmed(regrained(triangles, layout))


def _checked(dataset: Dataset, layout: Layout, amounts: list[str]) -> Dataset:
    for name in amounts:
        dataset = as_numbers(dataset, name)
    sides = [str(layout.origin), str(layout.development)]
    names = [*sides, *amounts, *layout.by]
    if len(set(names)) < len(names):
        raise UserError(f"Each column can serve once, but the layout names {listed(names)}.")
    faults = list(stray_faults(dataset, [*sides, *amounts]))
    for name in sides:
        rule = f"{name} must be a period such as 2020, 2020 Q1, a date or a lag, like the others"
        faults.append(Fault(Side.of(dataset, name).places < 0, rule, dataset.frame[name]))
    return settle(dataset, faults)


def _snapshots(development: Side) -> bool:
    """Rows dated at regular valuations may each hold all that was paid so far."""
    return development.kind == "date" and not development.daily


def _summed(dataset: Dataset, name: str, cell: Ints, shape: tuple[int, int, int]) -> Floats:
    values = dataset.frame[name].to_numpy()
    used, size = (cell >= 0) & ~np.isnan(values), int(np.prod(shape))
    sums = np.bincount(cell[used], values[used], size)
    return np.where(np.bincount(cell[used], minlength=size), sums, np.nan).reshape(shape)


def _premium(
    dataset: Dataset, name: str | None, cell: Ints, shape: tuple[int, int, int], summed: bool
) -> Floats | None:
    """Each origin's earliest figure, so that no later knowledge reaches a back-test."""
    if name is None:
        return None
    rows = pd.Series(dataset.frame[name].to_numpy(), cell)[cell >= 0].sort_index()
    origins = rows.where(rows != 0).groupby(rows.index // shape[2])
    if summed and (origins.nunique() > 1).any():
        raise UserError(f"{name} must be the same on all the payments of an origin, but varies.")
    earliest = origins.first().fillna(rows.groupby(rows.index // shape[2]).first())
    return earliest.reindex(range(shape[0] * shape[1])).to_numpy().reshape(shape[:2])


def _described(layout: Layout, rows: int, summed: bool) -> str:
    roles = ("origin", "development", "paid", "incurred", "premium", "counts")
    columns = listed([f"{role} from {name}" for role in roles if (name := getattr(layout, role))])
    return f"{'Added up' if summed else 'Read'} {rows:,} rows, taking {columns}."


def _cumulative(triangles: Triangles, cumulative: bool | None, summed: bool) -> Triangles:
    calendar, notes, valuation = triangles.calendar, [], triangles.valuation
    if not summed:
        real = last_real_diagonal(triangles.paid, calendar, cumulative is not False)
        if real < valuation:
            notes.append(
                f"The cells after {triangles.diagonal_label(real)} hold only zeros or repeats, so "
                "they are taken as not yet known."
            )
            triangles, valuation = replace(triangles.cut(real), premium=triangles.premium), real
    if cumulative is None:
        require_cumulative(triangles.paid, triangles.name)
    if cumulative is False:
        if not summed and looks_cumulative(triangles.paid):
            notes.append("The values were added up as asked, though they already look cumulative.")
        blank = np.isnan(triangles.paid)
        triangles = triangles.mapped(lambda cells: cumulated(cells, calendar, valuation, summed))
        if not summed:
            blanks = int((blank & ~np.isnan(triangles.paid)).sum())
            counted = f", with {blanks:,} blank cells as no payment" * bool(blanks)
            notes.append(f"The increments were added up{counted}.")
    return replace(triangles, notes=(*triangles.notes, *notes))


def _trimmed(triangles: Triangles) -> Triangles:
    """Without the last origins and ages, where nothing is known of them."""
    known = np.asarray(~np.isnan(triangles.paid).all(axis=0))
    rows, ages = (int(np.flatnonzero(known.any(axis=axis))[-1]) + 1 for axis in (1, 0))
    if min(rows, ages) < 2:
        raise UserError(
            f"A triangle needs at least two origins and two ages, but {triangles.name} gives "
            f"{rows} and {ages}. With dates, try a finer layout.grain (--grain)."
        )
    lost = triangles.origins[rows:]
    note = [f"Left out for having no values: origin {listed(lost)}."] if lost else []
    return replace(triangles.corner(rows, ages), notes=(*triangles.notes, *note))
