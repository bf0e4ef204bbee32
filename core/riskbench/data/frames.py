"""Tables whose columns already have types: a DataFrame or a Parquet file."""

import hashlib
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from riskbench.counting import coded
from riskbench.data import limits
from riskbench.data.cells import Cells, Grid
from riskbench.data.source import ColumnType

MOST_CELLS = 2_000_000  # A larger frame is no triangle.


@dataclass(frozen=True)
class Frame:
    """Gives its columns one at a time, so that a huge file is never held twice."""

    index: "pd.Index[Any]"
    stored: list[Any]  # The names of the columns, apart from the index.
    column: Callable[[int], "pd.Series[Any]"]

    @classmethod
    def of(cls, frame: pd.DataFrame) -> Self:
        limits.rows(len(frame))
        limits.columns(frame.shape[1])
        return cls(frame.index, list(frame.columns), lambda number: frame.iloc[:, number])

    @classmethod
    def of_parquet(cls, data: bytes, guard: Callable[[], AbstractContextManager[None]]) -> Self:
        from pyarrow import parquet

        with guard():
            file = parquet.ParquetFile(pa.BufferReader(data))
            schema = file.schema_arrow
            limits.rows(file.metadata.num_rows)
            limits.columns(len(schema))
            indices = (schema.pandas_metadata or {}).get("index_columns", [])
            fields = [name for name in schema.names if name not in indices]
            index = file.read([], use_pandas_metadata=True).to_pandas().index
            names = list(schema.empty_table().to_pandas().columns)

        def column(number: int) -> "pd.Series[Any]":
            with guard():
                table = file.read([fields[number]], use_threads=False)
                alike = table.to_pandas(date_as_object=False, use_threads=False)
                return alike.iloc[:, fields[:number].count(fields[number])]  # type: ignore[no-any-return]

        return cls(index, names, column)

    def __len__(self) -> int:
        return len(self.index)

    @property
    def names(self) -> list[Any]:
        """A named index counts as a column."""
        return [*self._levels, *self.stored]

    def columns(self) -> Iterator["pd.Series[Any]"]:
        yield from (pd.Series(self.index.get_level_values(name)) for name in self._levels)
        yield from map(self.column, range(len(self.stored)))

    def grid(self, rows: int | None = None) -> Grid:
        """As cells, under a row of names."""
        pairs = zip(self.names, self.columns(), strict=True)
        columns = [Cells.of_values([name, *column.iloc[:rows].tolist()]) for name, column in pairs]
        return Grid(columns, np.arange(min(rows or len(self), len(self)) + 1) + 1)

    def triangle_grids(self) -> list[Grid]:
        """As cells, if it can be a triangle: one with periods for column names."""
        numbered = sum(bool(re.search(r"\d", str(name))) for name in self.names)
        if numbered < 2 or len(self) * len(self.names) > MOST_CELLS:
            return []
        if self.index.names == [None] and not self.index.equals(pd.RangeIndex(len(self))):
            return [replace(self, index=self.index.rename("index")).grid()]
        return [self.grid()]

    @property
    def _levels(self) -> list[Any]:
        return [name for name in self.index.names if name is not None and name not in self.stored]


def digest_of(frame: pd.DataFrame) -> str:
    digest = hashlib.sha256(repr(list(frame.columns)).encode())
    for _, column in frame.items():
        hashable = column.astype(str) if column.dtype == object else column
        digest.update(pd.util.hash_pandas_object(hashable, index=False).to_numpy().data)
    return digest.hexdigest()


def native(column: "pd.Series[Any]", kind: ColumnType | None) -> Any:
    """A copy of the values of a column that already has the right type; otherwise None."""
    if column.dtype.kind in "fiu" and kind in (None, "number"):
        values = column.to_numpy(dtype=float, na_value=np.nan, copy=True)
        whole = column.dtype.kind != "f" and not kind
        return None if whole and ((values >= 1e15) | (values <= -1e15)).any() else values
    if column.dtype.kind == "M" and kind in (None, "date"):
        days = pd.DatetimeIndex(column).tz_localize(None).to_numpy().astype("M8[D]")
        return days.astype("M8[s]")
    return None


def cells_of(column: "pd.Series[Any]") -> Cells:
    if isinstance(column.dtype, pd.StringDtype):
        return Cells.of_texts(pa.array(column, pa.large_string()))
    if column.dtype == object:
        return Cells.of_values(column.tolist())
    codes, values = coded(column)
    return Cells.of_codes(codes, values.tolist())
