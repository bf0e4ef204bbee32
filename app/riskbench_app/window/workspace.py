"""An open project: the rail, the header with Run, and the page of the current step."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, QTimer
from PySide6.QtWidgets import QProgressBar, QPushButton, QStackedWidget, QWidget

from riskbench.blocks import Action
from riskbench.errors import UserError
from riskbench_app.window.controls import Elided
from riskbench_app.window.dialogs import ask_words
from riskbench_app.window.exports import Exports
from riskbench_app.window.pages.analyses import DecidePage, ExplainPage, ExplorePage
from riskbench_app.window.pages.compare import ComparePage, time_left
from riskbench_app.window.pages.data import DataPage
from riskbench_app.window.pages.history import HistoryPage
from riskbench_app.window.pages.models import ModelsPage
from riskbench_app.window.pages.page import Host, Page
from riskbench_app.window.pages.report import ReportPage
from riskbench_app.window.state.entrants import Entrants
from riskbench_app.window.state.findings import Findings
from riskbench_app.window.state.workbench import Workbench
from riskbench_app.window.style import RAIL_INK, icon
from riskbench_app.window.widgets import button, column, frame, label, picture, row, wide

if TYPE_CHECKING:
    from riskbench_app.window.main import Window

PAGES: dict[str, type[Page]] = {
    page.step: page
    for page in (
        DataPage, ExplorePage, ModelsPage, ComparePage, ExplainPage, DecidePage, ReportPage,
        HistoryPage,
    )
}  # fmt: skip


class Workspace(QWidget):
    def __init__(self, bench: Workbench, window: "Window") -> None:
        super().__init__()
        self.bench, self._window, self.step = bench, window, ""
        self.host = Host(
            bench,
            Findings(bench),
            window.theme,
            self.go,
            self.run,
            self.act,
            window.write,
            self.complain,
        )
        self.exports = Exports(self.host, self)
        self.pages: dict[str, Page] = {}
        self.steps = {step: _step(step, partial(self.go, step)) for step in PAGES}
        self._stack, self._timer = QStackedWidget(), QTimer(self, singleShot=True, interval=0)
        self._timer.timeout.connect(self.refresh)
        self.setLayout(
            wide(row(self._rail(), column(self._header(), self._stack, spacing=0), spacing=0), 1)
        )
        for signal in (bench.changed, bench.progressed, self.host.findings.changed):
            signal.connect(self._timer.start)
        bench.failed.connect(self.complain)
        self.go("compare" if bench.run else "data")

    @property
    def page(self) -> Page:
        return self.pages[self.step]

    def go(self, step: str) -> None:
        if step not in self.pages:
            page = self.pages[step] = PAGES[step](self.host)
            page.later.timeout.connect(self._show_state)
            self._stack.addWidget(page)
            self._links.insertWidget(self._links.indexOf(self.steps[step]) + 1, page.contents, 100)
            if width := self._window.preferences.get(f"panels/{step}"):
                page.setSizes([1, int(width)])
            page.splitterMoved.connect(
                lambda: self._window.preferences.set(f"panels/{step}", page.sizes()[1])
            )
        self.step = step
        for name, link in self.steps.items():
            link.setChecked(name == step)
        for name, page in self.pages.items():
            page.contents.setVisible(name == step)
        self.host.findings.want([])
        self._stack.setCurrentWidget(self.page)
        self.refresh() if self.isVisible() else self._timer.start()

    def run(self) -> None:
        bench = self.bench
        if bench.loaded.data is None and not bench.loading:
            self.go("data")
        elif Entrants(bench.study, bench.loaded.data).problem:
            self.go("models")
            self.page.open("models")
        else:
            bench.start()
            self.go("compare")
            self.page.open("")

    def act(self, action: Action) -> None:
        if action.asks and isinstance(given := action.value, Mapping):

            def apply(words: dict[str, str]) -> None:
                self.bench.act(replace(action, value={**given, **words}))

            labels = self.bench.names()["models"]
            shown = {key: labels.get(str(item), item) for key, item in given.items()}
            ask_words(self, action.label.rstrip("…"), action.asks, shown, apply)
            return
        try:
            self.bench.act(action)
        except UserError as error:
            self.complain(error)

    def complain(self, error: Exception) -> None:
        fixes = error.fixes if isinstance(error, UserError) else ()
        self._window.complain(error, {fix.label: partial(self.act, fix) for fix in fixes})

    def refresh(self) -> None:
        self.page.refresh()
        self._show_state()

    def _show_state(self) -> None:
        bench, running = self.bench, self.bench.running
        busy = running is not None or bench.waiting
        doing = "Reading the data…" if bench.loading else "Updating…" * self.page.updating
        if running:
            doing = time_left(running) * (self.step != "compare")
        self._name.setText(bench.name)
        self._title.setText(self.step.capitalize())
        self._about.setText(self.page.about)
        self.stale.setVisible(bench.stale and not busy)
        self._moved.setVisible((gone := bench.loaded.missing) is not None)
        self._moved.setText(f"{gone.name} has moved" if gone else "")
        self._progress.setVisible(bool(doing))
        self._left.setText(doing)
        self._bar.setRange(0, 100 if running else 0)
        self._bar.setValue(round(100 * running.share_done) if running else 0)
        self.cancel.setVisible(busy)
        self.start.setVisible(not busy)
        self.start.setText(" Run again" if bench.run else " Run")
        self.start.setIcon(icon("run", self.host.theme.on_accent))

    def shut(self) -> None:
        self._timer.stop()
        self.host.findings.forget()
        self.bench.close()

    def _rail(self) -> QWidget:
        *steps, history = self.steps.values()
        plugins = _step("plugins", self._window.show_plugins, checkable=False)
        self._name = Elided("", "project")
        brand = row(
            picture("riskbench", 26), label("Riskbench", "brand", wrap=False), None, spacing=9
        )
        head = column(brand, self._name, spacing=8, margins=(8, 2, 4, 10))
        self._links = column(
            head, *steps, None, history, plugins, spacing=2, margins=(10, 14, 10, 10)
        )
        rail = frame(self._links, "rail")
        rail.setFixedWidth(216)
        return rail

    def _header(self) -> QWidget:
        self._title, self._about = label("", "title", wrap=False), Elided("", "muted")
        self.stale = label("Results are out of date", "stale", wrap=False)
        self.stale.setFixedHeight(24)
        self._moved = label("", "stale", wrap=False)
        self._moved.setFixedHeight(24)
        self._moved.setMaximumWidth(280)
        self._moved.setToolTip("The Data step can link it again.")
        self._left, self._bar = label("", "help", wrap=False), QProgressBar(textVisible=False)
        self._bar.setFixedWidth(130)
        self._progress = frame(row(self._left, self._bar, spacing=10))
        self.cancel = button("Cancel", self.bench.cancel)
        self.start = button("Run", self.run, "primary")
        self.start.setToolTip("Fit and compare the models (F5)")
        self.start.setMinimumWidth(96)
        parts = (
            self._title,
            self._about,
            self._moved,
            self.stale,
            self._progress,
            self.cancel,
            self.start,
        )
        header = frame(wide(row(*parts, spacing=14, margins=(24, 0, 20, 0)), 1), "header")
        header.setFixedHeight(56)
        return header


def _step(name: str, clicked: Callable[[], object], checkable: bool = True) -> QPushButton:
    link = button(f"  {name.capitalize()}", clicked, "step")
    link.setCheckable(checkable)
    link.setIcon(icon(name, RAIL_INK))
    link.setIconSize(QSize(18, 18))
    return link
