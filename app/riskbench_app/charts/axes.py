"""Draws a chart's grid, tick labels and axis titles."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from riskbench.arrays import Floats
from riskbench_app.charts.canvas import Canvas, pen
from riskbench_app.charts.layout import GAP, Contents, Layout
from riskbench_app.charts.scales import Scale
from riskbench_app.charts.text import AXIS, FIGURES
from riskbench_app.theme import Theme, mixed


def draw_axes(canvas: Canvas, contents: Contents, layout: Layout, theme: Theme) -> None:
    frame, area, muted = layout.frame, layout.frame.area, theme.muted
    grid, rule = pen(theme.line), pen(mixed([theme.line, muted], 0.5))
    level, upright = frame.turned(
        _ticks(frame.x, frame.along(np.array(frame.x.ticks))),
        _ticks(frame.y, frame.across(np.array(frame.y.ticks))),
    )
    foot = area.bottom() + 0.5
    for tick, label, y in upright:
        canvas.line(area.left(), y, area.right(), y, grid if tick else rule)
        canvas.text([label], area.left() - GAP, y, FIGURES, muted, (1, 0.5))
    for tick, label, x in level:
        if frame.horizontal:
            canvas.line(x, area.top(), x, foot, grid if tick else rule)
        else:
            canvas.line(x, foot, x, foot + 3, rule)
        canvas.text([label], x, foot + 7, FIGURES, muted, (0.5, 0))
    if not frame.horizontal:
        canvas.line(area.left(), foot, area.right(), foot, rule)
    places = list(frame.along(np.array(contents.part, float)))
    if layout.names and frame.horizontal:
        layout.names.draw_beside(canvas, area.left() - GAP, places, theme.ink)
    elif layout.names:
        layout.names.draw_along(canvas, places, foot + 7, muted)
    canvas.text(layout.side_title, 0, layout.legend.height, AXIS, muted)
    canvas.text(layout.foot_title, area.center().x(), layout.height, AXIS, muted, (0.5, 1))
    if contents.exposure and layout.exposure:
        _exposure_axis(canvas, layout, layout.exposure, contents.exposure.colour, muted)


def _exposure_axis(canvas: Canvas, layout: Layout, scale: Scale, bars: str, ink: str) -> None:
    frame, area, top = replace(layout.frame, y=scale), layout.frame.area, layout.legend.height
    for _, label, place in _ticks(scale, frame.across(np.array(scale.ticks))):
        if frame.horizontal:
            canvas.text([label], place, area.top() - 3, FIGURES, ink, (0.5, 1))
        else:
            canvas.text([label], area.right() + GAP, place, FIGURES, ink, (0, 0.5))
    if title := layout.exposure_title:
        left = canvas.width - AXIS.widest(title) - 16
        canvas.boxes([left], [top + 2], [left + 10], [top + 12], bars)
        canvas.text(title, canvas.width, top, AXIS, ink, (1, 0))


def _ticks(scale: Scale, places: Floats) -> Iterator[tuple[float, str, float]]:
    """A hairline is sharpest down the middle of a pixel."""
    return zip(scale.ticks, scale.labels, np.floor(places + 1e-6) + 0.5, strict=True)
