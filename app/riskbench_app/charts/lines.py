"""Draws lines, steps, their bands, and guides."""

import numpy as np

from riskbench.arrays import Floats, Ints
from riskbench_app.charts.canvas import Canvas, faded, path_through, pen, unbroken
from riskbench_app.charts.frame import Frame
from riskbench_app.charts.points import draw_points
from riskbench_app.charts.traces import Trace


def draw_bands(canvas: Canvas, frame: Frame, lines: list[Trace]) -> None:
    for trace in lines:
        bounds = map(frame.across, (trace.low, trace.high))
        along, low, high = _stepped(trace, frame.along(trace.x), *bounds)
        for run in unbroken(along + low + high):
            out, back = (run[_outline(along[run], edge[run])] for edge in (low, high))
            ring = np.r_[along[out], along[back][::-1]], np.r_[low[out], high[back][::-1]]
            fill = faded(trace.colour, 0.16 if len(lines) < 4 else 0.09)
            canvas.shape(path_through(frame.turned(*ring)), fill)


def draw_lines(canvas: Canvas, frame: Frame, lines: list[Trace], focus: str) -> None:
    """On top lies the line in focus, then actual experience, then the first model."""
    ranked = sorted(lines, key=lambda t: (not focus or t.series.name != focus, not t.series.actual))
    for trace in reversed(ranked):
        along, across = _stepped(trace, *frame.pixels(trace.x, trace.y))
        kept = _outline(along, across)
        stroke = pen(trace.colour, 1.8 if len(lines) < 5 else 1.4, trace.dash)
        canvas.curve(*frame.turned(along[kept], across[kept]), stroke)
        known = np.r_[False, np.isfinite(along + across), False]
        marked = known[1:-1]
        if not (
            trace.kind == "line" and frame.slot >= 14 and (trace.series.actual or len(lines) < 5)
        ):
            marked = marked & ~known[:-2] & ~known[2:]  # A value with no neighbour must still show.
        draw_points(canvas, *frame.turned(along[marked], across[marked]), trace, 5)


def draw_guides(canvas: Canvas, frame: Frame, guides: list[Trace]) -> None:
    for trace in guides:
        along, across = frame.along(trace.x), frame.across(trace.y)
        if len(along) and (across == across[0]).all():  # A level runs from edge to edge.
            along, across = frame.along(np.array([frame.x.low, frame.x.high])), across[[0, 0]]
        elif len(along) and (along == along[0]).all():
            along, across = along[[0, 0]], frame.across(np.array([frame.y.low, frame.y.high]))
        canvas.curve(
            *frame.turned(along, across), pen(trace.colour, 1, [2 * n for n in trace.dash])
        )


def _stepped(trace: Trace, along: Floats, *across: Floats) -> tuple[Floats, ...]:
    if trace.kind != "steps":
        return along, *across
    return along.repeat(2)[1:], *(values.repeat(2)[:-1] for values in across)


def _outline(along: Floats, across: Floats) -> Ints:
    """The positions that shape a long line: each pixel column's ends, extremes and gaps."""
    if len(along) < 2000:
        return np.arange(len(along))
    column = np.where(np.isnan(along + across), -1e6, np.floor(along))
    starts = np.r_[True, np.diff(column) != 0]
    first = np.flatnonzero(starts)
    last = np.r_[first[1:], len(along)] - 1
    order = np.lexsort((across, starts.cumsum()))
    return np.unique(np.concatenate([first, last, order[first], order[last]]))
