"""Makers of labels, buttons and layouts. All text is shown letter for letter."""

import html
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cmp_to_key

from PySide6.QtCore import QPoint, QSize, Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from riskbench_app.window.style import GREY, icon

Item = QWidget | QLayout | None  # None takes up the slack.
Margins = int | tuple[int, int, int, int]
FLAGS = re.compile(r" \(--[a-z][^)]*\)")  # Advice for the command line.
PAGE: Margins = (24, 20, 24, 24)


def label(text: str = "", role: str = "", *, wrap: bool = True) -> QLabel:
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setProperty("role", role)
    if wrap:
        made.setMinimumWidth(1)  # One long word must not widen the page.
    return made


def button(text: str, clicked: Callable[[], object], role: str = "") -> QPushButton:
    made = QPushButton(literal(text))
    made.setProperty("role", role)
    made.setCursor(Qt.CursorShape.PointingHandCursor)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.clicked.connect(lambda: leave_field(made))
    made.clicked.connect(lambda: clicked())
    return made


def leave_field(widget: QWidget) -> None:
    """Commits a field that is still being typed in."""
    if (focused := widget.window().focusWidget()) and focused is not widget:
        focused.clearFocus()


def icon_button(name: str, purpose: str, clicked: Callable[[], object]) -> QPushButton:
    made = button("", clicked, "icon")
    made.setIcon(icon(name))
    made.setToolTip(tip(purpose))
    made.setAccessibleName(purpose)
    return made


def popup(
    parent: QWidget, place: QPoint, entries: Iterable[tuple[str, Callable[[], object]]]
) -> None:
    """Open a menu at a place on the screen."""
    menu = QMenu(parent)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    for text, chosen in entries:
        menu.addAction(literal(text), chosen)
    menu.popup(place)


def picture(name: str, size: int, colour: str = GREY) -> QLabel:
    made = QLabel()
    made.setPixmap(icon(name, colour).pixmap(QSize(size, size)))
    return made


def literal(text: str) -> str:
    """Text for a button or menu, where one & would mark a shortcut."""
    return text.replace("&", "&&")


def tip(text: str) -> str:
    """Text for a tooltip, which Qt reads as HTML."""
    return f"<qt>{html.escape(text)}</qt>" if text else ""


def column(*items: Item, spacing: int = 8, margins: Margins = 0) -> QBoxLayout:
    return _filled(QVBoxLayout(), items, spacing, margins)


def row(*items: Item, spacing: int = 8, margins: Margins = 0) -> QBoxLayout:
    return _filled(QHBoxLayout(), items, spacing, margins)


def _filled(box: QBoxLayout, items: Iterable[Item], spacing: int, margins: Margins) -> QBoxLayout:
    box.setSpacing(spacing)
    box.setContentsMargins(*((margins,) * 4 if isinstance(margins, int) else margins))
    for item in items:
        if item is None:
            box.addStretch(1)
        elif isinstance(item, QLayout):
            box.addLayout(item)
        else:
            box.addWidget(item)
    return box


def wide(box: QBoxLayout, index: int) -> QBoxLayout:
    """Give the item at `index` all the spare room."""
    box.setStretch(index, 1)
    return box


def frame(layout: QLayout, role: str = "") -> QFrame:
    made = QFrame()
    made.setProperty("role", role)
    made.setLayout(layout)
    return made


def scrolled(layout: QLayout) -> QScrollArea:
    area, inner = QScrollArea(widgetResizable=True), QWidget()
    inner.setObjectName("scrolled")
    inner.setLayout(layout)
    area.setWidget(inner)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return area


def reading_order(widget: QWidget) -> Iterator[QWidget]:
    """The controls in view that Tab can reach, as they are laid out."""
    if not (widget.isVisible() and widget.isEnabled()):
        return
    if widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not widget.focusProxy():
        yield widget
    children = [c for c in widget.children() if isinstance(c, QWidget) and not c.isWindow()]
    for child in sorted(filter(QWidget.isVisible, children), key=cmp_to_key(_apart)):
        yield from reading_order(child)


def _apart(a: QWidget, b: QWidget) -> int:
    beside = a.y() < b.y() + b.height() and b.y() < a.y() + a.height()
    return a.x() - b.x() if beside else a.y() - b.y()


def discard(widget: QWidget) -> None:
    """Remove a widget, which may be the one whose signal is being handled."""
    widget.hide()
    widget.deleteLater()


def notice(
    text: str, role: str, title: str = "", buttons: Mapping[str, Callable[[], object]] | None = None
) -> QFrame:
    """A message in a box: "plain", "verdict", "warning" or "danger"."""
    text, verdict = FLAGS.sub("", text), role == "verdict"
    if verdict and not title:
        title, *rest = re.split(r"(?<=\.) (?=[A-Z\d])", text, maxsplit=1)
        text = "".join(rest)
    words = label(text, "finding" if verdict else "")
    words.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    box = column(
        *[words] * bool(text), spacing=5, margins=(20, 16, 20, 18) if verdict else (16, 12, 16, 12)
    )
    if title:
        box.insertWidget(0, label(title, "verdict" if verdict else "strong"))
    if buttons:
        made = [button(words, clicked) for words, clicked in buttons.items()]
        for each in made:
            each.setMinimumWidth(1)
        stacked = sum(map(len, buttons)) > 60
        lines = [row(each, None) for each in made] if stacked else [row(*made, None)]
        box.addLayout(column(*lines, spacing=6, margins=(0, 5, 0, 0)))
    return frame(box, role)


def empty_state(name: str, title: str, text: str, *extra: QWidget) -> QFrame:
    parts = [picture(name, 44), label(title, "title"), label(text, "muted")]
    for part in parts:
        part.setAlignment(Qt.AlignmentFlag.AlignCenter)
    made = frame(column(None, *parts, row(None, *extra, None, margins=8), None, margins=32))
    made.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
    made.setMinimumHeight(380)
    return made
