"""The main window. It appears before pandas or any plugin has been imported."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QMimeData, QSize, Qt, QUrl
from PySide6.QtGui import (
    QCloseEvent,
    QDesktopServices,
    QDragEnterEvent,
    QDropEvent,
    QKeyEvent,
    QKeySequence,
    QResizeEvent,
)
from PySide6.QtWidgets import QLineEdit, QMainWindow, QPlainTextEdit, QStackedWidget, QWidget

from riskbench.errors import reason
from riskbench_app.theme import DARK, LIGHT
from riskbench_app.window.background import Job
from riskbench_app.window.files import Files
from riskbench_app.window.garbage import collector
from riskbench_app.window.menus import Menus
from riskbench_app.window.preferences import Preferences
from riskbench_app.window.preparing import prepare
from riskbench_app.window.start import StartPage
from riskbench_app.window.style import apply_theme, system_is_dark
from riskbench_app.window.toast import Buttons, Toast
from riskbench_app.window.widgets import discard, reading_order

if TYPE_CHECKING:
    from riskbench_app.window.state.workbench import Workbench
    from riskbench_app.window.workspace import Workspace


class Window(QMainWindow):
    def __init__(self, home: Path) -> None:
        """`home` is the folder for preferences, samples and autosaved work."""
        super().__init__()
        self.preferences = Preferences(home)
        chosen = self.preferences.get("theme")
        self.theme = DARK if chosen == "dark" or (not chosen and system_is_dark()) else LIGHT
        apply_theme(self.theme)
        collector().take_over()
        self.workspace: Workspace | None = None
        self.plugins: QWidget | None = None
        self.writing = 0
        self._leaving = False
        self.files, self._stack = Files(self), QStackedWidget()
        self.start, self.menus, self.toast = StartPage(self), Menus(self), Toast(self)
        self._stack.addWidget(self.start)
        self.setCentralWidget(self._stack)
        self.setAcceptDrops(True)
        self.setMinimumSize(1000, 600)
        self.resize(self.screen().availableSize().boundedTo(QSize(1440, 900)))
        if geometry := self.preferences.get("geometry"):
            self.restoreGeometry(geometry)
        self.show_project(None)

    @property
    def bench(self) -> "Workbench | None":
        return self.workspace.bench if self.workspace else None

    def show_project(self, bench: "Workbench | None") -> None:
        if self.workspace:
            self.workspace.shut()
            self._stack.removeWidget(self.workspace)
            discard(self.workspace)
            collector().sweep_soon()
        self.workspace = None
        if bench:
            from riskbench_app.window.workspace import Workspace

            self.workspace = Workspace(bench, self)
            self._stack.addWidget(self.workspace)
            bench.changed.connect(self._refresh)
        else:
            self.start.refresh()
        self.show_work()
        self._refresh()

    def show_work(self) -> None:
        page = self.workspace or self.start
        if page is not self._stack.currentWidget():
            self._stack.setCurrentWidget(page)
            self._stack.setFocus()

    def show_plugins(self) -> None:
        def show(_: None) -> None:
            from riskbench_app.window.pages.plugins import PluginsPage

            if not self.plugins:
                self.plugins = PluginsPage(self)
                self._stack.addWidget(self.plugins)
            self._stack.setCurrentWidget(self.plugins)

        Job(self, lambda job: prepare(), show, self.complain)

    def switch_theme(self) -> None:
        self.theme = LIGHT if self.theme.dark else DARK
        self.preferences.set("theme", "dark" if self.theme.dark else "light")
        apply_theme(self.theme)
        if self.workspace:
            self.workspace.host.theme = self.theme
            self.workspace.refresh()
        self._refresh()

    def complain(self, error: Exception, fixes: Buttons | None = None) -> None:
        self.toast.warn(reason(error), fixes or {})

    def write(
        self,
        path: Path,
        work: Callable[[Job], object],
        ended: Callable[[bool], object] = lambda written: None,
    ) -> None:
        """Write a file in the background, and say how that went."""

        def done(_: object) -> None:
            self.writing -= 1
            show = partial(QDesktopServices.openUrl, QUrl.fromLocalFile(path))
            self.toast.say(
                f"Saved {path.name}", {} if path.suffix == ".riskbench" else {"Open": show}
            )
            ended(True)

        def failed(error: Exception) -> None:
            self.writing -= 1
            self.complain(error)
            ended(False)

        self.writing += 1
        self.toast.busy(f"Writing {path.name}…")
        Job(self, work, done, failed)

    def commit_typing(self) -> None:
        """A command acts on what has been typed, even if its field still has the cursor."""
        if isinstance(field := self.focusWidget(), QLineEdit | QPlainTextEdit):
            field.clearFocus()
            field.setFocus()

    def closeEvent(self, event: QCloseEvent) -> None:
        def leave() -> None:
            self._leaving = True
            self.close()

        self.commit_typing()
        if not self._leaving:
            self.files.when_safe(leave)
        event.setAccepted(self._leaving)
        if self._leaving:
            self.preferences.set("geometry", self.saveGeometry())
            self.files.close()
            collector().hand_back()

    def focusNextPrevChild(self, forward: bool) -> bool:
        """Qt's own order is the one in which controls were made."""
        controls, now = list(reading_order(self._stack)), self.focusWidget()
        if not forward:
            controls.reverse()
        place = controls.index(now) + 1 if now in controls else 0
        why = Qt.FocusReason.TabFocusReason if forward else Qt.FocusReason.BacktabFocusReason
        if controls:
            controls[place % len(controls)].setFocus(why)
        return True

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow() and self.bench:
            self.bench.reload()  # The file may have been edited meanwhile.
        super().changeEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.toast.place()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste) and not self.workspace:
            self.files.paste()
        elif event.matches(QKeySequence.StandardKey.Cancel):
            self.toast.hide()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(_dropped(event.mimeData()) is not None)

    def dropEvent(self, event: QDropEvent) -> None:
        if path := _dropped(event.mimeData()):
            self.files.open(path)

    def _refresh(self) -> None:
        bench = self.bench
        self.setWindowTitle(f"{bench.name}[*] – Riskbench" if bench else "Riskbench[*]")
        self.setWindowModified(bench is not None and bench.unsaved)
        self.menus.refresh()


def _dropped(data: QMimeData) -> Path | None:
    return next((Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()), None)
