"""The figure of a `Chart`."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF

from riskbench.blocks import Chart
from riskbench_app.charts import labels
from riskbench_app.charts.axes import draw_axes
from riskbench_app.charts.bars import bar_room, draw_amounts, draw_bar_sets, draw_bars
from riskbench_app.charts.canvas import Canvas, Reading
from riskbench_app.charts.frame import Frame
from riskbench_app.charts.hover import read_chart
from riskbench_app.charts.layout import NAMES_SHARE, Contents, Layout, lay_out
from riskbench_app.charts.lines import draw_bands, draw_guides, draw_lines
from riskbench_app.charts.points import draw_point_sets
from riskbench_app.charts.text import LABEL
from riskbench_app.charts.traces import Trace, styled
from riskbench_app.theme import Palette, mixed


class Plot:
    """`part` limits it to a run of its categories, on the value axis of the whole."""

    def __init__(self, chart: Chart, palette: Palette, part: range | None = None) -> None:
        if labels.too_long(list(map(str, chart.categories))):
            chart = replace(chart, horizontal=True)
        self.theme = palette.theme
        pale = mixed([self.theme.surface, self.theme.muted], 0.17)
        exposure = Trace.of(replace(chart.exposure, kind="bars"), pale) if chart.exposure else None
        part = part or range(len(chart.categories))
        self.contents = Contents(chart, styled(chart, palette), exposure, part)
        self.in_rows = chart.horizontal and bool(part)

    def height_for(self, width: float, depth: float = 0) -> float:
        """`depth` is the height of the plot itself, unless its rows decide that."""
        names = self.contents.names
        if self.in_rows:
            sets = sum(t.kind in ("bars", "points") and len(t.x) > 1 for t in self.contents.traces)
            airy = 26 if len(names) <= 12 else 20 if len(names) <= 30 else 15
            row = max(airy, min(7 * sets, 56), labels.rows_height(names, NAMES_SHARE * width))
            depth = len(names) * row
        return lay_out(
            self.contents, width, depth or round(min(340, max(170, 0.42 * width)))
        ).height

    def draw(self, width: float, height: float, focus: str = "") -> Canvas:
        """With a `focus`, the series of that name stand out."""
        contents, canvas, depth = self.contents, Canvas(width, height), height
        for _ in range(3):  # The margins barely depend on the plot's depth, so this soon settles.
            layout = lay_out(contents, width, depth)
            if 0 <= height - layout.height < 1:
                break
            depth = max(20, int(depth + height - layout.height))
        frame = layout.frame
        layout.legend.draw(canvas, self.theme)
        if contents.exposure and layout.exposure:
            canvas.clip, room = frame.area, bar_room(frame, [contents.exposure])
            draw_bars(
                canvas,
                replace(frame, y=layout.exposure),
                contents.exposure,
                0,
                min(90, 0.84 * room),
            )
            canvas.clip = None
        draw_axes(canvas, contents, layout, self.theme)
        self._draw_series(canvas, frame, focus)
        canvas.read = partial(self._read, layout, width, height)
        places = np.unique(frame.along(np.concatenate([[], *(t.x for t in contents.traces)])))
        middle = frame.turned(frame.area.center().x(), frame.area.center().y())[1]
        canvas.stops = frame.turned(list(places[np.isfinite(places)]), [middle])
        return canvas

    def _read(self, layout: Layout, width: float, height: float, point: QPointF) -> Reading | None:
        if entry := layout.legend.at(point):
            name, area = entry
            return Reading(area, name, redraw=partial(self.draw, width, height, name))
        contents = self.contents
        return read_chart(contents.chart, layout.frame, contents.traces, contents.exposure, point)

    def _draw_series(self, canvas: Canvas, frame: Frame, focus: str) -> None:
        def of(*kinds: str) -> list[Trace]:
            return [
                replace(trace, colour=mixed([trace.colour, theme.surface], 0.8))
                if focus and focus != trace.series.name
                else trace
                for trace in self.contents.traces
                if trace.kind in kinds
            ]

        centre, theme = frame.area.center(), self.theme
        if not any(np.isfinite(trace.y).any() for trace in self.contents.traces):
            canvas.text(
                ["No values to draw"], centre.x(), centre.y(), LABEL, theme.muted, (0.5, 0.5)
            )
        canvas.clip = frame.area
        draw_bands(canvas, frame, of("line", "steps"))
        draw_bar_sets(canvas, frame, of("bars"), theme)
        draw_amounts(canvas, frame, of("bars"), self.contents.chart.y_format, theme)
        # Markers on the edge stay whole.
        canvas.clip = frame.area.adjusted(*frame.turned(0, -4), *frame.turned(0, 4))
        if not frame.slot:  # A scatter lies under the lines through it.
            draw_point_sets(canvas, frame, [trace for trace in of("points") if len(trace.x) > 50])
        draw_guides(canvas, frame, of("guide"))
        draw_lines(canvas, frame, of("line", "steps"), focus)
        draw_point_sets(canvas, frame, [t for t in of("points") if frame.slot or len(t.x) <= 50])
