"""Writes one table to a worksheet, as real numbers in the formats that the window shows."""

import math
import re
from collections.abc import Collection
from datetime import date, datetime
from functools import cache
from typing import Any

import numpy as np

from riskbench.blocks import Table
from riskbench.formats import show
from riskbench.saving.files import write_text
from riskbench_app.theme import LIGHT

HEADER_ROW = 3  # Under the title, the caption and a blank row.
SPEC = re.compile(r"(?P<sign>\+?)z?#?(?P<commas>,?)(?:\.(?P<digits>\d+))?(?P<type>[dfeg%]?)")
LOOKS: dict[str, dict[str, Any]] = {
    "body": {},
    "title": {"bold": True, "font_size": 14},
    "caption": {"font_color": LIGHT.muted},
    "header": {"bold": True, "bg_color": LIGHT.raised, "text_wrap": True, "valign": "bottom"},
    "prose": {"text_wrap": True},
    "total": {"bold": True, "top": 1},
    "struck": {"font_strikeout": True, "font_color": LIGHT.muted},
}
NUMBERS = (float, int, np.number)
INFINITIES: dict[object, str] = {math.inf: "∞", -math.inf: "−∞"}
WIDEST = 60  # Letters.


class Sheets:
    def __init__(self, book: Any) -> None:
        self.book = book
        self.style = cache(self._style)

    def _style(self, look: str, number: str = "", right: bool = False) -> Any:
        extras = ({"num_format": number} if number else {}) | ({"align": "right"} if right else {})
        return self.book.add_format(
            {"font_color": LIGHT.ink, "valign": "top"} | LOOKS[look] | extras
        )

    def start(self, name: str, title: str, caption: str) -> Any:
        sheet = self.book.add_worksheet(name)
        sheet.hide_gridlines(2)
        write_text(sheet, 0, 0, title, self.style("title"))
        write_text(sheet, 1, 0, caption, self.style("caption"))
        return sheet

    def table(
        self,
        sheet: Any,
        table: Table,
        struck: Collection[tuple[int, int]] = (),
        top: int = HEADER_ROW,
    ) -> None:
        for column, (name, values) in enumerate(table.frame.items()):
            header, cells = str(name), values.tolist()
            spec, right = table.formats.get(header, ""), values.dtype.kind in "fiu"
            write_text(sheet, top, column, header, self.style("header", right=right))
            letters = max((len(show(cell, spec)) for cell in cells[:200] + cells[-1:]), default=0)
            if right and len(cells) > 200:  # A number too wide for its column shows as ####.
                letters = max(
                    letters, *(len(show(end, spec)) for end in values.agg(["min", "max"]))
                )
            width = max(8, letters, len(header) / 2 + 2, *map(len, header.split()))
            sheet.set_column(column, column, min(WIDEST, width) + 3)
            looks = {row: "struck" for row, place in struck if place == column}
            looks |= {len(cells) - 1: "total"} if table.total_row else {}
            usual = "prose" if letters > WIDEST else "body"
            for row, value in enumerate(cells):
                self._cell(sheet, top + 1 + row, column, value, spec, looks.get(row, usual))

    def _cell(self, sheet: Any, row: int, column: int, value: Any, spec: str, look: str) -> None:
        if isinstance(value, NUMBERS) and not isinstance(value, bool):
            if math.isfinite(value):
                style = self.style(look, fixed_format(spec) or _floating_format(value, spec))
                sheet.write_number(row, column, value, style)
            elif math.isinf(value) or look == "total":  # Excel has no infinity.
                write_text(
                    sheet, row, column, INFINITIES.get(value, ""), self.style(look, right=True)
                )
        elif isinstance(value, date) and value.year >= 1900 and not getattr(value, "tzinfo", None):
            timed = isinstance(value, datetime) and value.time() != datetime.min.time()
            sheet.write_datetime(
                row, column, value, self.style(look, "yyyy-mm-dd" + " hh:mm" * timed)
            )
        else:
            # The text format keeps a cell from turning into a formula when it is edited.
            text = value if isinstance(value, str) else show(value)
            write_text(sheet, row, column, text, self.style(look, "@" * (look != "prose")))


@cache
def fixed_format(spec: str) -> str:
    """Excel's form of a Python format spec, or "" if the decimals depend on the value."""
    parts = SPEC.fullmatch(spec)
    if not parts or parts["type"] in ("", "g"):
        return ""
    decimals = 0 if parts["type"] == "d" else int(parts["digits"] or 6)
    number = ("#,##0" if parts["commas"] else "0") + "." * bool(decimals) + "0" * decimals
    number += {"%": "%", "e": "E+00"}.get(parts["type"], "")
    return f"+{number};-{number};{number}" if parts["sign"] else number


def _floating_format(value: Any, spec: str) -> str:
    """So many significant figures: four, unless the spec says otherwise."""
    if value % 1 == 0 or abs(value) >= 1000:
        return "#,##0"
    figures = int(parts["digits"] or 4) if spec and (parts := SPEC.fullmatch(spec)) else 4
    if abs(value) < 1e-4:
        return fixed_format(f".{max(0, figures - 1)}e")
    return fixed_format(f".{max(0, figures - 1 - math.floor(math.log10(abs(value))))}f")
