"""Bad rows: each is named by its line, and dropped only on the user's word."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from riskbench.arrays import Bools
from riskbench.blocks import Action
from riskbench.counting import coded
from riskbench.data.cells import Cells
from riskbench.data.columns import type_columns
from riskbench.data.dataset import Dataset
from riskbench.data.source import setting
from riskbench.data.table import line_list
from riskbench.errors import UserError

SHOWN = 10
FLAGS = {"true": 1, "yes": 1, "y": 1, "false": 0, "no": 0, "n": 0}


@dataclass(frozen=True)
class Fault:
    rows: Bools
    rule: str
    values: "pd.Series[Any] | None" = None  # What the rows hold instead.
    fixes: Sequence[Action] = ()
    advice: str = ""

    def at(self, row: int) -> str:
        if self.values is None:
            return self.rule
        value = self.values.iloc[row]
        shown = f"{value:.10g}" if isinstance(value, float) else f'"{str(value)[:60]}"'
        return f"{self.rule}, but is {'blank' if pd.isna(value) else shown}"


def as_numbers(dataset: Dataset, name: str) -> Dataset:
    """With a column that must hold numbers read as numbers. Yes and no count as 1 and 0."""
    column = dataset.column(name)
    if column.dtype.kind == "f":
        return dataset
    codes, levels = coded(column)
    cells = Cells.of_codes(codes, [FLAGS.get(str(level).lower(), level) for level in levels])
    typed = type_columns({name: cells}, {name: "number"}, dataset.source, dataset.lines)
    strays = dataset.strays.assign(**typed.strays)
    return replace(dataset.having(name, typed.columns[name]), strays=strays)


def stray_faults(dataset: Dataset, names: Iterable[str], retype: bool = False) -> Iterator[Fault]:
    """Text where a number or date belongs. With `retype`, the column could be a factor instead."""
    for name in names:
        if name in dataset.strays and (texts := dataset.strays[name]).notna().any():
            word = str(texts.dropna().iloc[0])
            fixes = [
                Action(f"Read {name} as a factor", ("source", "types", name), "factor"),
                Action(f'Read "{word}" as blank', ("source", "blanks"), word, append=True),
            ]
            advice = (
                f'If {name} is a factor, set source.types.{name} to "factor"; if "{word}" means '
                "a missing value, add it to source.blanks."
            )
            kind = "date" if dataset.frame[name].dtype.kind == "M" else "number"
            rule = f"{name} must be a {kind}"
            yield Fault(texts.notna().to_numpy(), rule, texts, fixes * retype, advice * retype)


def settle(dataset: Dataset, faults: Iterable[Fault], droppable: bool = True) -> Dataset:
    """Refuse the bad rows or, if the source says so, drop them. A row's first fault counts."""
    found, bad = [], np.zeros(len(dataset), dtype=bool)
    for fault in faults:
        if (fault.rows & ~bad).any():
            found.append(fault)
            bad |= fault.rows
    if not found:
        return dataset
    lines, firsts = np.unique(dataset.lines[bad], return_index=True)
    rows = np.flatnonzero(bad)[firsts]  # A line of a wide triangle gives several rows.
    count = f"{len(rows):,} bad row{'s' * (len(rows) > 1)}"
    if droppable and dataset.source.drop_bad_rows and not bad.all():
        return dataset.without(bad, "Bad rows", f"Dropped {count}: {line_list(lines)}.")
    message = [f"{dataset.name} has {count}."]
    for row in rows[:SHOWN]:
        fault = next(fault for fault in found if fault.rows[row])
        message.append(f"Line {dataset.lines[row]}: {fault.at(row)}.")
    if len(rows) > SHOWN:
        message.append(f"There are {len(rows) - SHOWN:,} more.")
    message += [fault.advice for fault in found if fault.advice]
    fixes = [fix for fault in found for fix in fault.fixes]
    if droppable and not bad.all():
        excluded = sorted({*dataset.source.exclude_lines, *lines[:SHOWN].tolist()})
        named = f"--exclude-lines {','.join(map(str, excluded))} or " * (len(lines) <= SHOWN)
        message.append(f"Correct the file, or exclude them ({named}--drop-bad-rows).")
        fixes.insert(0, setting("Drop the bad rows", "drop_bad_rows", True))
    raise UserError("\n".join(message), fixes)
