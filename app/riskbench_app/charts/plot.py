"""Lays out a `Chart`: legend and axis titles on top, then the plot between its labels."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from PySide6.QtCore import QRectF

from riskbench.arrays import Floats
from riskbench.blocks import Chart
from riskbench_app.charts import labels
from riskbench_app.charts.canvas import Canvas, mixed, pen
from riskbench_app.charts.frame import Frame
from riskbench_app.charts.hover import read_chart
from riskbench_app.charts.legend import Legend
from riskbench_app.charts.marks import bar_room, draw_bars, draw_marks
from riskbench_app.charts.scales import Scale, scale_for
from riskbench_app.charts.text import AXIS, FIGURES, LABEL
from riskbench_app.charts.traces import Trace, traces, x_extent, y_extent
from riskbench_app.theme import Palette

GAP = 8
EXPOSURE_SHARE = 0.4  # Of the plot, taken by the tallest exposure bar.


@dataclass(frozen=True)
class Layout:
    frame: Frame
    legend: Legend
    names: labels.Labels | None
    exposure: Scale | None
    side_title: list[str]
    foot_title: list[str]
    exposure_title: list[str]


class Plot:
    """`part` limits it to a run of its categories, on the value axis of the whole."""

    def __init__(self, chart: Chart, palette: Palette, part: range | None = None) -> None:
        if labels.too_long(list(map(str, chart.categories))):
            chart = replace(chart, horizontal=True)
        self.chart, self.theme = chart, palette.theme
        self.part = part or range(len(chart.categories))
        self.names = [str(chart.categories[place]) for place in self.part]
        self.traces = traces(chart, palette)
        pale = mixed([self.theme.surface, self.theme.muted], 0.17)
        self.exposure = chart.exposure and Trace.of(replace(chart.exposure, kind="bars"), pale)
        self._xs = x_extent(chart, [*self.traces, *filter(None, [self.exposure])])
        self._ys = y_extent(chart, self.traces)

    def height_for(self, width: float, depth: float = 0) -> float:
        wanted = depth or min(340, max(170, 0.42 * width))
        if self.chart.horizontal and self.names:
            bars = len({t.series.name for t in self.traces if t.kind == "bars" and len(t.x) > 1})
            row = max(
                26 if len(self.names) <= 12 else 20 if len(self.names) <= 30 else 15, 8 * bars
            )
            wanted = len(self.names) * max(row, labels.rows_height(self.names, 0.4 * width))
        trial = wanted + 1000
        return trial - self._layout(width, trial, wanted).frame.area.height() + wanted

    def _layout(self, width: float, height: float, depth: float | None = None) -> Layout:
        """`depth` is the plot's height, where that is known beforehand."""
        chart, legend, count = self.chart, Legend(self.traces, width), len(self.names)
        side, foot = (chart.x_label, chart.y_label)[:: -1 if not chart.horizontal else 1]
        room = width * (0.58 if self.exposure else 1)
        titled = (
            AXIS.wrapped(self.exposure.series.name, 0.4 * width - 16, 3) if self.exposure else []
        )
        heading = max(len(AXIS.wrapped(side, room, 3)), len(titled)) * AXIS.leading
        top = legend.height + heading + (10 if not chart.horizontal else 4)
        top += 18 * bool(self.exposure and chart.horizontal)
        foot_height = len(AXIS.wrapped(foot, width, 3)) * AXIS.leading + GAP
        below: float = FIGURES.leading
        names, exposure, left, right = None, None, 0.0, 4.0
        for _ in range(3):  # Margins and labels depend on each other, and soon settle.
            tall = max(20, height - top - foot_height - below - GAP)
            upright = self._scale(not chart.horizontal, depth or tall, upright=True)
            left = max(left, FIGURES.widest(list(upright.labels)) + GAP)
            if self.exposure:
                exposure = self._exposure(width / 2 if chart.horizontal else depth or tall)
                right = 4 if chart.horizontal else FIGURES.widest(list(exposure.labels)) + GAP
            if count and chart.horizontal:
                names = labels.beside(self.names, (depth or tall) / count, 0.4 * width)
                left = names.depth + GAP
            wide = max(20, width - left - right)
            if count and not chart.horizontal:
                names = labels.along(self.names, wide / count)
                below, left = names.depth, max(left, labels.overhang(names, wide / count, count))
        level = self._scale(chart.horizontal, wide, upright=False)
        if level.labels:  # The last label is centred on its tick, so it may need a margin.
            spare = (1 - level.share(level.ticks)[-1]) * wide
            wide -= max(0, FIGURES.width(level.labels[-1]) / 2 - spare - right)
        area = QRectF(left, round(top), wide, round(tall))
        x, y = (upright, level) if chart.horizontal else (level, upright)
        if names:
            side, foot = (names.note(side), foot) if chart.horizontal else (side, names.note(foot))
        return Layout(
            Frame(area, x, y, chart.horizontal),
            legend,
            names,
            exposure,
            AXIS.wrapped(side, room, max(1, heading // AXIS.leading)),
            AXIS.wrapped(foot, width, max(1, foot_height // AXIS.leading)),
            titled,
        )

    def _scale(self, values: bool, length: float, upright: bool) -> Scale:
        """The y scale if `values`, or else the x scale, with as many ticks as have room."""
        chart = self.chart
        if values:
            fitted = partial(scale_for, self._ys, chart.y_format, log=chart.log_y, snap=True)
        elif self.names:
            return Scale(self.part.start - 0.5, self.part.stop - 0.5)
        else:
            fitted = partial(scale_for, self._xs, chart.x_format, log=chart.log_x)
        for count in range(max(2, min(8, int(length / (36 if upright else 66)))), 0, -1):
            scale = fitted(count)
            if not (values or chart.log_x):
                margin = (scale.high - scale.low) * 0.015
                scale = replace(scale, low=scale.low - margin, high=scale.high + margin)
            needed = FIGURES.leading if upright else FIGURES.widest(list(scale.labels)) + 12
            if (np.diff(scale.share(scale.ticks)) * length >= needed).all():
                return scale
        return replace(scale, ticks=scale.ticks[:1], labels=scale.labels[:1])

    def _exposure(self, length: float) -> Scale:
        assert self.exposure
        amounts = np.r_[0, np.maximum(self.exposure.y, 0)]
        scale = scale_for(amounts, "", 2 if length > 140 else 1, snap=True)
        return replace(scale, high=scale.high / EXPOSURE_SHARE)

    def draw(self, width: float, height: float) -> Canvas:
        canvas, layout = Canvas(width, height), self._layout(width, height)
        frame = layout.frame
        slot = frame.length / len(self.names) if self.names else 0
        layout.legend.draw(canvas, self.theme)
        self._draw_titles(canvas, layout)
        self._draw_exposure_axis(canvas, layout)
        inside = frame.area
        canvas.clip = inside
        if self.exposure and layout.exposure:
            behind = replace(frame, y=layout.exposure)
            draw_bars(
                canvas, behind, self.exposure, 0, 0.84 * (slot or bar_room(frame, [self.exposure]))
            )
        canvas.clip = None
        self._draw_axes(canvas, layout)
        # Markers on the edge stay whole; bars on a log axis stop at it.
        spill = 0 if frame.y.log else 4
        canvas.clip = inside.adjusted(*frame.turned(0, -spill), *frame.turned(0, spill))
        draw_marks(canvas, frame, self.traces, self.theme, slot)
        canvas.clip = None
        if not np.isfinite(self._ys).any() or not any(len(trace.x) for trace in self.traces):
            centre = frame.area.center()
            canvas.text(
                ["No values to draw"], *centre.toTuple(), LABEL, self.theme.muted, (0.5, 0.5)
            )
        canvas.read = partial(read_chart, self.chart, frame, self.traces, self.exposure)
        places = np.unique(frame.along(np.concatenate([np.empty(0), *(t.x for t in self.traces)])))
        middle = [frame.turned(*frame.area.center().toTuple())[1]]
        canvas.stops = frame.turned(list(places[np.isfinite(places)]), middle)
        return canvas

    def _draw_titles(self, canvas: Canvas, layout: Layout) -> None:
        muted, area, top = self.theme.muted, layout.frame.area, layout.legend.height
        canvas.text(layout.side_title, 0, top, AXIS, muted)
        canvas.text(layout.foot_title, area.center().x(), canvas.height - 1, AXIS, muted, (0.5, 1))
        if self.exposure and layout.exposure_title:
            canvas.text(layout.exposure_title, canvas.width, top, AXIS, muted, (1, 0))
            x = canvas.width - AXIS.widest(layout.exposure_title) - 16
            canvas.boxes([x], [top + 2], [x + 10], [top + 12], self.exposure.colour)

    def _draw_exposure_axis(self, canvas: Canvas, layout: Layout) -> None:
        if scale := layout.exposure:
            frame, area = replace(layout.frame, y=scale), layout.frame.area
            for place, label in zip(frame.across(np.array(scale.ticks)), scale.labels, strict=True):
                if frame.horizontal:
                    canvas.text([label], place, area.top() - 4, FIGURES, self.theme.muted, (0.5, 1))
                else:
                    canvas.text(
                        [label], area.right() + GAP, place, FIGURES, self.theme.muted, (0, 0.5)
                    )

    def _draw_axes(self, canvas: Canvas, layout: Layout) -> None:
        frame, area, theme = layout.frame, layout.frame.area, self.theme
        grid, rule = pen(theme.line), pen(mixed([theme.line, theme.muted], 0.5))
        xs, ys = frame.along(np.array(frame.x.ticks)), frame.across(np.array(frame.y.ticks))
        level, upright = frame.turned((frame.x, xs), (frame.y, ys))
        for tick, label, y in zip(
            upright[0].ticks, upright[0].labels, _crisp(upright[1]), strict=True
        ):
            canvas.line(area.left(), y, area.right(), y, grid if tick else rule)
            canvas.text([label], area.left() - GAP, y, FIGURES, theme.muted, (1, 0.5))
        foot = area.bottom() + 0.5
        for tick, label, x in zip(level[0].ticks, level[0].labels, _crisp(level[1]), strict=True):
            if frame.horizontal:
                canvas.line(x, area.top(), x, foot, grid if tick else rule)
            else:
                canvas.line(x, foot, x, foot + 3, rule)
            canvas.text([label], x, foot + 6, FIGURES, theme.muted, (0.5, 0))
        if not frame.horizontal:
            canvas.line(area.left(), foot, area.right(), foot, rule)
        places = list(frame.along(np.array(self.part, float)))
        if layout.names and frame.horizontal:
            layout.names.draw_beside(canvas, area.left() - GAP, places, theme.ink)
        elif layout.names:
            layout.names.draw_along(canvas, places, foot + 6, theme.muted)


def _crisp(places: Floats) -> Floats:
    """A hairline is sharpest down the middle of a pixel."""
    return np.floor(places + 1e-6) + 0.5
