"""Fits a table to the page: cut if long, and continued underneath if wide."""

import re
from dataclasses import asdict, dataclass
from itertools import islice, pairwise
from typing import Any

import numpy as np
import pandas as pd

from riskbench.blocks import Table
from riskbench.formats import show
from riskbench_app.charts.text import Type, are_figures
from riskbench_app.theme import Palette

Item = dict[str, Any]  # What the template reads from JSON.
WHOLE_UP_TO, CUT_TO = 60, 40  # Rows.
MOST_BANDS, MOST_COLUMNS, MOST_LETTERS = 3, 60, 600
SIZES = (8, 7, 6.2)  # Points. The smaller are used where they keep a table in one piece.
ROW = 13.5  # Points.
PAD, DOT = 0.9, 1.3  # Ems, as in the template: between columns, and for a model's dot.
LONGEST_WORD = 24  # The template breaks words of more letters anywhere.


@dataclass(frozen=True)
class Column:
    header: str
    cells: list[str]
    right: bool
    dots: list[str]  # The colour of each row's model.
    least: float  # The narrowest and the roomiest that it can be, in ems.
    most: float


class Tables:
    """Widths are given in points."""

    def __init__(self, palette: Palette, full: float, half: float) -> None:
        self.palette, self.full, self.half = palette, full, half
        self._explained: set[tuple[str, str]] = set()

    def halved(self, table: Table) -> float:
        """The table's height at half width, or 0 if it needs the whole."""
        if len(table.frame) > 24 or table.frame.shape[1] > 6:
            return 0
        needed = sum(column.most + PAD for column in self._columns(table)) - PAD
        return ROW * (len(table.frame) + 1) * (needed * SIZES[0] <= self.half)

    def beside(self, table: Table) -> Item:
        return self._fitted(table, self.half)

    def alone(self, table: Table) -> Item:
        return self._fitted(table, self.half if self.halved(table) else self.full)

    def _columns(self, table: Table) -> list[Column]:
        frame, count = table.frame, len(table.frame)
        if count > WHOLE_UP_TO:
            frame = frame.iloc[[*range(CUT_TO), *[count - 1] * table.total_row]]
        return [
            _column(table, cells, self.palette) for _, cells in islice(frame.items(), MOST_COLUMNS)
        ]

    def _fitted(self, table: Table, width: float) -> Item:
        columns = self._columns(table)
        size = next((size for size in SIZES if len(_bands(columns, width / size)) <= 1), SIZES[1])
        bands = _bands(columns, width / size)[:MOST_BANDS]
        rows = len(columns[0].cells) if columns else 0
        shortened = any(len(cell) > MOST_LETTERS for column in columns for cell in column.cells)
        # A column is explained under the first table that has it.
        helped = [(column.header, table.help.get(column.header, "")) for column in columns]
        terms = [term for term in helped if term[1] and term not in self._explained]
        self._explained.update(terms)
        return {
            "kind": "table",
            "title": table.title,
            "caption": table.caption,
            "size": size,
            "rows": rows,
            "long": rows > 14 or any(column.most > 40 for column in columns),  # May cross pages.
            "total": table.total_row,
            "bands": [_band(band, width / size) for band in bands],
            "cut": _cut(table, rows, 1 + sum(len(band) - 1 for band in bands), shortened),
            "terms": terms,
        }


def clipped(text: str, letters: int) -> str:
    return text if len(text) <= letters else text[:letters] + "…"


def _cut(table: Table, rows: int, columns: int, shortened: bool) -> str:
    all_rows, all_columns = table.frame.shape
    cuts = []
    if rows < all_rows and all_columns:
        cuts.append(f"{rows - table.total_row:,} of {all_rows - table.total_row:,} rows")
    if columns < all_columns:
        cuts.append(f"{columns:,} of {all_columns:,} columns")
    said = [f"The first {' and '.join(cuts)} are shown."] if cuts else []
    said += ["Long entries are cut short."] if shortened else []
    return " ".join([*said, "The workbook has all."]) if said else ""


def _column(table: Table, values: "pd.Series[Any]", palette: Palette) -> Column:
    header, spec = str(values.name), table.formats.get(str(values.name), "")
    cells = [clipped(show(value, spec), MOST_LETTERS) for value in values.tolist()]
    is_first = header == str(table.frame.columns[0])
    right = not is_first and (values.dtype.kind in "fiu" or are_figures(cells))
    dots = []
    if header == table.model_column:
        dots = [palette.colour(cell) if cell in palette.models else "" for cell in cells]
    body, head = Type(100, bold=table.total_row), Type(94, bold=True)
    # Tabular figures are all as wide as a four, and so are their signs.
    whole = (
        body.widest([re.sub(r"[\d+-]", "4", cell) for cell in cells] if right else cells) / 100
        + 0.1
    )
    least = whole if right or whole < 11 else max(11, _longest_word(body, cells))
    # A header wraps between words, on to three lines or so.
    titled = max(_longest_word(head, [header]), head.width(header) / 260)
    dot = DOT * bool(dots)
    most = max(whole + dot, titled, min(head.width(header) / 100 + 0.1, 12))
    return Column(header, cells, right, dots, min(most, max(least + dot, titled)), most)


def _longest_word(type: Type, texts: list[str]) -> float:
    return type.widest([word[:LONGEST_WORD] for text in texts for word in text.split()]) / 100 + 0.1


def _bands(columns: list[Column], room: float) -> list[list[Column]]:
    """The fewest runs of columns that each fit in `room` ems, all led by the first."""

    def split(limit: float) -> list[list[Column]]:
        bands = [columns[:1]] if columns else []
        for column in columns[1:]:
            needed = sum(each.least + PAD for each in (*bands[-1], column)) - PAD
            if needed > limit and len(bands[-1]) > 1:
                bands.append(columns[:1])
            bands[-1].append(column)
        return bands

    # The tightest limit that needs no more runs makes them even.
    fewest = len(split(room))
    limits = np.linspace(0.5, 1, 11) * room if fewest <= MOST_BANDS else [room]
    return next(bands for limit in limits if len(bands := split(limit)) <= fewest)


def _band(columns: list[Column], room: float) -> list[Item]:
    least, most = np.array([(column.least, column.most) for column in columns]).T
    room -= PAD * (len(columns) - 1)
    if most.sum() <= room:
        widths = most + (room - most.sum()) / len(columns)
    else:  # Columns that need little to stay on one line get it first.
        widths, spare = least.copy(), max(0, room - least.sum())
        for done, place in enumerate(np.argsort(most - least)):
            widths[place] += min(most[place] - least[place], spare / (len(columns) - done))
            spare -= widths[place] - least[place]
        widths *= min(1, room / widths.sum())
    indents = np.clip(widths - most, 0, 1.8) * [
        False,
        *(a.right > b.right for a, b in pairwise(columns)),
    ]
    return [
        asdict(column) | {"width": float(ems), "indent": float(indent)}
        for column, ems, indent in zip(columns, widths, indents, strict=True)
    ]
