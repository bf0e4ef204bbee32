"""A message that floats over the foot of the window."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from riskbench_app.window.controls import Slot
from riskbench_app.window.widgets import button, column, frame, label, notice, row, wide

Buttons = Mapping[str, Callable[[], object]]


class Toast(Slot):
    def __init__(self, window: QWidget) -> None:
        super().__init__()
        self.setParent(window)
        self.hide()
        self.text = ""
        self._window, self._timer = window, QTimer(self, singleShot=True, interval=5000)
        self._timer.timeout.connect(self.hide)

    def busy(self, text: str) -> None:
        bar = QProgressBar(maximum=0, textVisible=False)
        self._show(frame(column(label(text, "strong"), bar, margins=14), "toast"), text, 380)

    def say(self, text: str, buttons: Buttons) -> None:
        links = [button(words, clicked, "link") for words, clicked in buttons.items()]
        line = wide(row(label(text, "strong"), *links, margins=(16, 10, 10, 10)), 0)
        self._show(frame(line, "toast"), text, 380)
        self._timer.start()

    def warn(self, text: str, buttons: Buttons) -> None:
        """It stays until it is answered."""
        closing = {words: partial(self._answer, clicked) for words, clicked in buttons.items()}
        self._show(notice(text, "danger", "", closing | {"Dismiss": self.hide}), text, 560)

    def place(self) -> None:
        if self.held:
            height = self.held.heightForWidth(self.width())
            left = (self._window.width() - self.width()) // 2
            self.setGeometry(left, self._window.height() - height - 24, self.width(), height)

    def _answer(self, clicked: Callable[[], object]) -> None:
        self.hide()
        clicked()

    def _show(self, box: QWidget, text: str, width: int) -> None:
        self.text = text
        self._timer.stop()
        self.setFixedWidth(width)
        self.hold(box)
        self.place()
        self.raise_()
