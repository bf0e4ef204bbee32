"""Starts the window."""

import sys
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from riskbench.plugins.discovery import home
from riskbench_app.window.background import Job
from riskbench_app.window.main import Window
from riskbench_app.window.preparing import prepare


def launch(path: Path | None = None) -> int:
    """Show the window, on a project, study or data file if one is given, until it is closed."""
    application = QApplication.instance() or QApplication(["Riskbench"])
    window = open_window(home())

    def unexpected(kind: type, error: BaseException, trace: TracebackType | None) -> None:
        if isinstance(error, Exception):
            window.complain(error)
        else:
            application.exit(130)

    sys.excepthook = unexpected
    if path:
        window.files.open(path)
    return application.exec()


def open_window(folder: Path) -> Window:
    # The window's thread waits this long for the interpreter whenever another thread is busy.
    sys.setswitchinterval(0.0002)
    window = Window(folder)
    window.show()
    QTimer.singleShot(50, window, lambda: Job(window, lambda job: prepare(), bool, window.complain))
    return window
