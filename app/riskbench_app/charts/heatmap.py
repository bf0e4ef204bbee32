"""Lays out a `HeatMap`: columns named on top, figures in the cells where they fit."""

from functools import cached_property, partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from riskbench.arrays import Floats
from riskbench.blocks import HeatMap
from riskbench_app.charts import labels
from riskbench_app.charts.canvas import Canvas, Reading, pen
from riskbench_app.charts.scales import brief, reading
from riskbench_app.charts.shading import Shading
from riskbench_app.charts.text import AXIS, SMALL, Type
from riskbench_app.theme import Palette

Figures = dict[tuple[int, int], str]
GAP, KEY, WIDEST_CELL = 8, 28, 110


class Grid:
    def __init__(self, block: HeatMap, palette: Palette) -> None:
        self.block, self.theme = block, palette.theme
        self.rows, self.columns = list(map(str, block.rows)), list(map(str, block.columns))
        self.values = np.asarray(block.values, float).reshape(len(self.rows), len(self.columns))
        self.shading = Shading(block, self.values, palette.theme)

    @cached_property
    def _wordings(self) -> list[Figures]:
        """Each cell's text in full and, for large amounts, in brief. None if there are too many."""
        cells = [(int(r), int(c)) for r, c in np.argwhere(~np.isnan(self.values))]
        if len(self.columns) > 40 or not 0 < len(cells) <= 2400:
            return []
        wordings = [{cell: reading(self.values[cell], self.block.format) for cell in cells}]
        if np.nanmax(np.abs(self.values)) >= 10_000 and not self.block.format.endswith("%"):
            wordings.append({cell: brief(self.values[cell]) for cell in cells})
        return wordings

    def _figures(self, cell: float) -> tuple[Figures, Type] | None:
        """The fullest wording and largest type that fit a cell so wide."""
        for figures in self._wordings:
            longest = sorted(figures.values(), key=len)[-20:]
            for size in (11, 10, 9):
                if (type := Type(size, tabular=True)).widest(longest) <= cell - 5:
                    return figures, type
        return None

    def _columns(self, width: float) -> tuple[float, float, labels.Labels, float]:
        """Where the cells start, their width, the names above them and the top of the first row."""
        count = max(1, len(self.columns))
        corner = AXIS.width(self.block.y_label)
        left = min(0.3 * width, max(SMALL.widest(self.rows), corner * (corner < 80)) + 1) + GAP
        room = width - left
        for _ in range(3):
            cell = max(0.1, min(WIDEST_CELL, room / count))
            names = labels.along(self.columns, cell)
            room = min(room, width - left - labels.overhang(names, cell, count, above=True))
        titles = 2 if corner > left - GAP or names.angle else bool(self.block.x_label)
        return left, cell, names, AXIS.leading * titles + names.depth + 10

    def height_for(self, width: float) -> float:
        left, cell, _, top = self._columns(width)
        row = (
            min(24, max(cell, 4)) if not self._figures(cell) else 24 if len(self.rows) < 16 else 18
        )
        if cell >= 9:
            row = max(row, labels.rows_height(self.rows, left - GAP))
        return top + row * max(1, len(self.rows)) + KEY

    def draw(self, width: float, height: float) -> Canvas:
        canvas, muted, count = Canvas(width, height), self.theme.muted, max(1, len(self.rows))
        left, wide, above, top = self._columns(width)
        tall = min(48, max(1, height - top - KEY) / count)
        beside = labels.beside(self.rows, tall, left - GAP)
        xs = left + wide * (np.arange(len(self.columns)) + 0.5)
        ys = top + tall * (np.arange(len(self.rows)) + 0.5)
        area = QRectF(left, top, wide * len(xs), tall * len(ys))
        title = AXIS.shortened(above.note(self.block.x_label), width - left)
        canvas.text([title], area.center().x(), 0, AXIS, muted, (0.5, 0))
        self._draw_side_title(canvas, beside.note(self.block.y_label), area)
        above.draw_along(canvas, list(xs), top - 5, muted, above=True)
        beside.draw_beside(canvas, left - GAP, list(ys), muted)
        self._draw_cells(canvas, xs, ys, wide, tall)
        self.shading.draw_key(canvas, area.left(), area.bottom() + 17)
        canvas.read, canvas.stops = partial(self._read, area), (list(xs), list(ys))
        return canvas

    def _draw_cells(self, canvas: Canvas, xs: Floats, ys: Floats, wide: float, tall: float) -> None:
        levels, inks, filled = self.shading.levels, self.shading.inks, ~np.isnan(self.values)
        # Large cells stand apart; small ones overlap a little, so that no seam shows.
        inset = 0.75 if min(wide, tall) >= 10 else -0.4
        dx, dy = wide / 2 - inset, tall / 2 - inset
        for level in np.unique(levels[filled]):
            r, c = np.nonzero(filled & (levels == level))
            fill = self.shading.colours[level]
            canvas.boxes(xs[c] - dx, ys[r] - dy, xs[c] + dx, ys[r] + dy, fill)
        if (fit := self._figures(wide)) and tall >= fit[1].leading:
            for (row, column), text in fit[0].items():
                ink = inks[levels[row, column]]
                canvas.text([text], xs[column], ys[row], fit[1], ink, (0.5, 0.5))
        for row, column in self.block.struck:
            x, y, stroke = xs[column], ys[row], pen(inks[levels[row, column]])
            canvas.line(x - dx * 0.8, y + dy * 0.6, x + dx * 0.8, y - dy * 0.6, stroke)

    def _draw_side_title(self, canvas: Canvas, title: str, area: QRectF) -> None:
        """In the corner if it fits there, or else on a line of its own above the column names."""
        if AXIS.width(title) <= area.left() - GAP:
            canvas.text([title], area.left() - GAP, area.top() - 5, AXIS, self.theme.muted, (1, 1))
        else:
            canvas.text(
                [AXIS.shortened(title, canvas.width)], 0, AXIS.leading + 2, AXIS, self.theme.muted
            )

    def _read(self, area: QRectF, point: QPointF) -> Reading | None:
        if not self.values.size:
            return None
        block, wide, tall = (
            self.block,
            area.width() / len(self.columns),
            area.height() / len(self.rows),
        )
        row, column = int((point.y() - area.top()) // tall), int((point.x() - area.left()) // wide)
        if not (0 <= row < len(self.rows) and 0 <= column < len(self.columns)):
            return None
        value = reading(self.values[row, column], block.format) or "No value"
        return Reading(
            QRectF(area.left() + column * wide, area.top() + row * tall, wide, tall),
            value + " (left out)" * ((row, column) in map(tuple, block.struck)),
            [("", block.y_label, self.rows[row]), ("", block.x_label, self.columns[column])],
            block.actions.get((row, column), ()),
        )
