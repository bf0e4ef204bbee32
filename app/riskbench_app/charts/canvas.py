"""A drawing of one size: its marks and labels, in pixels, and what lies under the pointer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QTransform

from riskbench.arrays import Floats
from riskbench.blocks import Action
from riskbench_app.charts.text import Type, font

NO_PEN = QPen(Qt.PenStyle.NoPen)
CAP_HEIGHT = 0.73  # Of Inter, as a share of its size.


@dataclass(frozen=True)
class Reading:
    """The values at one place: a heading, then rows of colour, name and value."""

    area: QRectF
    heading: str
    rows: Sequence[tuple[str, str, str]] = ()
    actions: Sequence[Action] = ()
    # A drawing to show instead, for as long as the pointer stays.
    redraw: "Callable[[], Canvas] | None" = field(default=None, compare=False)


@dataclass(frozen=True)
class Label:
    """One line of text, in a `box` that is then moved to its `place`."""

    text: str
    type: Type
    colour: str
    box: QRectF
    place: QTransform


@dataclass
class Canvas:
    """Items are painted in turn and belong to no scene, so Python alone decides when they go."""

    width: float
    height: float
    read: Callable[[QPointF], Reading | None] = lambda point: None
    stops: Sequence[Sequence[float]] = ((), ())  # The x and y that the arrow keys visit.
    clip: QRectF | None = None  # Confines the marks that are added while it is set.
    marks: list[tuple[Callable[[QPainter], object], QRectF | None]] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)

    def add(self, paint: Callable[[QPainter], object]) -> None:
        self.marks.append((paint, self.clip))

    def item(self, item: Any) -> None:
        """Add one of pyqtgraph's items."""
        item.setExportMode(True, {"antialias": True})
        self.add(lambda painter: item.paint(painter, None, None))

    def shape(
        self, path: QPainterPath, fill: QColor | str | None, edge: QPen | None = None
    ) -> None:
        if fill is not None:
            self.add(lambda painter: painter.fillPath(path, QColor(fill)))
        if edge is not None:
            self.add(lambda painter: painter.strokePath(path, edge))

    def line(self, x0: float, y0: float, x1: float, y1: float, stroke: QPen) -> None:
        path = QPainterPath(QPointF(x0, y0))
        path.lineTo(x1, y1)
        self.shape(path, None, stroke)

    def curve(
        self, x: Floats, y: Floats, stroke: QPen, pairs: bool = False, piecewise: bool = False
    ) -> None:
        """A line that breaks at NaN or, with `pairs`, a stroke between each two points."""
        if np.isfinite(x + y).sum() > 1:
            curve = pg.PlotCurveItem(x, y, pen=stroke, connect="pairs" if pairs else "finite")
            curve.setSegmentedLineMode("on" if pairs or piecewise else "off")
            self.item(curve)

    def boxes(self, x0: Any, y0: Any, x1: Any, y1: Any, fill: QColor | str) -> None:
        self.item(pg.BarGraphItem(x0=x0, y0=y0, x1=x1, y1=y1, pen=NO_PEN, brush=QColor(fill)))

    def text(
        self,
        lines: Sequence[str],
        x: float,
        y: float,
        type: Type,
        colour: str,
        anchor: tuple[float, float] = (0, 0),
        angle: float = 0,
    ) -> None:
        """`anchor` is the share of the text's width and height that lies before (x, y)."""
        place = QTransform.fromTranslate(x, y).rotate(-angle)
        for number, line in enumerate(lines):
            width, top = type.width(line), (number - anchor[1] * len(lines)) * type.leading
            left = -anchor[0] * width
            if not angle:  # Text is nudged to stay whole at the edges.
                left = max(-x, min(left, self.width - x - width))
            box = QRectF(left, top, width, type.leading)
            self.labels.append(Label(line, type, colour, box, place))

    def paint(self, painter: QPainter, x: float = 0, y: float = 0) -> None:
        painter.setRenderHints(QPainter.RenderHint.Antialiasing)
        origin = QTransform.fromTranslate(x, y)
        painter.setTransform(origin)
        for paint, clip in self.marks:
            painter.save()
            if clip is not None:
                painter.setClipRect(clip)
            paint(painter)
            painter.restore()
        for label in self.labels:
            painter.setTransform(label.place * origin)
            painter.setFont(font(label.type))
            painter.setPen(QColor(label.colour))
            baseline = label.box.center().y() + CAP_HEIGHT * label.type.size / 2
            painter.drawText(QPointF(label.box.left(), baseline), label.text)


class Figure(Protocol):
    """A block that can be drawn at any size."""

    def height_for(self, width: float) -> float: ...

    def draw(self, width: float, height: float) -> Canvas: ...


def pen(colour: QColor | str, width: float = 1, dash: Sequence[float] = ()) -> QPen:
    stroke = QPen(QColor(colour), width)
    stroke.setCapStyle(Qt.PenCapStyle.RoundCap)
    stroke.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
    if dash:
        stroke.setDashPattern(list(dash))
    return stroke


def faded(colour: str, opacity: float) -> QColor:
    shade = QColor(colour)
    shade.setAlphaF(opacity)
    return shade


def mixed(colours: Sequence[str], share: float) -> str:
    """The colour so far along a ramp through `colours`."""
    place = share * (len(colours) - 1)
    first = min(int(place), len(colours) - 2)
    start, end = (pg.mkColor(colour).getRgb() for colour in colours[first : first + 2])
    return QColor(
        *(round(a + (b - a) * (place - first)) for a, b in zip(start, end, strict=True))
    ).name()
