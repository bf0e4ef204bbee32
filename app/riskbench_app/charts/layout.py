"""Where a chart's parts go: legend and axis titles on top, then the plot between its labels."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from PySide6.QtCore import QRectF

from riskbench.arrays import Floats
from riskbench.blocks import Chart
from riskbench_app.charts import labels
from riskbench_app.charts.frame import Frame
from riskbench_app.charts.legend import Legend
from riskbench_app.charts.scales import Scale, scale_for
from riskbench_app.charts.text import AXIS, FIGURES
from riskbench_app.charts.traces import Trace, x_extent, y_extent

GAP = 8
EXPOSURE_SHARE = 0.4  # Of the plot, taken by the exposure axis.
NAMES_SHARE = 0.4  # Of the width, that names down the side may take.


@dataclass(frozen=True)
class Contents:
    """What is to be laid out. `part` is the run of the chart's categories that shows."""

    chart: Chart
    traces: list[Trace]
    exposure: Trace | None
    part: range

    @cached_property
    def names(self) -> list[str]:
        return [str(self.chart.categories[place]) for place in self.part]

    @cached_property
    def xs(self) -> Floats:
        return x_extent(self.chart, [*self.traces, *filter(None, [self.exposure])])

    @cached_property
    def ys(self) -> Floats:
        return y_extent(self.chart, self.traces)

    def x_scale(self, length: float, upright: bool) -> Scale:
        if self.names:
            return Scale(self.part.start - 0.5, self.part.stop - 0.5, named=True)
        chart = self.chart
        return _fitted(
            partial(scale_for, self.xs, chart.x_format, log=chart.log_x), length, upright
        )

    def y_scale(self, length: float, upright: bool) -> Scale:
        make = partial(scale_for, self.ys, self.chart.y_format, log=self.chart.log_y, snap=True)
        return _fitted(make, length, upright)

    def exposure_scale(self, length: float, upright: bool) -> Scale | None:
        if not self.exposure:
            return None
        make = partial(scale_for, np.r_[0, np.maximum(self.exposure.y, 0)], "", snap=True)
        scale = _fitted(make, length * EXPOSURE_SHARE, upright, most=2)
        return replace(scale, high=scale.high / EXPOSURE_SHARE)


@dataclass(frozen=True)
class Layout:
    frame: Frame
    legend: Legend
    names: labels.Labels | None
    exposure: Scale | None
    side_title: list[str]
    foot_title: list[str]
    exposure_title: list[str]
    height: float


def lay_out(contents: Contents, width: float, depth: float) -> Layout:
    """The layout round a plot that is `depth` high."""
    chart, legend = contents.chart, Legend(contents.traces, width, contents.chart.y_label)
    arrange = _on_its_side if chart.horizontal else _upright
    frame, names, exposure = arrange(contents, width, depth)
    x_title = names.note(chart.x_label) if names else chart.x_label
    foot, side = frame.turned(x_title, chart.y_label)
    behind = contents.exposure.series.name if contents.exposure else ""
    exposure_title = AXIS.wrapped(behind, 0.4 * width - 16, 3)
    side_title = AXIS.wrapped(side, width - (AXIS.widest(exposure_title) + 32) * bool(behind), 3)
    foot_title = AXIS.wrapped(foot, width, 3)
    top = legend.height + max(len(side_title), len(exposure_title)) * AXIS.leading + 10
    top += 14 * bool(exposure and chart.horizontal)
    below = names.depth if names and not chart.horizontal else FIGURES.leading
    height = top + depth + below + 2 * GAP + len(foot_title) * AXIS.leading
    frame = replace(frame, area=frame.area.translated(0, top))
    return Layout(frame, legend, names, exposure, side_title, foot_title, exposure_title, height)


Arranged = tuple[Frame, labels.Labels | None, Scale | None]


def _upright(contents: Contents, width: float, depth: float) -> Arranged:
    y, exposure = contents.y_scale(depth, True), contents.exposure_scale(depth, True)
    left, right = _side_margin(y), width - (_side_margin(exposure) if exposure else 4)
    names = None
    if count := len(contents.names):
        for _ in range(4):  # Slanted names may need a margin, which narrows their slots.
            slot = max(20, right - left) / count
            names = labels.along(contents.names, slot)
            if (needed := labels.overhang(names, slot, count)) <= left:
                break
            left = needed
    x, left, wide = _along_the_foot(contents.x_scale, left, right, width)
    return Frame(QRectF(left, 0, wide, depth), x, y, False), names, exposure


def _on_its_side(contents: Contents, width: float, depth: float) -> Arranged:
    x, names = contents.x_scale(depth, True), None
    if contents.names:
        names = labels.beside(contents.names, depth / len(contents.names), NAMES_SHARE * width)
    left = names.depth + GAP if names else _side_margin(x)
    y, left, wide = _along_the_foot(contents.y_scale, left, width - 4, width)
    return (
        Frame(QRectF(left, 0, wide, depth), x, y, True),
        names,
        contents.exposure_scale(wide, False),
    )


def _side_margin(scale: Scale) -> float:
    return FIGURES.widest(scale.labels) + GAP


def _along_the_foot(
    make: Callable[[float, bool], Scale], left: float, right: float, width: float
) -> tuple[Scale, float, float]:
    """The scale, its start and its length. Its end labels are centred, so may need margins."""
    wide = max(20, right - left)
    scale = make(wide, False)
    if scale.labels:
        first, last = left + scale.share(scale.ticks)[[0, -1]] * wide
        before = max(0, FIGURES.width(scale.labels[0]) / 2 - first)
        after = max(0, FIGURES.width(scale.labels[-1]) / 2 - (width - last))
        left, wide = left + before, max(20, wide - before - after)
        scale = make(wide, False)
    return scale, left, wide


def _fitted(make: Callable[[int], Scale], length: float, upright: bool, most: int = 7) -> Scale:
    """The scale with the most ticks that still have air between them."""
    for count in range(most, 0, -1):
        scale = make(count)
        needed = 27 if upright else max(36, FIGURES.widest(scale.labels) + 14)
        if (np.diff(scale.share(scale.ticks)) * length >= needed).all():
            return scale
    return replace(scale, ticks=scale.ticks[-1:], labels=scale.labels[-1:])
