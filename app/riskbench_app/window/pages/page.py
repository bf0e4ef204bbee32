"""What the pages share: a list of views in the rail, a body, and a panel of settings."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QProgressBar, QSplitter, QWidget

from riskbench.blocks import Action
from riskbench.errors import UserError, reason
from riskbench.options import Options
from riskbench_app.theme import Palette, Theme
from riskbench_app.window.background import Job
from riskbench_app.window.controls import Slot
from riskbench_app.window.forms.form import Form
from riskbench_app.window.state.findings import Findings
from riskbench_app.window.state.workbench import Workbench
from riskbench_app.window.views.blocks import Setting
from riskbench_app.window.widgets import PAGE, column, empty_state, frame, notice, scrolled, tip

ENTRY_HEIGHT, PANEL_WIDTH = 26, 330
LONGEST_TURN = 0.015  # Seconds. Laying out and painting take as long again.


@dataclass
class Host:
    """What a page may ask of the window."""

    bench: Workbench
    findings: Findings
    theme: Theme
    go: Callable[[str], object]
    run: Callable[[], object]
    act: Callable[[Action], object]
    write: Callable[[Path, Callable[[Job], object]], object]
    complain: Callable[[Exception], object]


class Kept(Slot):
    """Builds its widget again only when what it shows has changed."""

    _inputs: Sequence[object] | None = None

    def keep(self, build: Callable[[], QWidget | None], *inputs: object) -> Any:
        if not self._same(inputs):
            self._inputs = inputs
            self.hold(build())
        return self.held

    def _same(self, inputs: Sequence[object]) -> bool:
        return (
            self._inputs is not None
            and len(inputs) == len(self._inputs)
            and all(
                a is b or (isinstance(a, str | int | tuple | dict) and a == b)
                for a, b in zip(inputs, self._inputs, strict=True)
            )
        )


class Page(QSplitter):
    step: ClassVar[str]
    about: ClassVar[str]  # One line under the page's title.

    def __init__(self, host: Host) -> None:
        super().__init__(childrenCollapsible=False, handleWidth=1)
        self.host, self.bench = host, host.bench
        self.current = ""  # The view that the user picked.
        self.updating = False  # The body is about to be replaced.
        self.later, self._began = QTimer(self, singleShot=True, interval=10), 0.0
        self.later.timeout.connect(self._resume)
        self._entries: dict[str, str] = {}
        self._chosen: dict[str, str] = {}
        self.contents = QListWidget()
        self.contents.setProperty("role", "contents")
        self.contents.setAccessibleName(f"Views of {self.step}")
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.contents.setMinimumHeight(1)
        self.contents.currentRowChanged.connect(lambda n: self.open(list(self._entries)[n]))
        self.banner, self.body, self.panel = Kept(), Kept(), Kept()
        self.page = column(self.banner, self.body, None, spacing=14, margins=PAGE)
        self.area = scrolled(self.page)
        self.panel.setMinimumWidth(280)
        self.addWidget(self.area)
        self.addWidget(self.panel)
        self.setStretchFactor(0, 1)
        self.setSizes([1, PANEL_WIDTH])

    def entries(self) -> dict[str, str]:
        """The title of each view, by id."""
        return {}

    def first(self, ids: list[str]) -> str:
        """The view to open on."""
        return next(iter(ids), "")

    def show_entry(self, id: str) -> None:
        raise NotImplementedError

    def open(self, id: str) -> None:
        self.current = id
        self.area.verticalScrollBar().setValue(0)
        self.refresh()

    def refresh(self) -> None:
        self._began = time.monotonic()
        self._update()

    def _update(self) -> None:
        entries = self.entries()
        self.contents.blockSignals(True)
        if entries != self._entries:
            self._entries = entries
            self.contents.clear()
            for title in entries.values():
                item = QListWidgetItem(title, self.contents)
                item.setSizeHint(QSize(1, ENTRY_HEIGHT))
                item.setToolTip(tip(title) if len(title) > 24 else "")
            self.contents.setMaximumHeight(ENTRY_HEIGHT * len(entries))
        id = self.current if self.current in entries else self.first(list(entries))
        self.contents.setCurrentRow(list(entries).index(id) if entries else -1)
        self.contents.blockSignals(False)
        self.contents.setVisible(len(entries) > 1 and not self.isHidden())
        self.updating = False
        self.show_entry(id)
        self.body.setEnabled(not self.updating)

    def yields(self) -> bool:
        """Whether this refresh has taken long enough. If so, the next one finishes its work."""
        if slow := time.monotonic() - self._began > LONGEST_TURN:
            self.later.start()
        return slow

    def _resume(self) -> None:
        if self.isVisible():
            self._began = math.inf
            self._update()

    def setting(self, models: Sequence[str] | None = None) -> Setting:
        run = self.bench.run
        labels = models or (list(run.labels.values()) if run else [])
        return Setting(
            Palette(labels, self.host.theme), self.host.act, self.host.write, self._chosen
        )

    def form_of(self, field: str, **how: Any) -> Form:
        """A form for one of the study's groups of settings."""
        options: type[Options] = type(getattr(self.bench.study, field))
        return Form(options, partial(self.bench.edit, [field]), **how)

    def refusal(self, error: Exception, title: str) -> QWidget:
        fixes = error.fixes if isinstance(error, UserError) else ()
        buttons = {fix.label: partial(self.host.act, fix) for fix in fixes}
        return notice(reason(error), "danger", title, buttons)


def side_panel(*items: QWidget) -> QWidget:
    return frame(column(scrolled(column(*items, None, spacing=16, margins=20))), "panel")


def waiting(name: str, title: str, text: str) -> QWidget:
    bar = QProgressBar(maximum=0, textVisible=False)
    bar.setFixedWidth(180)
    return empty_state(name, title, text, bar)
