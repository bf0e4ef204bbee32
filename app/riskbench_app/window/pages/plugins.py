"""Plugins: where each came from, what it adds, why it failed, and a switch for it."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QCheckBox, QWidget

from riskbench.errors import UserError, listed
from riskbench.plugins.discovery import OWN, Plugin, plugin_folder
from riskbench.plugins.registry import refresh, registry, set_enabled
from riskbench.saving.files import make_folder
from riskbench.workers import default_workers
from riskbench_app.window.background import Job
from riskbench_app.window.controls import Grid, Slot
from riskbench_app.window.forms.schema import worded
from riskbench_app.window.state.pools import side_workers
from riskbench_app.window.widgets import (
    PAGE,
    button,
    column,
    frame,
    label,
    literal,
    notice,
    row,
    scrolled,
    wide,
)

if TYPE_CHECKING:
    from riskbench_app.window.main import Window

RIGHTS = (
    "It can read, change and send anything that you can, so install only those you trust. "
    "Opening a project or a study never loads one."
)


class PluginsPage(QWidget):
    def __init__(self, window: "Window") -> None:
        super().__init__()
        self._window, self._list = window, Slot()
        self.boxes: dict[str, QCheckBox] = {}
        tools = row(
            button("‹ Back", window.show_work),
            label("Plugins", "title"),
            button("Open the plugin folder", self._open_folder),
            button("Look again", partial(self._change, refresh)),
            spacing=12,
            margins=(24, 0, 20, 0),
        )
        header = frame(wide(tools, 1), "header")
        header.setFixedHeight(56)
        caution = notice(RIGHTS, "warning", "A plugin is code that runs with your rights")
        body = scrolled(column(caution, self._list, None, spacing=18, margins=PAGE))
        self.setLayout(column(header, body, spacing=0))
        self._fill()

    def _fill(self) -> None:
        self.boxes, plugins = {}, registry().plugins
        added = [self._card(plugin) for plugin in plugins if plugin.origin != OWN]
        own = [self._card(plugin) for plugin in plugins if plugin.origin == OWN]
        none = f"None yet. Install one as a package, or put a .py file in {plugin_folder()}."
        lines = column(
            label("ADDED BY YOU", "eyebrow"),
            Grid(added, 300, 4) if added else label(none, "muted"),
            column(label("PART OF RISKBENCH", "eyebrow"), margins=(0, 10, 0, 0)),
            Grid(own, 300, 4),
        )
        self._list.hold(frame(lines))
        self.setEnabled(True)

    def _card(self, plugin: Plugin) -> QWidget:
        box = self.boxes[plugin.name] = QCheckBox(literal(worded(plugin.name)))
        box.setProperty("role", "strong")
        box.setChecked(plugin.enabled)
        box.setEnabled(not plugin.essential)
        box.clicked.connect(lambda on: self._change(partial(set_enabled, plugin.name, on)))
        origin = label(f"{plugin.origin} {plugin.version}", "help", wrap=False)
        lines = column(row(box, None, origin), spacing=6, margins=14)
        for kind, ids in plugin.offers.items():
            things = [getattr(registry(), kind)[id] for id in ids]
            names = [thing.title if kind == "analyses" else thing.label for thing in things]
            lines.addWidget(label(f"{worded(kind)}: {listed(names, 30)}", "help"))
        if plugin.failure:
            lines.addWidget(label(f"It failed to load. {plugin.failure}", "error"))
        elif not plugin.enabled:
            lines.addWidget(label("Switched off.", "help"))
        lines.addStretch(1)
        return frame(lines, "danger" if plugin.failure else "card")

    def _change(self, change: Callable[[], object]) -> None:
        window, workspace = self._window, self._window.workspace

        def work(job: Job) -> None:
            change()
            registry()
            for workers in (default_workers(), side_workers()):
                workers.restart()
                workers.warm()

        def done(_: None) -> None:
            self._fill()
            if window.workspace:
                window.workspace.refresh()

        def failed(error: Exception) -> None:
            self._fill()
            window.complain(error)

        if window.writing or (workspace and workspace.bench.running):
            failed(UserError("Plugins cannot change during a run or an export. Let it end first."))
            return
        if workspace:
            workspace.host.findings.forget()
        self.setEnabled(False)
        Job(self, work, done, failed)

    def _open_folder(self) -> None:
        make_folder(plugin_folder())
        QDesktopServices.openUrl(QUrl.fromLocalFile(plugin_folder()))
