"""Runs an installed `riskbench PROJECT`, looks at its window, and closes it. See .ci/run."""

import runpy
import sys
import time
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QFontDatabase, QIcon
from PySide6.QtWidgets import QAbstractButton, QApplication, QMainWindow, QWidget

DEADLINE = time.monotonic() + 60


def painted(icon: QIcon) -> bool:
    image = icon.pixmap(16).toImage()
    return any(image.pixelColor(x, 8).alpha() for x in range(image.width()))


def lacking(window: QMainWindow) -> list[str]:
    shown = [widget for widget in window.findChildren(QWidget) if widget.isVisible()]
    names = {widget.accessibleName() for widget in shown}
    icons = {w.text().strip(): w.icon() for w in shown if isinstance(w, QAbstractButton)}
    bundled = QFontDatabase.applicationFontFamilies(0)  # The machine may have an Inter of its own.
    source = Path(sys.modules[type(window).__module__].__file__)
    found = {
        "the installed code": source.is_relative_to(sys.prefix),
        "a place on the screen": window.isVisible() and window.windowHandle().isExposed(),
        "the bundled font": window.fontInfo().family() in bundled,
        "its icons": painted(window.windowIcon()) and painted(icons.get("Compare", QIcon())),
        "the leaderboard": "Leaderboard" in names,
    }
    return [what for what in found if not found[what]]


def look() -> None:
    (window,) = (w for w in application.topLevelWidgets() if isinstance(w, QMainWindow))
    if not (missing := lacking(window)):
        print(f"Opened {window.windowHandle().title()}.")
        window.close()
    elif time.monotonic() > DEADLINE:
        print(f"The window lacks {', '.join(missing)}.", file=sys.stderr)
        application.exit(1)


application, timer = QApplication([]), QTimer(interval=100)
timer.timeout.connect(look)
timer.start()
sys.argv = sys.argv[1:]
runpy.run_path(sys.argv[0], run_name="__main__")
