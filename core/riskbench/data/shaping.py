"""What a study does to the rows once they are read: exclusions, formulas, filters and caps."""

from dataclasses import replace

import numpy as np

from riskbench.counting import duplicates
from riskbench.data.dataset import Dataset, Entry, closest
from riskbench.data.faults import settle, stray_faults
from riskbench.data.formulas import Formula
from riskbench.data.table import line_list
from riskbench.errors import UserError
from riskbench.formats import show


def excluded(dataset: Dataset) -> Dataset:
    lines = np.unique(dataset.source.exclude_lines).astype(int)
    if not len(lines):
        return dataset
    if len(absent := lines[~np.isin(lines, dataset.lines)]):
        raise UserError(
            f"source.exclude_lines must name rows of data, but none is on {line_list(absent)}."
        )
    dropped = np.isin(dataset.lines, lines)
    if dropped.all():
        raise UserError("source.exclude_lines leaves no rows.")
    return dataset.without(dropped, "Excluded lines", f"Excluded {line_list(lines)}.")


def shaped(dataset: Dataset) -> Dataset:
    if dataset.source.drop_duplicates:
        again = duplicates(dataset.frame)
        note = f"Dropped as duplicates: {line_list(dataset.lines[again])}."
        dataset = dataset.without(again, "Duplicates", note)
    for name, text in dataset.source.derived.items():
        dataset = _derived(dataset, name, Formula(text, f"source.derived.{name}"))
    for text in dataset.source.filters:
        dataset = _filtered(dataset, Formula(text, "source.filters"))
    for name, limit in dataset.source.caps.items():
        dataset = _capped(dataset, closest(name, dataset.frame), limit)
    return dataset


def _derived(dataset: Dataset, name: str, formula: Formula) -> Dataset:
    used = formula.columns(dataset.frame)
    dataset = settle(dataset, stray_faults(dataset, sorted(used), retype=True))
    values = formula.column(dataset.frame)
    parents = used.union(*(dataset.parents.get(column, ()) for column in used)) - {name}
    blank = int(values.isna().sum())
    note = f"{name} = {formula.text}" + f" (blank on {blank:,} rows)" * bool(blank)
    if name in dataset.frame and dataset.frame[name].dtype.kind == values.dtype.kind == "f":
        change = float(values.sum() - dataset.frame[name].sum())
        dataset = dataset.entering(Entry(f"Formula for {name}", 0, {name: change}))
    return replace(
        dataset.having(name, values).noting(f"Derived {note}."),
        parents={**dataset.parents, name: parents},
        strays=dataset.strays.drop(columns=name, errors="ignore"),
    )


def _filtered(dataset: Dataset, formula: Formula) -> Dataset:
    used = sorted(formula.columns(dataset.frame))
    dataset = settle(dataset, stray_faults(dataset, used, retype=True))
    dropped = ~formula.condition(dataset.frame)
    if dropped.all():
        raise UserError(f"No row meets the filter {formula.text}. Change source.filters.")
    note = f"The filter {formula.text} left out {dropped.sum():,} of {len(dropped):,} rows."
    return dataset.without(dropped, f"Filter: {formula.text}").noting(note)


def _capped(dataset: Dataset, name: str, limit: float) -> Dataset:
    values = dataset.column(name)
    if values.dtype.kind != "f":
        raise UserError(f'source.caps needs a column of numbers, but "{name}" is not one.')
    excess = (values - limit).clip(lower=0)
    note = (
        f"{name} is capped at {show(limit)}, which takes {show(excess.sum())} off "
        f"{(excess > 0).sum():,} rows."
    )
    entry = Entry(f"{name} above {show(limit)}", 0, {name: -float(excess.sum())})
    return dataset.having(name, values.clip(upper=limit)).noting(note).entering(entry)
