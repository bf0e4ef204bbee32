"""A chart on screen: values on hover, copy and save, and a heat map's actions."""

import math
from collections.abc import Callable
from functools import cache, partial
from html import escape
from pathlib import Path

import numpy as np
from PySide6.QtCore import QBuffer, QEvent, QPoint, QPointF, QSize, Qt, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QGuiApplication,
    QImage,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
)
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from riskbench.blocks import HeatMap
from riskbench.errors import UserError
from riskbench.saving.files import replacing
from riskbench_app.charts.canvas import Canvas, Reading, faded, pen
from riskbench_app.charts.figures import Drawable, as_image, as_pdf, figure, titled
from riskbench_app.theme import Palette
from riskbench_app.window.dialogs import ask_save, tell
from riskbench_app.window.widgets import popup

WIDTH = 720
ARROWS = {
    Qt.Key.Key_Left: (0, -1),
    Qt.Key.Key_Right: (0, 1),
    Qt.Key.Key_Up: (1, -1),
    Qt.Key.Key_Down: (1, 1),
}


class ChartView(QWidget):
    acted = Signal(object)

    def __init__(self, block: Drawable, palette: Palette) -> None:
        super().__init__()
        self.block, self._theme = block, palette.theme
        self._figure = figure(block, palette)
        self._height_for = cache(self._figure.height_for)
        self._canvas: Canvas | None = None
        self._image = QImage()
        self.reading: Reading | None = None
        policy = QSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName(block.title)
        self.setAccessibleDescription(block.caption)

    def heightForWidth(self, width: int) -> int:
        return math.ceil(self._height_for(max(width, self.minimumSizeHint().width())))

    def sizeHint(self) -> QSize:
        return QSize(WIDTH, self.heightForWidth(WIDTH))

    def minimumSizeHint(self) -> QSize:
        return QSize(280, 60)

    @property
    def canvas(self) -> Canvas:
        """The drawing at the present size."""
        size = self.width(), self.height()
        if not self._canvas or (self._canvas.width, self._canvas.height) != size:
            self._canvas, self._image, self.reading = self._figure.draw(*size), QImage(), None
        return self._canvas

    def copy(self) -> None:
        QGuiApplication.clipboard().setImage(as_image(self._page(), self._theme.surface, 2))

    def save(self, path: Path) -> None:
        """Write the chart under its title, as PNG or PDF by the suffix."""
        if path.suffix.lower() == ".pdf":
            content = as_pdf([self._page()])
        elif path.suffix.lower() == ".png":
            buffer = QBuffer()
            as_image(self._page(), self._theme.surface, 2).save(buffer, "PNG")  # type: ignore[call-overload]
            content = bytes(buffer.data().data())
        else:
            raise UserError(f"A chart must end in .png or .pdf, not {path.name}.")
        with replacing(path) as draft:
            draft.write_bytes(content)

    def _page(self) -> Canvas:
        width = max(self.width(), WIDTH)
        return titled(
            self._figure.draw(width, self.heightForWidth(width)), self.block.title, self._theme
        )

    def ask_to_save(self) -> None:
        if path := ask_save(self, "Save the chart", self.block.title or "Chart", ".png", ".pdf"):
            try:
                self.save(path)
            except UserError as error:
                tell(self, "The chart was not saved", str(error))

    def paintEvent(self, event: QPaintEvent) -> None:
        canvas, ratio = self.canvas, self.devicePixelRatioF()
        if self._image.isNull() or self._image.devicePixelRatio() != ratio:
            self._image = as_image(canvas, self._theme.surface, ratio)
        with QPainter(self) as painter:
            painter.drawImage(0, 0, self._image)
            if self.reading and self.reading.redraw:
                painter.drawImage(0, 0, as_image(self.reading.redraw(), self._theme.surface, ratio))
            elif self.reading and isinstance(self.block, HeatMap):
                painter.setPen(pen(self._theme.ink, 1.5))
                painter.drawRect(self.reading.area)
            elif self.reading:
                thin = min(self.reading.area.width(), self.reading.area.height()) < 15
                painter.fillRect(
                    self.reading.area, faded(self._theme.accent, 0.25 if thin else 0.08)
                )

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._read(event.position())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._read(event.position())
            self._offer()

    def leaveEvent(self, event: QEvent) -> None:
        self._read(None)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if event.reason() == QContextMenuEvent.Reason.Mouse:
            self._read(QPointF(event.pos()))
        own = [("Copy chart", self.copy), ("Save chart…", self.ask_to_save)]
        popup(self, event.globalPos(), [*self._actions(), *own])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        axis, step = ARROWS.get(Qt.Key(event.key()), (0, 0))
        stops = self.canvas.stops
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._offer()
        elif step and len(stops[axis]) > 1 and len(stops[1 - axis]):
            place = [stops[0][0], stops[1][0]]
            if self.reading:
                place = [self.reading.area.center().x(), self.reading.area.center().y()]
                now = int(np.abs(np.subtract(stops[axis], place[axis])).argmin())
                place[axis] = stops[axis][min(max(now + step, 0), len(stops[axis]) - 1)]
            self._read(QPointF(*place))
        else:
            super().keyPressEvent(event)

    def _actions(self) -> list[tuple[str, Callable[[], object]]]:
        """Those of the cell being read."""
        actions = self.reading.actions if self.reading else ()
        return [(action.label, partial(self.acted.emit, action)) for action in actions]

    def _offer(self) -> None:
        if self.reading and (actions := self._actions()):
            popup(self, self.mapToGlobal(self.reading.area.bottomLeft().toPoint()), actions)

    def _read(self, point: QPointF | None) -> None:
        found = None if point is None else self.canvas.read(point)
        if found == self.reading:
            return
        self.reading = found
        self.setCursor(
            Qt.CursorShape.PointingHandCursor
            if found and found.actions
            else Qt.CursorShape.ArrowCursor
        )
        if found and point is not None and not found.redraw:
            QToolTip.showText(self.mapToGlobal(point.toPoint() + QPoint(8, 4)), _tip(found), self)
        else:
            QToolTip.hideText()
        self.update()


def _tip(found: Reading) -> str:
    """Tooltips are HTML, so every name is escaped."""
    rows = "".join(
        f"<tr><td>{f'<font color={colour}>●</font> ' if colour else ''}{escape(name)}</td>"
        f"<td align=right>&nbsp;&nbsp;{escape(value)}</td></tr>"
        for colour, name, value in found.rows
    )
    return f"<div style='white-space:pre'><b>{escape(found.heading)}</b><table>{rows}</table></div>"
