"""The key to a chart's series, in rows above the plot so that it hides nothing."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF

from riskbench_app.charts.canvas import Canvas, pen
from riskbench_app.charts.points import draw_points
from riskbench_app.charts.text import LABEL
from riskbench_app.charts.traces import Trace
from riskbench_app.theme import Theme

SWATCH, GAP, ROW = 18, 16, 19
MOST = 40  # More names than this cannot be told apart by colour; the rest are read on hover.


class Legend:
    def __init__(self, traces: list[Trace], width: float, y_label: str) -> None:
        named: dict[str, list[Trace]] = {}
        for trace in traces:
            if trace.series.name:
                named.setdefault(trace.series.name, []).append(trace)
        names = [] if list(named) == [y_label] else list(named)  # The axis says it already.
        if len(names) > MOST:
            names[MOST:] = [f"and {len(names) - MOST:,} more"]
        self._entries = []
        x = y = bottom = 0.0
        for name in names:
            marks = named.get(name, [])
            key = SWATCH if any(t.kind not in ("bars", "points") for t in marks) else 10
            lines = LABEL.wrapped(name, width - key - 6, most=2)
            needed = key + 6 + LABEL.widest(lines)
            if x and x + needed > width:
                x, y = 0, bottom
            self._entries.append((marks, lines, x, y, key))
            x, bottom = x + needed + GAP, max(bottom, y + ROW + LABEL.leading * (len(lines) - 1))
        self.height = bottom + 9 if bottom else 0

    def at(self, point: QPointF) -> tuple[str, QRectF] | None:
        """The name under the pointer, and where it stands."""
        for marks, lines, x, y, key in self._entries:
            area = QRectF(x, y, key + 6 + LABEL.widest(lines), len(lines) * LABEL.leading)
            if marks and area.adjusted(-GAP / 2, -1, GAP / 2, 2).contains(point):
                return marks[0].series.name, area
        return None

    def draw(self, canvas: Canvas, theme: Theme) -> None:
        for marks, lines, x, y, key in self._entries:
            middle = y + LABEL.leading / 2
            for trace in {trace.kind: trace for trace in reversed(marks)}.values():
                if trace.kind == "bars":
                    canvas.boxes([x], [middle - 5], [x + key], [middle + 5], trace.colour)
                elif trace.kind == "points":
                    draw_points(canvas, np.array([x + key / 2]), np.array([middle]), trace, 7)
                else:
                    stroke = pen(trace.colour, 1.2 if trace.kind == "guide" else 1.8, trace.dash)
                    canvas.line(x + 1, middle, x + key, middle, stroke)
            canvas.text(lines, x + key + 6, y, LABEL, theme.ink)
