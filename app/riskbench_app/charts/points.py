"""Draws points and whiskers."""

import numpy as np
import pyqtgraph as pg
from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPainterPath, QTransform

from riskbench.arrays import Floats
from riskbench_app.charts.canvas import Canvas, faded, pen
from riskbench_app.charts.frame import Frame
from riskbench_app.charts.traces import Trace, collide

CLOUD = 400  # More points than this are small and translucent.


def draw_point_sets(canvas: Canvas, frame: Frame, sets: list[Trace]) -> None:
    """Points that share a category stand side by side."""
    gap = min(9, 0.7 * frame.slot / len(sets)) if collide(sets) else 0
    for place, trace in enumerate(sets):
        offset = (place - (len(sets) - 1) / 2) * gap
        draw_whiskers(canvas, frame, trace, offset, trace.colour)
        along, across = frame.pixels(trace.x, trace.y)
        size = 7 if len(along) * 9 < frame.length and not 0 < gap < 5 else 5
        draw_points(canvas, *frame.turned(along + offset, across), trace, size)


def draw_whiskers(
    canvas: Canvas, frame: Frame, trace: Trace, offset: float, colour: str, beam: float = 0
) -> None:
    along, low, high = frame.along(trace.x) + offset, *map(frame.across, (trace.low, trace.high))
    known = np.isfinite(along + low + high) & (low != high)
    along, low, high = along[known], low[known], high[known]
    strokes = [(along, low, along, high)]
    if beam > 2:
        strokes += [(along - beam / 2, end, along + beam / 2, end) for end in (low, high)]
    ends = np.concatenate([np.column_stack(stroke) for stroke in strokes]).reshape(-1, 2)
    stroke = pen(
        faded(colour, 0.7 if len(along) < 60 else 0.35), 1.3 if not beam and len(along) < 40 else 1
    )
    canvas.curve(*frame.turned(ends[:, 0], ends[:, 1]), stroke, pairs=True)


def draw_points(canvas: Canvas, x: Floats, y: Floats, trace: Trace, size: float) -> None:
    known = np.isfinite(x + y)
    x, y = x[known], y[known]
    if len(x) > CLOUD:
        _cloud(canvas, x, y, trace.colour)
    elif len(x):
        size *= {"o": 1, "s": 0.9}.get(trace.marker, 1.2)  # So that all look as heavy.
        symbol = QTransform.fromScale(size, size).map(Symbols[trace.marker])
        path = QPainterPath()
        path.setFillRule(Qt.FillRule.WindingFill)
        for place in zip(x, y, strict=True):
            path.addPath(symbol.translated(*place))
        canvas.shape(path, faded(trace.colour, 1 if len(x) < 100 else 0.7))


def _cloud(canvas: Canvas, x: Floats, y: Floats, colour: str) -> None:
    """Dots that would land on one another are drawn once."""
    kept = np.unique((x / 1.5).round() + 1e6 * (y / 1.5).round(), return_index=True)[1]
    dots = pg.functions.arrayToQPolygonF(x[kept], y[kept])
    stroke = pen(faded(colour, 0.45), 4) if len(x) < 3000 else pen(faded(colour, 0.3), 3)

    def paint(painter: QPainter) -> None:
        painter.setPen(stroke)
        painter.drawPoints(dots)

    canvas.add(paint)
