"""Draws points and whiskers."""

from functools import cache

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter, QPainterPath

from riskbench.arrays import Floats
from riskbench_app.charts.canvas import Canvas, faded, path_through, pen
from riskbench_app.charts.frame import Frame
from riskbench_app.charts.traces import Trace, collide

CLOUD = 400  # More points than this are small and translucent.
# The radii of a marker's corners, in sizes that look equally heavy, and the angle of its first.
OUTLINES = {
    "square": ([0.64] * 4, 45),
    "peak": ([0.72] * 3, 90),
    "diamond": ([0.6, 0.5] * 2, 90),
    "wedge": ([0.72] * 3, 270),
    "pentagon": ([0.6] * 5, 90),
    "star": ([0.68, 0.28] * 5, 90),
}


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
    ends = [np.column_stack([*frame.turned(a, b), *frame.turned(c, d)]) for a, b, c, d in strokes]
    stroke = pen(
        faded(colour, 0.7 if len(along) < 60 else 0.35), 1.3 if not beam and len(along) < 40 else 1
    )
    canvas.strokes(np.concatenate(ends), stroke)


def draw_points(canvas: Canvas, x: Floats, y: Floats, trace: Trace, size: float) -> None:
    known = np.isfinite(x + y)
    x, y = x[known], y[known]
    if len(x) > CLOUD:
        _cloud(canvas, x, y, trace.colour)
    elif len(x):
        symbol, path = _symbol(trace.marker, size), QPainterPath()
        path.setFillRule(Qt.FillRule.WindingFill)
        for place in zip(x.tolist(), y.tolist(), strict=True):
            path.addPath(symbol.translated(*place))
        canvas.shape(path, faded(trace.colour, 1 if len(x) < 100 else 0.7))


@cache
def _symbol(marker: str, size: float) -> QPainterPath:
    if marker == "circle":
        disc = QPainterPath()
        disc.addEllipse(QPointF(), size / 2, size / 2)
        return disc
    radii, first = OUTLINES[marker]
    angles = np.radians(first + np.linspace(0, 360, len(radii), endpoint=False))
    return path_through((size * np.cos(angles) * radii, -size * np.sin(angles) * radii))


def _cloud(canvas: Canvas, x: Floats, y: Floats, colour: str) -> None:
    """Dots that would land on one another are drawn once."""
    kept = np.unique((x / 1.5).round() + 1e6 * (y / 1.5).round(), return_index=True)[1]
    stroke = pen(faded(colour, 0.45), 4) if len(x) < 3000 else pen(faded(colour, 0.3), 3)

    def paint(painter: QPainter) -> None:
        painter.setPen(stroke)
        painter.drawPointsNp(x[kept], y[kept])  # type: ignore[arg-type]

    canvas.add(paint)
