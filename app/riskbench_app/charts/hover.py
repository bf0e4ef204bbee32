"""Finds the values of a chart that lie under the pointer."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from riskbench.blocks import Chart
from riskbench_app.charts.canvas import Reading
from riskbench_app.charts.frame import Frame
from riskbench_app.charts.scales import reading
from riskbench_app.charts.traces import Trace

MOST_ROWS = 24


def read_chart(
    chart: Chart, frame: Frame, traces: list[Trace], exposure: Trace | None, point: QPointF
) -> Reading | None:
    """Every series at the nearest x or, on a scatter, the nearest point."""
    area, (along, across) = frame.area, frame.turned(point.x(), point.y())
    shown = [trace for trace in traces if trace.kind != "guide" and np.isfinite(trace.x).any()]
    start, end = frame.turned((area.left(), area.right()), (area.top(), area.bottom()))[0]
    if not shown or not start <= along <= end or not (chart.categories or area.contains(point)):
        return None
    if not chart.categories and any(trace.kind == "points" for trace in shown):
        return _nearest(chart, frame, shown, along, across)
    if chart.categories:
        slot = frame.slot
        x = float(min(np.floor(frame.x.low + 0.5 + (along - start) / slot), frame.x.high - 0.5))
    else:
        xs = np.concatenate([trace.x for trace in shown])
        x, slot = xs[np.nanargmin(np.abs(frame.along(xs) - along))], 2
    found = [(t, n) for t in shown if (n := _at(t, x, not chart.categories)) is not None]
    found.sort(
        key=lambda pair: abs(frame.across(pair[0].y[pair[1]]) - across) * (len(found) > MOST_ROWS)
    )
    rows = [_row(chart, trace, n) for trace, n in found[:MOST_ROWS]]
    if exposure and (n := _at(exposure, x, False)) is not None:
        rows.append((exposure.colour, exposure.series.name, reading(exposure.y[n], "")))
    near = float(frame.along(np.array(x))) - slot / 2
    if frame.horizontal:
        band = QRectF(area.left(), near, area.width(), slot)
    else:
        band = QRectF(near, area.top(), slot, area.height())
    return Reading(band, _heading(chart, x), rows)


def _at(trace: Trace, x: float, loosely: bool) -> int | None:
    """The position of the trace's value at x. Loosely, a line gives that of its nearest x."""
    gaps = np.nan_to_num(np.abs(trace.x - x), nan=np.inf)
    if not len(gaps):
        return None
    place = int(gaps.argmin())
    if trace.kind == "steps" and np.nanmin(trace.x) <= x <= np.nanmax(trace.x):
        place = int(np.flatnonzero(trace.x <= x)[-1])
    elif trace.kind == "line" and loosely:
        if gaps[place] > (np.nanmax(trace.x) - np.nanmin(trace.x)) / 100:
            return None
    elif gaps[place] > (0 if loosely else 0.499):
        return None
    return None if np.isnan(trace.y[place]) else place


def _nearest(
    chart: Chart, frame: Frame, traces: list[Trace], along: float, across: float
) -> Reading | None:
    gaps = [np.hypot(frame.along(t.x) - along, frame.across(t.y) - across) for t in traces]
    gaps = [np.nan_to_num(gap, nan=np.inf) for gap in gaps]
    closest = int(np.argmin([gap.min() for gap in gaps]))
    trace, n = traces[closest], int(gaps[closest].argmin())
    if np.isinf(gaps[closest][n]):
        return None
    x, y = frame.turned(frame.along(trace.x)[n], frame.across(trace.y)[n])
    return Reading(
        QRectF(x - 7, y - 7, 14, 14), _heading(chart, trace.x[n]), [_row(chart, trace, n)]
    )


def _heading(chart: Chart, x: float) -> str:
    if chart.categories:
        return str(chart.categories[int(x)])
    year = not chart.x_format and 1900 <= x <= 2200 and x == int(x)
    return f"{chart.x_label}: {reading(x, '.0f' if year else chart.x_format)}".removeprefix(": ")


def _row(chart: Chart, trace: Trace, n: int) -> tuple[str, str, str]:
    y, low, high, base = (
        reading(values[n], chart.y_format)
        for values in (trace.y, trace.low, trace.high, trace.base)
    )
    if trace.base[n]:
        y = f"{reading(trace.y[n] - trace.base[n], chart.y_format)} (from {base} to {y})"
    elif low and high:
        y = f"{y} ({low} to {high})"
    return trace.colour, trace.series.name or trace.series.model or chart.y_label, y
