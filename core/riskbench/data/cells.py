"""Cells as text, before they have a type. Work is done once for each distinct value."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from riskbench.arrays import Bools, Floats, Ints
from riskbench.counting import looked_up, narrow, summed
from riskbench.data.texts import Packed, Texts, bounds, tabulated, trimmed
from riskbench.errors import UserError

SHORT, FEW = 5000, 12  # Rows.
SIMPLE = (str, float, int, date)


@dataclass(frozen=True)
class Cells:
    """A column: each row's code into its texts, which are trimmed and mostly distinct."""

    codes: Ints
    texts: Texts
    exact: Floats  # Of each text, the number that a workbook stored; otherwise NaN.

    @classmethod
    def of_texts(cls, column: Texts) -> Self:
        codes, texts = tabulated(column)
        return cls(codes, trimmed(texts), np.broadcast_to(np.nan, len(texts)))

    @classmethod
    def of_runs(cls, runs: Sequence[Packed]) -> Self:
        """From consecutive runs of rows."""
        cells = cls.of_texts(pa.chunked_array([texts for _, texts in runs]))
        if all(codes is None for codes, _ in runs):
            return cells
        places = np.split(cells.codes, np.cumsum([len(texts) for _, texts in runs])[:-1])
        rows = [
            place if codes is None else place.take(codes)
            for place, (codes, _) in zip(places, runs, strict=True)
        ]
        return replace(cells, codes=np.concatenate(rows))

    @classmethod
    def of_values(cls, values: Sequence[object]) -> Self:
        """From Python values of mixed types."""
        if not set(map(type, values)) <= set(SIMPLE):  # Others may be unhashable, or equal 1.
            values = [value if type(value) in SIMPLE else _spelt(value) for value in values]
        seen = {value: code for code, value in enumerate(dict.fromkeys(values))}
        codes = np.fromiter(map(seen.__getitem__, values), np.int32, len(values))
        exact = np.array([v if _is_exact(v) else np.nan for v in seen], dtype=float)
        return cls(codes, trimmed(pa.array(map(_spelt, seen), pa.large_string())), exact)

    @classmethod
    def of_codes(cls, codes: Ints, values: Iterable[object]) -> Self:
        """From each row's place among `values`, where -1 is a blank."""
        values = [*values, *[None] * int(codes.min() < 0)]
        cells = cls.of_values(values)
        return replace(cells, codes=looked_up(narrow(cells.codes), codes))

    @classmethod
    def stacked(cls, columns: Sequence["Cells"]) -> Self:
        starts = np.cumsum([0, *(len(column.texts) for column in columns)])
        return cls(
            np.concatenate([c.codes + start for c, start in zip(columns, starts, strict=False)]),
            pa.concat_arrays([column.texts for column in columns]),
            np.concatenate([column.exact for column in columns]),
        )

    @cached_property
    def counts(self) -> Ints:
        return summed(self.codes, len(self.texts))

    @cached_property
    def written(self) -> Bools:
        """Which texts are not empty."""
        ends = bounds(self.texts)
        return ends[1:] > ends[:-1]

    @property
    def filled(self) -> Bools:
        return self.spread(self.written)

    def spread(self, values: NDArray[Any]) -> NDArray[Any]:
        """From a value for each text to one for each row."""
        return looked_up(values, self.codes)

    def take(self, rows: Ints | slice) -> Self:
        """These rows, without the texts that only others use."""
        codes = self.codes[rows]
        if len(codes) <= SHORT:
            kept, codes = np.unique(codes, return_inverse=True)
            return type(self)(codes, self.texts.take(kept), self.exact[kept])
        used = np.zeros(len(self.texts), dtype=bool)
        if isinstance(rows, slice) and len(self.codes) - len(codes) <= FEW:
            start, stop, _ = rows.indices(len(self.codes))  # Only these rows' texts can go unused.
            lost = np.unique(np.r_[self.codes[:start], self.codes[stop:]])
            used = ~used
            used[lost] = [(codes == code).any() for code in lost.tolist()]
        else:
            used[codes] = True
        first, count = int(used.argmax()), int(np.count_nonzero(used))
        if used[run := slice(first, first + count)].all():
            return type(self)(codes - first if first else codes, self.texts[run], self.exact[run])
        texts = pc.if_else(used, self.texts, "")  # Blanking is quicker than renumbering.
        return type(self)(codes, texts, np.where(used, self.exact, np.nan))

    def at(self, row: int) -> str:
        return str(self.texts[self.codes[row]].as_py())

    def words(self) -> list[str]:
        return list(self.texts.take(self.codes).to_pylist())


def _is_exact(value: object) -> bool:
    """A longer whole number would be rounded, so it is left to be judged by its digits."""
    return type(value) is float or (type(value) is int and abs(value) < 1e15)


def _spelt(value: Any) -> str:
    if isinstance(value, str):
        return str(value)
    if isinstance(value, float):
        return repr(float(value)).removesuffix(".0") if value == value else ""
    if value is None or value is pd.NaT or value is pd.NA or value != value:
        return ""
    if isinstance(value, bool | np.bool_):
        return str(value).upper()
    if isinstance(value, date):
        return value.isoformat()[:10]
    return str(getattr(value, "value", value))


@dataclass(frozen=True)
class Grid:
    """A sheet or a text file, as a rectangle of cells."""

    columns: Sequence[Cells]
    lines: Ints  # Each row's line in the file, or its number on the sheet.
    sheet: str = ""
    left: int = 0  # The first column's position on the sheet.
    separator: str = ""
    widths: Ints | None = None  # In a text file, the cells on each line.

    def __len__(self) -> int:
        return len(self.lines)

    def row(self, row: int) -> list[str]:
        return [column.at(row) for column in self.columns]

    def filled(self, rows: Ints) -> Bools:
        """Which cells of these rows hold anything, column by column."""
        return np.array([column.written[column.codes[rows]] for column in self.columns])

    @cached_property
    def counts(self) -> Ints:
        """How many cells of each row hold anything."""
        counts = np.full(len(self), len(self.columns), dtype=np.int16)
        for column in self.columns:
            empty = np.flatnonzero(~column.written).tolist()
            if empty:
                counts -= column.codes == empty[0] if len(empty) == 1 else ~column.filled
        return counts

    def head(self, rows: int) -> list[list[str]]:
        columns = [column.take(slice(rows)).words() for column in self.columns]
        return [list(row) for row in zip(*columns, strict=True)]

    def address(self, row: int, column: int) -> str:
        return f"{letters(self.left + column)}{self.lines[row]}"

    def cropped(self, cells: str) -> Self:
        """The part named by a range such as B4:L14, B4:L or B:L."""
        found = re.fullmatch(
            r"([A-Z]{1,3})(\d*):([A-Z]{1,3})(\d*)", re.sub(r"[$ ]", "", cells.upper())
        )
        if not found:
            raise UserError(f'source.range must look like B4:L14, but is "{cells}".')
        left, right = sorted(_position(found[part]) for part in (1, 3))
        top, bottom = sorted([int(found[2] or 1), int(found[4] or 2**62)])
        rows = np.flatnonzero((self.lines >= top) & (self.lines <= bottom))
        columns = [column.take(rows) for column in self.columns[left : right + 1]]
        if not any(column.filled.any() for column in columns):
            raise UserError(f"source.range must hold data, but {cells} is empty.")
        return replace(self, columns=columns, lines=self.lines[rows], left=left, widths=None)


def letters(position: int) -> str:
    """A spreadsheet's name for the column at `position`, from 0."""
    rest, last = divmod(position, 26)
    return (letters(rest - 1) if rest else "") + chr(ord("A") + last)


def _position(name: str) -> int:
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(name[::-1])) - 1
