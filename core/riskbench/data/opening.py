"""Opens a source as grids of cells or, where its columns already have types, as a frame."""

import hashlib
import io
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any
from zipfile import ZipFile

import numpy as np
import pandas as pd

from riskbench.data import limits
from riskbench.data.cells import Cells, Grid
from riskbench.data.delimited import as_utf8, split
from riskbench.data.frames import Frame, digest_of
from riskbench.data.names import folded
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
        return (
            hashlib.sha256(self.data).hexdigest() if self.given is None else digest_of(self.given)
        )

    @cached_property
    def frame(self) -> Frame | None:
        if self.given is not None:
            return Frame.of(self.given)
        if self.data.startswith(PARQUET):
            return Frame.of_parquet(self.data, partial(_intact, self.name, "Parquet file"))
        return None

    @cached_property
    def _workbook(self) -> Any:
        if self.given is not None or not self.data.startswith((ZIP, OLD_EXCEL)):
            return None
        from python_calamine import CalamineWorkbook

        with _intact(self.name, "workbook"):
            if self.data.startswith(ZIP):
                size = sum(part.file_size for part in ZipFile(io.BytesIO(self.data)).infolist())
                limits.within(
                    size, limits.UNPACKED_BYTES, "bytes in an unpacked workbook", "Save it as CSV."
                )
            return CalamineWorkbook.from_filelike(io.BytesIO(self.data))

    @property
    def sheets(self) -> list[str]:
        """A workbook's visible worksheets."""
        if not self._workbook:
            return []
        from python_calamine import SheetTypeEnum, SheetVisibleEnum

        return [
            sheet.name
            for sheet in self._workbook.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        ]

    def grids(self, place: str | None = None) -> list[Grid]:
        """The cells that the source names, or those at `place`: a grid for each sheet."""
        if self.frame is not None:
            return self.frame.triangle_grids()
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

    @cached_property
    def _text(self) -> Grid:
        with ThreadPoolExecutor(1) as pool:  # Hashing need not wait for parsing.
            pool.submit(lambda _: self.digest, self.data)
            parsed = split(self._as_utf8(), self.source.separator)
        del vars(self)["data"]  # The columns need its room.
        return parsed.grid()

    def first_lines(self, most: int) -> Grid:
        """The whole lines among the first bytes of delimited text."""
        data = self._as_utf8()
        data = data[:most].rpartition(b"\n")[0] if len(data) > most else data
        return split(data, self.source.separator).grid()

    def _as_utf8(self) -> bytes:
        return (
            as_utf8(self.data, self.source.encoding, self.name) if self.source.path else self.data
        )

    def _sheet(self, name: str) -> Grid:
        names = self._workbook.sheet_names
        if name not in names:
            name = require({folded(n): n for n in names}.get(folded(name), name), names, "sheet")
        with _intact(self.name, "workbook"):
            sheet = self._workbook.get_sheet_by_name(name, load_merged_cells=False)
            height, width = (last + 1 for last in sheet.end or (0, 0))
            limits.rows(height)
            limits.columns(width)
            limits.within(height * width, limits.SHEET_CELLS, "cells on a sheet", "Save it as CSV.")
            rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        columns = [Cells.of_values(column) for column in zip(*rows, strict=True)]
        return Grid(columns, np.arange(1, len(rows) + 1), name)


@contextmanager
def _intact(name: str, kind: str) -> Iterator[None]:
    try:
        yield
    except (UserError, MemoryError):
        raise
    except Exception:  # Each format's library has its own errors.
        raise UserError(
            f"{name} is damaged, has a password, or is not a {kind}. Save it again."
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
