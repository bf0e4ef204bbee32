"""The few kinds of widget that Qt lacks."""

from collections.abc import Iterable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import (
    QComboBox,
    QFrame,
    QGridLayout,
    QLabel,
    QLayout,
    QSizePolicy,
    QWidget,
)

from riskbench_app.window.widgets import column, discard, leave_field


class Slot(QWidget):
    """Holds one widget at a time, and hides while it is empty."""

    def __init__(self) -> None:
        super().__init__()
        self.held: QWidget | None = None
        self._box = column()
        self.setLayout(self._box)
        self.hide()

    def hold(self, widget: QWidget | None) -> None:
        if self.held:
            self._box.removeWidget(self.held)
            discard(self.held)
        self.held = widget
        if widget:
            self._box.addWidget(widget)
            widget.show()
        self.setVisible(widget is not None)


class Grid(QWidget):
    """As many equal columns as fit, each at least `width` wide."""

    def __init__(self, cells: Iterable[QWidget], width: int, most: int, spacing: int = 12) -> None:
        super().__init__()
        self._cells, self._width, self._most, self._count = list(cells), width, most, 0
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(spacing)
        self.setMinimumWidth(1)
        self._arrange(1)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange(max(1, min(self._most, self.width() // self._width)))

    def _arrange(self, count: int) -> None:
        if count == self._count:
            return
        self._count = count
        for place, cell in enumerate(self._cells):
            self._grid.removeWidget(cell)
            self._grid.addWidget(cell, *divmod(place, count))
        for place in range(self._most):
            self._grid.setColumnStretch(place, int(place < count))


class Tile(QFrame):
    """A card that acts as a button."""

    clicked = Signal()

    def __init__(self, layout: QLayout, name: str) -> None:
        super().__init__()
        self.setProperty("role", "tile")
        self.setAccessibleName(name)
        self.setLayout(layout)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def choose(self, chosen: bool) -> None:
        if chosen != bool(self.property("chosen")):
            self.setProperty("chosen", chosen)
            self.style().polish(self)
            self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            leave_field(self)
            self.clicked.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self.clicked.emit()
        else:
            super().keyPressEvent(event)


class Elided(QLabel):
    """One line, shortened in the middle if it does not fit."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(
            self.text(), Qt.TextElideMode.ElideMiddle, self.width()
        )
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), text)


class Combo(QComboBox):
    """A drop-down list that scrolling the page cannot change."""

    def __init__(self) -> None:
        super().__init__(maxVisibleItems=16, minimumContentsLength=6)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(520, self.view().sizeHintForColumn(0) + 28))
        super().showPopup()
