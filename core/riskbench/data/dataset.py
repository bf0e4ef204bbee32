"""A table as read, with the record of what reading it changed or left out."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from riskbench.arrays import Bools, Ints
from riskbench.data.cells import folded
from riskbench.data.source import ColumnType, Source
from riskbench.errors import require


@dataclass(frozen=True)
class Entry:
    """A line of the control totals: what one step added to the rows and to each column's sum."""

    step: str
    rows: int
    sums: Mapping[str, float]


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
    changes: tuple[Entry, ...] = ()  # Since the file was read.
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

    def having(self, name: str, values: Any) -> Self:
        """With a column added or replaced."""
        frame = self.frame.copy(deep=False)
        frame[name] = values
        return replace(self, frame=frame)

    def without(self, dropped: Bools, step: str, note: str = "") -> Self:
        """Leave rows out, entering them in the control totals."""
        if not dropped.any():
            return self
        kept, gone = np.flatnonzero(~dropped), self.frame[dropped]
        sums = {name: -float(gone[name].sum()) for name in gone if gone[name].dtype.kind == "f"}
        return replace(
            self,
            frame=self.frame.take(kept).reset_index(drop=True),
            lines=self.lines[kept],
            positions=self.positions[kept],
            strays=self.strays.reindex(kept).reset_index(drop=True),
            notes=(*self.notes, note) if note else self.notes,
            changes=(*self.changes, Entry(step, -len(gone), sums)),  # type: ignore[arg-type]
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
            changes=tuple(replace(entry, sums=renamed(entry.sums)) for entry in self.changes),
            parents=renamed(parents),
        )


def closest(name: str, columns: Iterable[Any]) -> str:
    """The one column that `name` means, whatever its case and spacing; failing that, `name`."""
    alike = [column for column in columns if folded(column) == folded(name)]
    return alike[0] if len(alike) == 1 else name


def type_of(column: "pd.Series[Any]") -> ColumnType:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return "factor"
    return "number" if column.dtype.kind == "f" else "date" if column.dtype.kind == "M" else "identifier"
