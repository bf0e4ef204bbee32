"""Any block as a widget."""

from collections.abc import Callable, MutableMapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from riskbench.blocks import Action, Block, Chart, Choice, Diagram, HeatMap, Note, Table
from riskbench.saving.files import write_frame
from riskbench_app.theme import Palette
from riskbench_app.window.background import Job
from riskbench_app.window.controls import Combo, Grid, Slot
from riskbench_app.window.dialogs import ask_save
from riskbench_app.window.views.chart import ChartView
from riskbench_app.window.views.table import TableView
from riskbench_app.window.widgets import (
    column,
    discard,
    frame,
    icon_button,
    label,
    notice,
    row,
    wide,
)

MOST_ROWS = 16


@dataclass(frozen=True)
class Setting:
    """What blocks need from the window round them."""

    palette: Palette
    act: Callable[[Action], object]
    write: Callable[[Path, Callable[[Job], object]], object]  # Runs the writing of a file.
    chosen: MutableMapping[str, str] = field(default_factory=dict)  # Each choice's last view.


class Blocks(QWidget):
    """Built a few at a time, so that a long section never holds up the window."""

    def __init__(self, blocks: Sequence[Block], setting: Setting, height: int = 0) -> None:
        """`height` is kept until all are built, so that the page does not scroll meanwhile."""
        super().__init__()
        self.setMinimumHeight(height)
        self._setting, self._box = setting, column(None, spacing=14)
        self.setLayout(self._box)
        self.waiting: list[list[Block]] = []
        for charts, run in groupby(blocks, lambda block: isinstance(block, Chart)):
            alike, size = list(run), 2 if charts else 1
            self.waiting += [alike[start : start + size] for start in range(0, len(alike), size)]
        self._add_next()

    def _add_next(self) -> None:
        if self.waiting:
            views = [view_of(block, self._setting) for block in self.waiting.pop(0)]
            view = Grid(views, 480, 2, 14) if len(views) > 1 else views[0]
            self._box.insertWidget(self._box.count() - 1, view)
            QTimer.singleShot(5, self, self._add_next)
        else:
            self.setMinimumHeight(0)


def view_of(block: Block, setting: Setting) -> QWidget:
    match block:
        case Note():
            buttons = {action.label: partial(setting.act, action) for action in block.actions}
            return notice(block.text, block.tone, block.title, buttons)
        case Table():
            return table_card(block, setting)
        case Choice():
            return ChoiceView(block, setting)
    return _chart(block, setting)


def table_card(table: Table, setting: Setting) -> QWidget:
    view = TableView(table, setting.palette, MOST_ROWS)
    view.acted.connect(setting.act)

    def save() -> None:
        if path := ask_save(view, "Save the table", table.title, ".xlsx", ".csv"):
            setting.write(path, lambda job: write_frame(view.shown(), path))

    return _card(table, view, lambda: view.copy(whole=True), save)


def _chart(chart: Chart | HeatMap | Diagram, setting: Setting) -> QWidget:
    view = ChartView(chart, setting.palette)
    view.acted.connect(setting.act)
    if isinstance(chart, HeatMap) and chart.actions:
        chart = replace(chart, caption=f"{chart.caption} Click a cell to act on it.".lstrip())
    return _card(chart, view, view.copy, view.ask_to_save)


def _card(
    block: Table | Chart | HeatMap | Diagram,
    view: QWidget,
    copy: Callable[[], object],
    save: Callable[[], object],
) -> QWidget:
    tools = [icon_button("copy", "Copy", copy), icon_button("save", "Save as…", save)]
    head = column(wide(row(label(block.title, "heading"), *tools, spacing=2), 0), spacing=1)
    if block.caption:
        head.addWidget(label(block.caption, "help"))
    return frame(wide(column(head, view, spacing=10, margins=(18, 12, 18, 14)), 1), "card")


class ChoiceView(QWidget):
    """A choice within a choice puts its list on the same line."""

    def __init__(self, choice: Choice, setting: Setting) -> None:
        super().__init__()
        self._setting, self._slot, self._line = setting, Slot(), row(None, spacing=20)
        self._pickers: list[QWidget] = []
        self.setLayout(column(self._line, self._slot, spacing=12))
        self._offer(choice, 0)

    def _offer(self, choice: Choice, depth: int) -> None:
        combo = Combo()
        combo.setAccessibleName(choice.label)
        combo.addItems(list(choice.views))
        combo.setMinimumContentsLength(min(60, max([8, *map(len, choice.views)])))
        combo.setMinimumWidth(90)
        combo.setCurrentIndex(max(0, combo.findText(self._setting.chosen.get(choice.label, ""))))
        combo.currentTextChanged.connect(partial(self._show, choice, depth))
        self._pickers.append(
            frame(row(label(choice.label, "strong", wrap=False), combo, spacing=10))
        )
        self._line.insertWidget(depth, self._pickers[-1])
        if choice.views:
            self._show(choice, depth, combo.currentText())

    def _show(self, choice: Choice, depth: int, name: str) -> None:
        self._setting.chosen[choice.label] = name
        while len(self._pickers) > depth + 1:
            self._line.removeWidget(self._pickers[-1])
            discard(self._pickers.pop())
        blocks = list(choice.views[name])
        if blocks and isinstance(inner := blocks[0], Choice):
            views = {key: [*view, *blocks[1:]] for key, view in inner.views.items()}
            self._offer(replace(inner, views=views), depth + 1)
        else:
            self._slot.hold(Blocks(blocks, self._setting, self._slot.height() * self.isVisible()))
