"""Fits a table to the page: cut if long, and continued underneath if wide."""

import re
from dataclasses import asdict, dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from riskbench.blocks import Table
from riskbench.formats import show
from riskbench_app.charts.text import Type
from riskbench_app.theme import Palette

WHOLE_UP_TO, CUT_TO = 60, 40  # Rows.
MOST_BANDS, MOST_COLUMNS, MOST_LETTERS = 3, 60, 600
SIZES = (8, 7)  # Points. The smaller is used where it keeps the table in one piece.
PAD, DOT, LONGEST_WORD = 9, 10, 24  # The template breaks words of more letters anywhere.
FIGURE = re.compile(r"[-+−±<>(×]? ?[\d∞][\d\s.,%×+−)e-]*(to [-+−]?[\d.,%]+)?")


@dataclass(frozen=True)
class Column:
    header: str
    cells: list[str]
    right: bool
    dots: list[str]  # The colour of each row's model.
    least: float  # The narrowest and the roomiest that it can be, in ems.
    most: float


def printed_table(table: Table, palette: Palette, width: float) -> dict[str, Any]:
    frame, count = table.frame.iloc[:, :MOST_COLUMNS], len(table.frame)
    if count > WHOLE_UP_TO:
        frame = frame.iloc[[*range(CUT_TO), *[count - 1] * table.total_row]]
    columns = [_column(table, frame.iloc[:, n], palette) for n in range(frame.shape[1])]
    size = next((size for size in SIZES if len(_bands(columns, size, width)) <= 1), SIZES[-1])
    bands = _bands(columns, size, width)[:MOST_BANDS]
    shown = 1 + sum(len(band) - 1 for band in bands)
    cuts = [
        f"{part:,} of {whole:,} {things}"
        for part, whole, things in [
            (len(frame) - table.total_row, count - table.total_row, "rows"),
            (shown, table.frame.shape[1], "columns"),
        ]
        if part < whole
    ]
    return {
        "kind": "table",
        "title": table.title,
        "caption": table.caption,
        "size": size,
        "rows": len(frame),
        "total": table.total_row,
        "bands": [_band(band, size, width) for band in bands],
        "cut": f"The first {' and '.join(cuts)} are shown. The workbook has all." if cuts else "",
    }


def _column(table: Table, values: "pd.Series[Any]", palette: Palette) -> Column:
    header, spec = str(values.name), table.formats.get(str(values.name), "")
    cells = [show(value, spec) for value in values]
    cells = [cell if len(cell) <= MOST_LETTERS else cell[:MOST_LETTERS] + "…" for cell in cells]
    is_first = header == str(table.frame.columns[0])
    right = not is_first and (
        values.dtype.kind in "fiu" or all(map(FIGURE.fullmatch, filter(None, cells)))
    )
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
    dot = DOT / SIZES[-1] * bool(dots)
    most = max(whole + dot, titled, min(head.width(header) / 100 + 0.1, 12))
    return Column(header, cells, right, dots, min(most, max(least + dot, titled)), most)


def _longest_word(type: Type, texts: list[str]) -> float:
    return type.widest([word[:LONGEST_WORD] for text in texts for word in text.split()]) / 100 + 0.1


def _bands(columns: list[Column], size: float, width: float) -> list[list[Column]]:
    """Runs of columns that each fit the page, all led by the first."""
    bands = [columns[:1]] if columns else []
    for column in columns[1:]:
        needed = sum(size * each.least + PAD for each in (*bands[-1], column)) - PAD
        if needed > width and len(bands[-1]) > 1:
            bands.append(columns[:1])
        bands[-1].append(column)
    return bands


def _band(columns: list[Column], size: float, width: float) -> list[dict[str, Any]]:
    least, most = size * np.array([(column.least, column.most) for column in columns]).T
    room = width - PAD * (len(columns) - 1)
    if most.sum() <= room:
        # A table of a few short columns is hard to read across a whole page.
        spare = room - most.sum()
        widths = most + (spare if spare < 70 * len(columns) else 40 * len(columns)) / len(columns)
    else:  # Columns that need little to stay on one line get it first.
        widths, spare = least.copy(), max(0, room - least.sum())
        for done, place in enumerate(np.argsort(most - least)):
            widths[place] += min(most[place] - least[place], spare / (len(columns) - done))
            spare -= widths[place] - least[place]
        widths *= min(1, room / widths.sum())
    indents = np.clip(widths - most, 0, 14) * [
        False,
        *(a.right > b.right for a, b in pairwise(columns)),
    ]
    return [
        asdict(column) | {"width": float(points), "indent": float(indent)}
        for column, points, indent in zip(columns, widths, indents, strict=True)
    ]
