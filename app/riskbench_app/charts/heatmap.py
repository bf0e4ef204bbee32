"""Lays out a `HeatMap`: columns named on top, figures in the cells where they fit."""

from functools import cached_property, partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor

from riskbench.blocks import HeatMap
from riskbench_app.charts import labels
from riskbench_app.charts.canvas import Canvas, Reading, mixed, pen
from riskbench_app.charts.scales import drawable, reading
from riskbench_app.charts.text import AXIS, FIGURES, SMALL, Type
from riskbench_app.theme import LIGHT, Palette

LEVELS = 41  # Of colour: odd, so that the centre has its own.
GAP, KEY, WIDEST_CELL = 8, 28, 110


class Grid:
    def __init__(self, block: HeatMap, palette: Palette) -> None:
        self.block, self.theme = block, palette.theme
        self.rows, self.columns = list(map(str, block.rows)), list(map(str, block.columns))
        self.values = np.asarray(block.values, float).reshape(len(self.rows), len(self.columns))
        given = self.values if block.shades is None else np.asarray(block.shades, float)
        shades = np.where(np.isnan(self.values), np.nan, given.reshape(self.values.shape))
        known = shades[~np.isnan(drawable(shades, False))]
        low, high = (known.min(), known.max()) if len(known) else (0, 0)
        if block.centre is not None:
            reach = max(high - block.centre, block.centre - low)
            low, high = block.centre - reach, block.centre + reach
        self.ends = low, high
        flat = np.where(np.isnan(shades), np.nan, 0.2 if block.centre is None else 0.5)
        share = np.clip((shades - low) / (high - low), 0, 1) if high > low else flat
        self.levels = np.nan_to_num((share * (LEVELS - 1)).round(), nan=-1).astype(int)
        ramp = self.theme.heat if block.centre is None else self.theme.diverging
        if len(self.columns) <= 24:  # Figures read better on a tint.
            ramp = tuple(mixed([colour, self.theme.surface], 0.3) for colour in ramp)
        # A cell with a value but no shade has level -1.
        self.colours = [*(mixed(ramp, n / (LEVELS - 1)) for n in range(LEVELS)), self.theme.window]

    @cached_property
    def figures(self) -> dict[tuple[int, int], str]:
        """Each cell's text, unless the cells are too many to read."""
        cells = np.argwhere(~np.isnan(self.values)) if len(self.columns) <= 40 else ()
        return {(int(r), int(c)): reading(self.values[r, c], self.block.format) for r, c in cells}

    def _type(self, cell: float) -> Type | None:
        longest = sorted(self.figures.values(), key=len)[-5:]
        sizes = (Type(size, tabular=True) for size in (11, 10, 9))
        return next((t for t in sizes if longest and t.widest(longest) <= cell - 4), None)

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
        return left, cell, names, AXIS.leading * 2 + names.depth + 10

    def height_for(self, width: float) -> float:
        left, cell, _, top = self._columns(width)
        row = min(24, max(cell, 4)) if not self._type(cell) else 24 if len(self.rows) < 16 else 18
        if cell >= 9:
            row = max(row, labels.rows_height(self.rows, left - GAP))
        return top + row * max(1, len(self.rows)) + KEY

    def draw(self, width: float, height: float) -> Canvas:
        canvas, muted = Canvas(width, height), self.theme.muted
        left, wide, above, top = self._columns(width)
        tall = max(1, min(48, (height - top - KEY) / max(1, len(self.rows))) * len(self.rows))
        tall /= max(1, len(self.rows))
        beside = labels.beside(self.rows, tall, left - GAP)
        xs = left + wide * (np.arange(len(self.columns)) + 0.5)
        ys = top + tall * (np.arange(len(self.rows)) + 0.5)
        area = QRectF(left, top, wide * len(xs), tall * len(ys))
        canvas.text(
            [AXIS.shortened(above.note(self.block.x_label), width - left)],
            area.center().x(),
            0,
            AXIS,
            muted,
            (0.5, 0),
        )
        self._draw_side_title(canvas, beside.note(self.block.y_label), area)
        above.draw_along(canvas, list(xs), top - 5, muted, above=True)
        beside.draw_beside(canvas, left - GAP, list(ys), muted)
        # Large cells stand apart; small ones overlap a little, so that no seam shows.
        inset = 0.75 if min(wide, tall) >= 10 else -0.2
        dx, dy = wide / 2 - inset, tall / 2 - inset
        filled = ~np.isnan(self.values)
        for level in np.unique(self.levels[filled]):
            r, c = np.nonzero(filled & (self.levels == level))
            canvas.boxes(xs[c] - dx, ys[r] - dy, xs[c] + dx, ys[r] + dy, self.colours[level])
        inks = [LIGHT.ink if _is_light(colour) else LIGHT.surface for colour in self.colours]
        if (type := self._type(wide)) and tall >= type.leading:
            for (row, column), text in self.figures.items():
                ink = inks[self.levels[row, column]]
                canvas.text([text], xs[column], ys[row], type, ink, (0.5, 0.5))
        for row, column in self.block.struck:
            x, y, stroke = xs[column], ys[row], pen(inks[self.levels[row, column]])
            canvas.line(x - dx * 0.8, y + dy * 0.6, x + dx * 0.8, y - dy * 0.6, stroke)
        self._draw_key(canvas, area)
        canvas.read, canvas.stops = partial(self._read, area), (list(xs), list(ys))
        return canvas

    def _draw_side_title(self, canvas: Canvas, title: str, area: QRectF) -> None:
        """In the corner if it fits there, or else on a line of its own above the column names."""
        if AXIS.width(title) <= area.left() - GAP:
            canvas.text([title], area.left() - GAP, area.top() - 5, AXIS, self.theme.muted, (1, 1))
        else:
            canvas.text(
                [AXIS.shortened(title, canvas.width)], 0, AXIS.leading + 2, AXIS, self.theme.muted
            )

    def _draw_key(self, canvas: Canvas, area: QRectF) -> None:
        if self.ends[0] == self.ends[1]:
            return
        low, high = (reading(end, self.block.format) for end in self.ends)
        if self.block.shades is not None:  # The shades have no unit of their own.
            low, high = "Lower", "Higher"
        start, y, step = area.left() + FIGURES.width(low) + 6, area.bottom() + 17, 2.5
        xs = start + step * np.arange(LEVELS)
        for x, colour in zip(xs[::2], self.colours[:LEVELS:2], strict=True):
            canvas.boxes([x], [y - 4], [x + 2 * step + 0.4], [y + 4], colour)
        canvas.text([low], area.left(), y, FIGURES, self.theme.muted, (0, 0.5))
        canvas.text([high], xs[-1] + 11, y, FIGURES, self.theme.muted, (0, 0.5))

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


def _is_light(colour: str) -> bool:
    shade = QColor(colour)
    return 0.299 * shade.redF() + 0.587 * shade.greenF() + 0.114 * shade.blueF() > 0.55
