"""Opens a source as grids of cells or, where its columns already have types, as a frame."""

import hashlib
import io
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import parquet
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from riskbench.data import limits
from riskbench.data.cells import Cells, Grid, folded
from riskbench.data.delimited import decode, split
from riskbench.data.source import Source
from riskbench.errors import UserError, require

ZIP, OLD_EXCEL, PARQUET = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1"


@dataclass(frozen=True)
class Opened:
    source: Source
    given: pd.DataFrame | None = None

    @property
    def name(self) -> str:
        if self.given is not None:
            return "DataFrame"
        return self.source.path.name if self.source.path else "Pasted data"

    @cached_property
    def data(self) -> bytes:
        path, text = self.source.path, self.source.text
        if path is None and text is None:
            raise UserError("The study names no data. Set source.path.")
        try:
            data = path.read_bytes() if path else str(text).encode(errors="replace")
        except OSError as error:
            raise UserError(f"{path} cannot be read: {error.strerror}.") from None
        if not data or data.isspace():
            raise UserError(f"{self.name} is empty.")
        return data

    @cached_property
    def digest(self) -> str:
        if self.given is None:
            return hashlib.sha256(self.data).hexdigest()
        digest = hashlib.sha256(repr(list(self.given.columns)).encode())
        for _, column in self.given.items():
            hashable = column.astype(str) if column.dtype == object else column
            digest.update(pd.util.hash_pandas_object(hashable, index=False).to_numpy().tobytes())
        return digest.hexdigest()

    @cached_property
    def frame(self) -> pd.DataFrame | None:
        """The DataFrame or Parquet table, with a named index among its columns."""
        frame = self.given
        if frame is None and self.data.startswith(PARQUET):
            with self._intact("Parquet file"):
                file = parquet.ParquetFile(pa.BufferReader(self.data))
                _check_size(file.metadata.num_rows, len(file.schema_arrow))
                frame = file.read().to_pandas(date_as_object=False)
        if frame is None:
            return None
        _check_size(*frame.shape)
        named = [name for name in frame.index.names if name is not None and name not in frame]
        return frame.reset_index(named) if named else frame

    @cached_property
    def _workbook(self) -> Any:
        if self.given is not None or not self.data.startswith((ZIP, OLD_EXCEL)):
            return None
        with self._intact("workbook"):
            if self.data.startswith(ZIP):
                size = sum(part.file_size for part in ZipFile(io.BytesIO(self.data)).infolist())
                limits.within(
                    size, limits.UNPACKED_BYTES, "bytes in an unpacked workbook", "Save it as CSV."
                )
            return CalamineWorkbook.from_filelike(io.BytesIO(self.data))

    @property
    def sheets(self) -> list[str]:
        """A workbook's visible worksheets."""
        return [
            sheet.name
            for sheet in (self._workbook.sheets_metadata if self._workbook else ())
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        ]

    def grids(self, place: str | None = None) -> list[Grid]:
        """The cells that the source names, or those at `place`: a grid for each sheet."""
        if self.frame is not None:
            return self._frame_grids(self.frame)
        sheet, _, cells = (place or self.source.range or "").rpartition("!")
        if place and not sheet and ":" not in cells:
            sheet, cells = cells, ""
        if self._workbook:
            sheet = sheet.strip("'") or self.source.sheet or ""
            grids = [self._sheet(name) for name in ([sheet] if sheet else self.sheets)]
            grids = [grid for grid in grids if grid.columns]
            if not grids:
                raise UserError(
                    f'The sheet "{sheet}" is empty.' if sheet else f"{self.name} is empty."
                )
        else:
            grids = [self._text]
        if cells:  # A range on no named sheet means whichever sheets reach it.
            return _cropped(grids, cells)
        return grids

    def _frame_grids(self, frame: pd.DataFrame) -> list[Grid]:
        """A frame as cells, if it can be a triangle: one with periods for column names."""
        if sum(bool(re.search(r"\d", str(name))) for name in frame) < 2 or frame.size > 2e6:
            return []
        if frame.index.names == [None] and not frame.index.equals(pd.RangeIndex(len(frame))):
            frame = frame.reset_index(allow_duplicates=True)
        columns = [Cells.of_values([name, *column.tolist()]) for name, column in frame.items()]
        return [Grid(columns, np.arange(len(frame) + 1) + 1)]

    @cached_property
    def _text(self) -> Grid:
        with ThreadPoolExecutor(1) as pool:  # Hashing need not wait for parsing.
            pool.submit(lambda _: self.digest, self.data)
            return self.text_grid()

    def text_grid(self, most: int | None = None) -> Grid:
        """Delimited text as cells: all of it, or the whole lines among its first characters."""
        source = self.source
        text = decode(self.data, source.encoding, self.name) if source.path else str(source.text)
        if most and len(text) > most:
            text = text[:most].rpartition("\n")[0]
        return split(text, source.separator)

    def _sheet(self, name: str) -> Grid:
        names = self._workbook.sheet_names
        if name not in names:
            name = require({folded(n): n for n in names}.get(folded(name), name), names, "sheet")
        with self._intact("workbook"):
            sheet = self._workbook.get_sheet_by_name(name, load_merged_cells=False)
            height, width = (last + 1 for last in sheet.end or (0, 0))
            _check_size(height, width)
            limits.within(height * width, limits.SHEET_CELLS, "cells on a sheet", "Save it as CSV.")
            rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        columns = [Cells.of_values(column) for column in zip(*rows, strict=True)]
        return Grid(columns, np.arange(1, len(rows) + 1), name)

    @contextmanager
    def _intact(self, kind: str) -> Iterator[None]:
        try:
            yield
        except (UserError, MemoryError):
            raise
        except Exception:  # Each format's library has its own errors.
            raise UserError(
                f"{self.name} is damaged, has a password, or is not a {kind}. Save it again."
            ) from None


def _cropped(grids: list[Grid], cells: str) -> list[Grid]:
    found, refusals = [], []
    for grid in grids:
        try:
            found.append(grid.cropped(cells))
        except UserError as error:
            refusals.append(error)
    if not found:
        raise refusals[0]
    return found


def _check_size(rows: int, columns: int) -> None:
    limits.within(rows, limits.ROWS, "rows", "Take a sample, or summarise the data.")
    limits.within(columns, limits.COLUMNS, "columns", "Remove those that are not needed.")
