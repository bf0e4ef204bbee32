"""Writes every table and heat map of the report to an Excel workbook, a sheet each."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import xlsxwriter

from riskbench.blocks import Block, Choice, HeatMap, Table
from riskbench.errors import reason
from riskbench.saving.exporting import Document
from riskbench.saving.files import sheet_names, write_text
from riskbench_app.export.outline import in_view, parts
from riskbench_app.export.sheets import HEADER_ROW, Sheets

MOST_ROWS, MOST_COLUMNS = 1_048_576 - HEADER_ROW - 1, 16_384  # Excel's limits.


@dataclass(frozen=True)
class Sheet:
    section: str
    table: Table
    views: tuple[str, ...] = ()  # The choices that lead to it.
    struck: Sequence[tuple[int, int]] = ()

    @property
    def title(self) -> str:
        return reduce(in_view, self.views, self.table.title)

    @property
    def tab(self) -> str:
        """Tabs are short, so the view, which tells like sheets apart, comes first."""
        if len(self.title) <= 31 or not self.views:
            return self.title
        rest = self.table.title.replace(self.views[-1], "")
        return f"{self.views[-1][:16]} - {rest}"


def write_workbook(document: Document, path: Path) -> None:
    pieces = [Sheet("Summary", document.standings)]
    for _, sections in parts(document):
        pieces += [sheet for s in sections for sheet in _tables(s.title, s.blocks)]
    pieces.append(Sheet("Repeating this work", document.provenance))
    tabs = sheet_names([piece.tab for piece in pieces])
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        book.set_properties({"title": document.title, "author": document.settings.author})
        sheets = Sheets(book)
        _contents(sheets, document, tabs, pieces)
        for tab, piece in zip(tabs, pieces, strict=True):
            sheet = sheets.start(tab, piece.title, piece.table.caption)
            try:
                sheets.table(sheet, piece.table, piece.struck)
            except Exception as error:  # As in `_tables`.
                write_text(sheet, 2, 0, _failure(error), sheets.style("body"))
            sheet.freeze_panes(HEADER_ROW + 1, 1)
            sheet.repeat_rows(HEADER_ROW)
    path.write_bytes(content.getbuffer())


def _contents(sheets: Sheets, document: Document, tabs: list[str], pieces: list[Sheet]) -> None:
    sheet = sheets.start("Contents", document.title, document.subtitle)
    write_text(sheet, 2, 0, document.verdict, sheets.style("body"))
    rows = [
        (tab, p.section, p.title, len(p.table.frame)) for tab, p in zip(tabs, pieces, strict=True)
    ]
    listing = Table("Contents", pd.DataFrame(rows, columns=["Sheet", "Section", "Table", "Rows"]))
    sheets.table(sheet, listing, top=HEADER_ROW + 1)
    sheet.freeze_panes(HEADER_ROW + 2, 0)


def _tables(section: str, blocks: Sequence[Block], views: tuple[str, ...] = ()) -> Iterator[Sheet]:
    for block in blocks:
        try:
            if isinstance(block, Table):
                yield from _within_limits(Sheet(section, block, views))
            elif isinstance(block, HeatMap):
                struck = [(row, column + 1) for row, column in block.struck]
                yield from _within_limits(Sheet(section, _as_table(block), views, struck))
            elif isinstance(block, Choice):
                for name, view in block.views.items():
                    yield from _tables(section, view, (*views, name))
        except Exception as error:  # A plugin's malformed block must not cost the whole workbook.
            yield Sheet(section, Table(section, pd.DataFrame(), caption=_failure(error)), views)


def _failure(error: Exception) -> str:
    return f"This table could not be written: {reason(error)}"


def _as_table(block: HeatMap) -> Table:
    columns = list(map(str, block.columns))
    values = np.asarray(block.values, float).reshape(len(block.rows), len(columns))
    frame = pd.DataFrame(values, columns=columns)
    frame.insert(0, block.y_label, list(map(str, block.rows)), allow_duplicates=True)
    caption = f"Columns: {block.x_label}. {block.caption}" if block.x_label else block.caption
    return Table(block.title, frame, caption=caption, formats=dict.fromkeys(columns, block.format))


def _within_limits(sheet: Sheet) -> Iterator[Sheet]:
    """A table too large for one sheet continues on the next."""
    table, (rows, columns) = sheet.table, sheet.table.frame.shape
    corners = list(product(range(0, rows, MOST_ROWS), range(0, columns, MOST_COLUMNS)))
    if len(corners) <= 1:
        yield sheet
        return
    for number, (top, left) in enumerate(corners, 1):
        piece = replace(
            table,
            title=f"{table.title} ({number} of {len(corners)})",
            frame=table.frame.iloc[top : top + MOST_ROWS, left : left + MOST_COLUMNS],
            total_row=table.total_row and top + MOST_ROWS >= rows,
        )
        struck = [(r - top, c - left) for r, c in sheet.struck]
        yield replace(sheet, table=piece, struck=struck)
