"""A drawing of one size: a scene of pyqtgraph items, in pixels, and what lies under the pointer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen
from PySide6.QtWidgets import QGraphicsItem, QGraphicsScene, QGraphicsSimpleTextItem

from riskbench.blocks import Action
from riskbench_app.charts.text import Type, font

NO_PEN = QPen(Qt.PenStyle.NoPen)


@dataclass(frozen=True)
class Reading:
    """The values at one place: a heading, then rows of colour, name and value."""

    area: QRectF
    heading: str
    rows: Sequence[tuple[str, str, str]] = ()
    actions: Sequence[Action] = ()


@dataclass
class Canvas:
    width: float
    height: float
    read: Callable[[QPointF], Reading | None] = lambda point: None
    stops: Sequence[Sequence[float]] = ((), ())  # The x and y that the arrow keys visit.
    scene: QGraphicsScene = field(default_factory=QGraphicsScene)
    insets: list[tuple["Canvas", float, float]] = field(default_factory=list)
    _items: list[QGraphicsItem] = field(default_factory=list)  # Python owns them, not the scene.
    _clip: QGraphicsItem | None = None

    def __post_init__(self) -> None:
        self.scene.setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)

    def clip(self, area: QRectF | None) -> None:
        """Confine what is added next to `area`."""
        self._clip = None
        if area is not None:
            self._clip = self.scene.addRect(area, NO_PEN)
            self._items.append(self._clip)
            self._clip.setFlag(QGraphicsItem.GraphicsItemFlag.ItemClipsChildrenToShape)

    def add(self, item: Any) -> None:
        self._items.append(item)
        if self._clip:
            item.setParentItem(self._clip)
        else:
            self.scene.addItem(item)

    def shape(self, path: QPainterPath, fill: QColor | str | None, edge: QPen = NO_PEN) -> None:
        item = pg.QtWidgets.QGraphicsPathItem(path)
        item.setPen(edge)
        item.setBrush(pg.mkBrush(fill))
        self.add(item)

    def line(self, x0: float, y0: float, x1: float, y1: float, stroke: QPen) -> None:
        item = pg.QtWidgets.QGraphicsLineItem(x0, y0, x1, y1)
        item.setPen(stroke)
        self.add(item)

    def boxes(self, x0: Any, y0: Any, x1: Any, y1: Any, fill: QColor | str) -> None:
        self.add(pg.BarGraphItem(x0=x0, y0=y0, x1=x1, y1=y1, pen=NO_PEN, brush=pg.mkBrush(fill)))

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
        for number, line in enumerate(lines):
            item = QGraphicsSimpleTextItem(line)
            item.setFont(font(type))
            item.setBrush(QColor(colour))
            left = -anchor[0] * type.width(line)
            top = (number - anchor[1] * len(lines)) * type.leading
            if angle:
                item.setTransformOriginPoint(-left, -top)
                item.setRotation(-angle)
            else:  # Text is nudged to stay whole at the edges.
                left = max(-x, min(left, self.width - x - type.width(line)))
            item.setPos(x + left, y + top)
            self.add(item)

    def paint(self, painter: QPainter, x: float = 0, y: float = 0) -> None:
        area = QRectF(0, 0, self.width, self.height)
        painter.setRenderHints(QPainter.RenderHint.Antialiasing)
        self.scene.render(painter, area.translated(x, y), area)
        for inset, left, top in self.insets:
            inset.paint(painter, x + left, y + top)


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
