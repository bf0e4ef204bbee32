"""A drawing of one size: its marks and labels, in pixels, and what lies under the pointer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF, QTransform

from riskbench.arrays import Floats, Ints
from riskbench.blocks import Action
from riskbench_app.charts.text import Type, font

CAP_HEIGHT = 0.73  # Of Inter, as a share of its size.
DENSE = 500  # Qt is slow to stroke more points than this as one path.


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
    """Marks are painted in the order in which they were added, and labels over them."""

    width: float
    height: float
    read: Callable[[QPointF], Reading | None] = lambda point: None
    stops: Sequence[Sequence[float]] = ((), ())  # The x and y that the arrow keys visit.
    clip: QRectF | None = None  # Confines the marks that are added while it is set.
    marks: list[tuple[Callable[[QPainter], object], QRectF | None]] = field(default_factory=list)
    labels: list[Label] = field(default_factory=list)

    def add(self, paint: Callable[[QPainter], object]) -> None:
        self.marks.append((paint, self.clip))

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

    def strokes(self, ends: Floats, stroke: QPen) -> None:
        """A straight stroke for each row of x0, y0, x1, y1."""
        lines = [QLineF(*row) for row in ends[np.isfinite(ends).all(axis=1)].tolist()]

        def paint(painter: QPainter) -> None:
            painter.setPen(stroke)
            painter.drawLines(lines)

        self.add(paint)

    def curve(self, x: Floats, y: Floats, stroke: QPen) -> None:
        """A line that breaks at NaN."""
        if len(x) > DENSE and stroke.style() == Qt.PenStyle.SolidLine:
            self.strokes(np.column_stack([x[:-1], y[:-1], x[1:], y[1:]]), stroke)
        else:
            self.shape(path_through(*((x[run], y[run]) for run in unbroken(x + y))), None, stroke)

    def boxes(self, x0: ArrayLike, y0: ArrayLike, x1: ArrayLike, y1: ArrayLike, fill: str) -> None:
        sides = np.column_stack([x0, y0, np.subtract(x1, x0), np.subtract(y1, y0)])
        boxes = [QRectF(*row) for row in sides.tolist()]

        def paint(painter: QPainter) -> None:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(fill))
            painter.drawRects(boxes)

        self.add(paint)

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


def unbroken(values: Floats) -> list[Ints]:
    """The positions of each run of two or more known values."""
    known = np.flatnonzero(np.isfinite(values))
    return [run for run in np.split(known, np.flatnonzero(np.diff(known) > 1) + 1) if len(run) > 1]


def path_through(*lines: tuple[Floats, Floats]) -> QPainterPath:
    path = QPainterPath()
    for x, y in lines:
        path.addPolygon(QPolygonF(list(map(QPointF, x.tolist(), y.tolist()))))
    return path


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
