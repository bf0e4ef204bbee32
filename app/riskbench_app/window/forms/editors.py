"""Editors of single values. Each gives plain data, or None to mean the default."""

import json
import math
import re
from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFocusEvent, QWheelEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QMenu,
    QPlainTextEdit,
    QPushButton,
    QSizePolicy,
    QSlider,
    QWidget,
    QWidgetAction,
)

from riskbench.errors import listed
from riskbench_app.window.controls import Combo
from riskbench_app.window.dialogs import ask_open
from riskbench_app.window.forms.schema import Schema
from riskbench_app.window.widgets import button, literal, row, wide

THOUSANDS = re.compile(r"-?\d{1,3}(,\d{3})+(\.\d*)?")


class Editor(QWidget):
    edited = Signal()  # By the user, never by `put`.

    def value(self) -> Any:
        raise NotImplementedError

    def put(self, value: Any) -> None:
        raise NotImplementedError

    def _holds(self, control: QWidget, *others: QWidget) -> None:
        self.setLayout(wide(row(control, *others, spacing=6), 0))
        self.setFocusProxy(control)


class Switch(Editor):
    def __init__(self, title: str) -> None:
        super().__init__()
        self.box = QCheckBox(literal(title))
        self.box.setProperty("role", "strong")
        self.box.clicked.connect(self.edited)
        self._holds(self.box)

    def value(self) -> bool:
        return self.box.isChecked()

    def put(self, value: Any) -> None:
        self.box.setChecked(bool(value))


class Pick(Editor):
    def __init__(self, choices: Mapping[Any, str]) -> None:
        super().__init__()
        self._values, self.combo = list(choices), Combo()
        self.combo.setPlaceholderText("Choose…")
        self.combo.addItems(list(choices.values()))
        self.combo.activated.connect(self.edited)
        self._holds(self.combo)

    def value(self) -> Any:
        return self._values[self.combo.currentIndex()] if self.combo.currentIndex() >= 0 else None

    def put(self, value: Any) -> None:
        if value is not None and value not in self._values:
            self._values.append(value)
            self.combo.addItem(str(value))
        self.combo.setCurrentIndex(self._values.index(value) if value in self._values else -1)


class Several(Editor):
    """Any number of the choices, in the order in which they were ticked."""

    def __init__(self, choices: Mapping[Any, str], blank: str) -> None:
        super().__init__()
        self._choices, self._blank = dict(choices), blank
        self._chosen: list[Any] = []
        self.list, self._summary = QListWidget(), QPushButton()
        self._holds(self._summary)
        menu = QMenu(self._summary)
        holder = QWidgetAction(menu)
        holder.setDefaultWidget(self.list)
        menu.addAction(holder)
        menu.aboutToShow.connect(self._open)
        self.list.itemChanged.connect(self._ticked)
        self._summary.setMenu(menu)
        self._summary.setProperty("role", "field")
        self._summary.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def value(self) -> list[Any]:
        return list(self._chosen)

    def put(self, value: Any) -> None:
        self._chosen = [name for name in as_list(value) if isinstance(name, str | int)]
        self._choices |= {name: str(name) for name in self._chosen if name not in self._choices}
        self.list.blockSignals(True)
        for place, (name, text) in enumerate(self._choices.items()):
            item = self.list.item(place) or QListWidgetItem(text, self.list)
            ticked = name in self._chosen
            item.setCheckState(Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)
        self.list.blockSignals(False)
        labels = [self._choices[name] for name in self._chosen]
        most = next((n for n in (4, 3, 2) if len(listed(labels, n)) < 36), 1)
        self._summary.setText("  " + (literal(listed(labels, most)) or self._blank))

    def _open(self) -> None:
        height = self.list.sizeHintForRow(0) * min(12, self.list.count()) + 4
        self.list.setFixedSize(max(200, self.width() - 10), height)
        self.list.setFocus()

    def _ticked(self, item: QListWidgetItem) -> None:
        name = list(self._choices)[self.list.row(item)]
        others = [other for other in self._chosen if other != name]
        self.put([*others, name] if item.checkState() == Qt.CheckState.Checked else others)
        self.edited.emit()


class Line(Editor):
    """Text, or numbers as text: the options class reads it, and says what is wrong."""

    def __init__(self, schema: Schema, blank: str, *others: QWidget) -> None:
        super().__init__()
        self._kind, self.line = schema.get("type"), QLineEdit(placeholderText=blank)
        self.line.editingFinished.connect(self._finished)
        self._shown = ""
        self._holds(self.line, *others)

    def value(self) -> Any:
        text = self.line.text()
        if self._kind != "string":
            text = text.strip()
        if self._kind == "array":
            # "1,000" may be one number or two, so it stays whole and is refused.
            words = re.split(r"[,;]?\s+|;", text.strip(","))
            parts = ([word] if THOUSANDS.fullmatch(word) else word.split(",") for word in words)
            return [part for each in parts for part in each if part]
        if self._kind is None:
            try:
                return json.loads(text)
            except ValueError:
                pass
        return text or None

    def put(self, value: Any) -> None:
        if self._kind == "array":
            self._shown = ", ".join(map(_written, as_list(value)))
        else:
            self._shown = "" if value is None else _written(value)
        self.line.setText(self._shown)
        self.line.setCursorPosition(0)

    def _finished(self) -> None:
        if self.line.text() != self._shown:
            self._shown = self.line.text()
            self.edited.emit()


def as_list(value: object) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [] if value is None else [value]


def _written(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value).removesuffix(".0")


class _Slider(QSlider):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Ranged(Line):
    """A number with a slider, which moves by round steps of about a hundredth of the range."""

    def __init__(self, schema: Schema, low: float, high: float) -> None:
        self.slider = _Slider(Qt.Orientation.Horizontal)
        super().__init__(schema, "", self.slider)
        self._step = 10.0 ** round(math.log10((high - low) / 100))
        self.line.setFixedWidth(72)
        first, last = (round(end / self._step, 9) for end in (low, high))
        self.slider.setRange(
            math.ceil(first) if "minimum" in schema else math.floor(first) + 1,
            math.floor(last) if "maximum" in schema else math.ceil(last) - 1,
        )
        self.slider.setTracking(False)
        self.slider.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.slider.sliderMoved.connect(self._moved)
        self.slider.valueChanged.connect(self._moved)
        self.slider.valueChanged.connect(self._finished)

    def put(self, value: Any) -> None:
        super().put(value)
        if isinstance(value, int | float):
            self.slider.blockSignals(True)
            self.slider.setValue(round(value / self._step))
            self.slider.blockSignals(False)

    def _moved(self, place: int) -> None:
        self.line.setText(f"{place * self._step:.6g}")


class File(Line):
    def __init__(self, schema: Schema) -> None:
        super().__init__(schema, "No file", button("Browse…", self._browse))

    def _browse(self) -> None:
        if path := ask_open(self, "Choose a file"):
            self.line.setText(str(path))
            self._finished()


class _Box(QPlainTextEdit):
    left = Signal()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if self.document().isModified():
            self.document().setModified(False)
            self.left.emit()


class Paragraphs(Editor):
    def __init__(self) -> None:
        super().__init__()
        self.box = _Box(tabChangesFocus=True)
        self.box.setFixedHeight(110)
        self.box.left.connect(self.edited)
        self._holds(self.box)

    def value(self) -> str:
        return self.box.toPlainText()

    def put(self, value: Any) -> None:
        if (value or "") != self.value():
            self.box.setPlainText(value or "")
