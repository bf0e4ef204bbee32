"""Draws series: lines, steps, bands, points, bars and whiskers."""

from dataclasses import replace

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QPainterPath, QTransform
from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols

from riskbench.arrays import Floats
from riskbench_app.charts.canvas import Canvas, faded, mixed, pen
from riskbench_app.charts.frame import Frame
from riskbench_app.charts.scales import drawable
from riskbench_app.charts.traces import Trace, spacing
from riskbench_app.theme import Theme

CLOUD = 400  # More points than this are small and translucent.
WIDEST_BAR = 64


def draw_marks(canvas: Canvas, frame: Frame, all: list[Trace], theme: Theme, slot: float) -> None:
    """`slot` is the pixels that one category takes, or 0 on a numeric axis."""
    bars = [trace for trace in all if trace.kind == "bars"]
    lines = [trace for trace in all if trace.kind in ("line", "steps")]
    points = [trace for trace in all if trace.kind == "points"]
    for trace in lines:
        _band(canvas, frame, trace, 0.16 if len(lines) < 4 else 0.09)
    for trace, (offset, width) in zip(bars, _places(frame, bars, slot), strict=True):
        colour = mixed([trace.colour, theme.surface], 0.3 * trace.series.actual)
        draw_bars(canvas, frame, replace(trace, colour=colour), offset, width)
        _whiskers(canvas, frame, trace, offset, theme.ink, width / 3)
    for trace in all:
        if trace.kind == "guide":
            _guide(canvas, frame, trace)
    for trace in sorted(lines, key=lambda trace: trace.series.actual):
        _line(canvas, frame, trace, 1.8 if len(lines) < 7 else 1.4, slot)
    # Whiskers that share a category stand side by side.
    apart = [trace for trace in points if slot and np.isfinite(trace.low).any()]
    gap = min(9, 0.6 * slot / len(apart)) if _collide(apart) else 0
    offsets = {id(trace): (n - (len(apart) - 1) / 2) * gap for n, trace in enumerate(apart)}
    for trace in points:
        offset = offsets.get(id(trace), 0)
        _whiskers(canvas, frame, trace, offset, trace.colour, 0)
        along, across = _pixels(frame, trace)
        size = 7 if len(along) * 9 < frame.length else 4.5
        draw_points(canvas, *frame.turned(along + offset, across), trace, size)


def _pixels(frame: Frame, trace: Trace) -> tuple[Floats, Floats]:
    x, y = drawable(trace.x, frame.x.log), drawable(trace.y, frame.y.log)
    return frame.along(x), frame.across(y)


def _collide(all: list[Trace]) -> bool:
    places = [x for trace in all for x in np.unique(trace.x[~np.isnan(trace.y)])]
    return len(set(places)) < len(places)


def _places(frame: Frame, bars: list[Trace], slot: float) -> list[tuple[float, float]]:
    """Each set of bars' offset and width. Sets stand side by side where they would overlap."""
    if not bars:
        return []
    room = slot or bar_room(frame, bars)
    if not _collide([trace for trace in bars if trace.series.base is None]):
        return [(0, min(WIDEST_BAR, room * (0.7 if slot else 0.9)))] * len(bars)
    width = min(WIDEST_BAR, room * 0.8 / len(bars))
    return [((n - (len(bars) - 1) / 2) * width, width * 0.9) for n in range(len(bars))]


def bar_room(frame: Frame, bars: list[Trace]) -> float:
    along = np.concatenate([frame.along(trace.x) for trace in bars]).round(3)
    return spacing(along) if len(np.unique(along)) > 1 else WIDEST_BAR


def draw_bars(canvas: Canvas, frame: Frame, trace: Trace, offset: float, width: float) -> None:
    along, end = _pixels(frame, trace)
    start = frame.across(trace.base)
    end = np.where(
        (np.abs(end - start) < 0.75) & (trace.y > trace.base),
        start - frame.turned(-0.75, 0.75)[1],
        end,
    )
    known, half = np.isfinite(along + start + end), max(width, 0.75) / 2
    if known.any():
        along, start, end = along[known] + offset, start[known], end[known]
        near, far = np.minimum(start, end), np.maximum(start, end)
        corners = (*frame.turned(along - half, near), *frame.turned(along + half, far))
        canvas.boxes(*corners, trace.colour)


def _whiskers(
    canvas: Canvas, frame: Frame, trace: Trace, offset: float, colour: str, beam: float
) -> None:
    along, low, high = frame.along(trace.x) + offset, *map(frame.across, (trace.low, trace.high))
    known = np.isfinite(along + low + high)
    if not known.any():
        return
    along, low, high, half = along[known], low[known], high[known], min(beam, 7) / 2
    strokes = [(along, low, along, high)]
    if half > 1:
        strokes += [(along - half, end, along + half, end) for end in (low, high)]
    ends = np.concatenate([np.column_stack(stroke) for stroke in strokes]).reshape(-1, 2)
    stroke = pen(faded(colour, 0.7), 1.4 if not beam and len(along) < 40 else 1)
    _curve(canvas, *frame.turned(*ends.T), stroke, connect="pairs", segments=True)


def _stepped(trace: Trace, along: Floats, *across: Floats) -> tuple[Floats, ...]:
    if trace.kind != "steps":
        return along, *across
    return along.repeat(2)[1:], *(values.repeat(2)[:-1] for values in across)


def _band(canvas: Canvas, frame: Frame, trace: Trace, opacity: float) -> None:
    bounds = map(frame.across, (trace.low, trace.high))
    along, low, high = _stepped(trace, frame.along(trace.x), *bounds)
    known = np.flatnonzero(np.isfinite(along + low + high))
    for run in np.split(known, np.flatnonzero(np.diff(known) > 1) + 1) if len(known) else ():
        there, back = (run[_outline(along[run], edge[run])] for edge in (low, high))
        outline = np.r_[along[there], along[back][::-1]], np.r_[low[there], high[back][::-1]]
        canvas.shape(pg.arrayToQPath(*frame.turned(*outline)), faded(trace.colour, opacity))


def _outline(along: Floats, across: Floats) -> Floats:
    """The positions that shape a long line: each pixel column's ends, extremes and gaps."""
    if len(along) < 2000:
        return np.arange(len(along))
    gap = np.isnan(along + across)
    column = np.where(gap, -1e6, np.floor(along))
    starts = np.r_[True, np.diff(column) != 0]
    first = np.flatnonzero(starts)
    last = np.r_[first[1:], len(along)] - 1
    order = np.lexsort((across, starts.cumsum()))
    return np.unique(np.r_[first, last, order[first], order[last]])


def _line(canvas: Canvas, frame: Frame, trace: Trace, width: float, slot: float) -> None:
    along, across = _stepped(trace, *_pixels(frame, trace))
    kept = _outline(along, across)
    dense = len(kept) > 500 and not trace.dash  # Qt is slow to stroke these as one path.
    stroke = pen(trace.colour, width, trace.dash)
    _curve(canvas, *frame.turned(along[kept], across[kept]), stroke, segments=dense)
    # A value with no neighbour would otherwise not show.
    known = np.r_[False, np.isfinite(along + across), False]
    marked = known[1:-1] & ~known[:-2] & ~known[2:]
    if trace.kind == "line" and slot >= 14 and (trace.series.actual or width > 1.5):
        marked = known[1:-1]
    draw_points(canvas, *frame.turned(along[marked], across[marked]), trace, 5)


def _guide(canvas: Canvas, frame: Frame, trace: Trace) -> None:
    along, across = frame.along(trace.x), frame.across(trace.y)
    if len(along) and (across == across[0]).all():  # A level runs from edge to edge.
        along, across = frame.along(np.array([frame.x.low, frame.x.high])), across[[0, 0]]
    elif len(along) and (along == along[0]).all():
        along, across = along[[0, 0]], frame.across(np.array([frame.y.low, frame.y.high]))
    _curve(canvas, *frame.turned(along, across), pen(trace.colour, 1, [2 * n for n in trace.dash]))


def _curve(
    canvas: Canvas,
    x: Floats,
    y: Floats,
    stroke: object,
    connect: str = "finite",
    segments: bool = False,
) -> None:
    if np.isfinite(x + y).sum() > 1:
        curve = pg.PlotCurveItem(x, y, pen=stroke, connect=connect, antialias=True)
        curve.setSegmentedLineMode("on" if segments else "off")
        canvas.item(curve)


def draw_points(canvas: Canvas, x: Floats, y: Floats, trace: Trace, size: float) -> None:
    known = np.isfinite(x + y)
    x, y = x[known], y[known]
    if len(x) > CLOUD:
        _cloud(canvas, x, y, trace.colour)
    elif len(x):
        size *= {"o": 1, "s": 0.9}.get(trace.marker, 1.2)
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
