"""A table as read, with the record of what reading it changed or left out."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from riskbench.arrays import Bools, Floats, Ints
from riskbench.data.names import folded
from riskbench.data.source import ColumnType, Source
from riskbench.errors import require


@dataclass(frozen=True)
class Entry:
    """A line of the control totals: what one step added to the rows and to each column's sum."""

    step: str
    rows: int
    sums: Mapping[str, float]

    @classmethod
    def of(cls, step: str, frame: pd.DataFrame) -> Self:
        return cls(step, len(frame), {n: _sum(frame[n].to_numpy()) for n in numeric_columns(frame)})

    @classmethod
    def less(cls, step: str, frame: pd.DataFrame, rows: Bools) -> Self:
        """For taking these rows away."""
        sums = {name: -_sum(frame[name].to_numpy()[rows]) for name in numeric_columns(frame)}
        return cls(step, -int(rows.sum()), sums)


@dataclass(frozen=True)
class Dataset:
    """Columns are float64, datetime64 or categorical; a column of identifiers may be text."""

    name: str
    frame: pd.DataFrame
    lines: Ints  # Each row's line in the file.
    notes: tuple[str, ...]
    digest: str  # SHA-256 of what was read.
    positions: Ints  # Where each row stands among the input's data rows, from 0.
    source: Source
    # The texts that stand where a column should have a number or a date, row for row.
    strays: pd.DataFrame = field(default_factory=pd.DataFrame)
    ledger: tuple[Entry, ...] = ()  # What was read, then each change.
    # For each column that a formula or a join made, the columns it came from.
    parents: Mapping[str, frozenset[str]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.frame)

    @property
    def types(self) -> dict[str, ColumnType]:
        return {name: type_of(self.frame[name]) for name in self.frame.columns}

    def column(self, name: str) -> "pd.Series[Any]":
        return self.frame[require(name, list(self.frame.columns), "column")]

    def noting(self, *notes: str) -> Self:
        return replace(self, notes=(*self.notes, *notes))

    def entering(self, *entries: Entry) -> Self:
        return replace(self, ledger=(*self.ledger, *entries))

    def having(self, name: str, values: Any) -> Self:
        """With a column added or replaced."""
        frame = self.frame.copy(deep=False)
        frame[name] = values
        return replace(self, frame=frame)

    def without(self, dropped: Bools, step: str, note: str = "") -> Self:
        """Leave rows out, entering them in the control totals."""
        if not dropped.any():
            return self
        kept = np.flatnonzero(~dropped)
        return replace(
            self,
            frame=self.frame.take(kept).reset_index(drop=True),
            lines=self.lines[kept],
            positions=self.positions[kept],
            strays=self.strays.reindex(kept).reset_index(drop=True),
            notes=(*self.notes, note) if note else self.notes,
            ledger=(*self.ledger, Entry.less(step, self.frame, dropped)),
        )

    def spelled(self, names: Iterable[str]) -> Self:
        """Rename the columns that differ from one of `names` only in case or spacing."""
        wanted = list(names)
        new = {own: name for name in wanted if (own := closest(name, self.frame)) not in wanted}
        if not new:
            return self

        def renamed(values: Mapping[str, Any]) -> dict[str, Any]:
            return {new.get(name, name): value for name, value in values.items()}

        parents = {name: frozenset(new.get(p, p) for p in ps) for name, ps in self.parents.items()}
        return replace(
            self,
            frame=self.frame.rename(columns=new),
            strays=self.strays.rename(columns=new),
            ledger=tuple(replace(entry, sums=renamed(entry.sums)) for entry in self.ledger),
            parents=renamed(parents),
        )


def _sum(values: Floats) -> float:
    total = values.sum()
    return float(np.nansum(values) if np.isnan(total) else total)


def closest(name: str, columns: Iterable[Any]) -> str:
    """The one column that `name` means, whatever its case and spacing; failing that, `name`."""
    alike = [column for column in columns if folded(column) == folded(name)]
    return alike[0] if len(alike) == 1 else name


def numeric_columns(frame: pd.DataFrame) -> list[str]:
    return [
        name for name, kind in zip(frame.columns, frame.dtypes, strict=True) if kind.kind == "f"
    ]


def type_of(column: "pd.Series[Any]") -> ColumnType:
    if column.dtype == "category":
        return "factor"
    kinds: dict[str, ColumnType] = {"f": "number", "M": "date"}
    return kinds.get(column.dtype.kind, "identifier")
