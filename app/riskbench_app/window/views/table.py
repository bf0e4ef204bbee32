"""A table block: virtual, sortable and copyable."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import (
    QFontMetrics,
    QGuiApplication,
    QKeyEvent,
    QKeySequence,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QHeaderView, QPushButton, QTableView

from riskbench.blocks import Action, Table
from riskbench.saving.files import inert
from riskbench_app.theme import Palette
from riskbench_app.window.background import Latest
from riskbench_app.window.views.cells import FEW_ROWS, TableModel
from riskbench_app.window.widgets import button, frame, popup, row

ROW_HEIGHT, WIDEST, PADDING = 31, 460, 22
MOST_LINKS = 3
MANY_ROWS = 5000  # Past this, Qt is too slow with every row selected.


class TableView(QTableView):
    """As tall as its rows, up to `most_rows`."""

    acted = Signal(object)
    wraps = True

    def __init__(self, table: Table, palette: Palette, most_rows: int) -> None:
        super().__init__(showGrid=False, cornerButtonEnabled=False)
        self.cells, self._most_rows = TableModel(table, palette), most_rows
        self._copier = Latest(self, lambda error: None)
        self._widths: list[int] = []
        self.setAccessibleName(table.title)
        self.setWordWrap(self.wraps and len(table.frame) <= FEW_ROWS)
        self.setTabKeyNavigation(False)
        self.setModel(self.cells)
        self.setSelectionMode(QTableView.SelectionMode.ContiguousSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().hide()
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorClearable(True)
        header.setSortIndicatorShown(True)
        header.sortIndicatorChanged.connect(self.cells.sort)
        header.sectionPressed.disconnect()  # A click sorts a column and does not select it.
        self.cells.modelReset.connect(self._dress)
        self._dress()

    def shown(self) -> pd.DataFrame:
        return self.cells.table.frame.take(np.asarray(self.cells.order))

    def copy(self, whole: bool = False) -> None:
        """The selection, or else the whole table, at full precision."""
        table, order = self.cells.table.frame, self.cells.order
        rows = columns = slice(None)
        if self.selectionModel().hasSelection() and not whole:
            part = self.selectionModel().selection().first()
            rows = slice(part.top(), part.bottom() + 1)
            columns = slice(part.left(), part.right() + 1)
        header = len(order[rows]) == len(order)
        self._copier.start(
            lambda job: inert(table.iloc[order[rows], columns]).to_csv(
                sep="\t", index=False, header=header, lineterminator="\n"
            ),
            QGuiApplication.clipboard().setText,
        )

    def selectAll(self) -> None:
        super().selectAll() if self.cells.rowCount() <= MANY_ROWS else self.clearSelection()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        # Entering from Python takes the interpreter's lock once, and not once for each cell.
        super().paintEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._fit()

    def _dress(self) -> None:
        cells, last = self.cells, self.cells.columnCount() - 1
        metrics, rows = QFontMetrics(cells.bold), range(cells.measured)
        self._widths = []
        for place, header in enumerate(cells.headers):
            texts = [*header.split(), header[: len(header) * 3 // 5]]
            texts += sorted((cells.text(n, place) for n in (*rows, -1) if rows), key=len)[-3:]
            self._widths.append(
                max(map(metrics.horizontalAdvance, texts)) + PADDING + self._mark(place)
            )
        for place in range(cells.rowCount() if cells.table.actions else 0):
            if place < 5 * FEW_ROWS and (actions := cells.actions(place)):
                holder = frame(row(None, *self._links(actions), spacing=0))
                self.setIndexWidget(cells.index(place, last), holder)
                self._widths[last] = max(self._widths[last], holder.sizeHint().width() + 16)
        self._fit()

    def _links(self, actions: Sequence[Action]) -> list[QPushButton]:
        """A link for each action, or one that opens a menu of many."""
        entries = [(action.label, partial(self.acted.emit, action)) for action in actions]
        if len(actions) <= MOST_LINKS:
            return [button(*entry, "link") for entry in entries]

        def offer() -> None:
            popup(self, link.mapToGlobal(link.rect().bottomLeft()), entries)

        verbs = {action.label.partition(" ")[0] for action in actions}
        link = button(f"{verbs.pop() if len(verbs) == 1 else 'Choose'}…", offer, "link")
        return [link]

    def _height(self, row: int, column: int) -> int:
        room = self.columnWidth(column) - PADDING - self._mark(column)
        text, wrap = self.cells.text(row, column), Qt.TextFlag.TextWordWrap
        return max(
            ROW_HEIGHT, self.fontMetrics().boundingRect(0, 0, room, 0, wrap, text).height() + 14
        )

    def _mark(self, column: int) -> int:
        """The room that a model's colour takes."""
        return 24 * (self.cells.headers[column] == self.cells.table.model_column != "")

    def _fit(self) -> None:
        """Share out spare width, or take what is lacking from columns of long text."""
        cells, room, metrics = self.cells, self.viewport().width(), QFontMetrics(self.cells.bold)
        widths, narrowest = list(self._widths), WIDEST // (2 if self.wordWrap() else 3)
        if long := [n for n in range(cells.table.frame.shape[1]) if widths[n] > WIDEST / 2.5]:
            left = room - sum(widths) + sum(widths[n] for n in long)
            for rank, n in enumerate(sorted(long, key=widths.__getitem__)):
                widths[n] = min(widths[n], max(narrowest, left // (len(long) - rank)))
                left -= widths[n]
        headers = [metrics.horizontalAdvance(header) + PADDING for header in cells.headers]
        if sum(map(max, widths, headers)) <= room:
            widths = list(map(max, widths, headers))
        spare = min(WIDEST // 2, max(0, room - sum(widths)) // max(1, len(widths)))
        for place, width in enumerate(widths):
            self.setColumnWidth(place, width + spare)
        wrapped = any(need > width + spare for need, width in zip(headers, widths, strict=True))
        self.horizontalHeader().setFixedHeight(46 if wrapped else 32)
        if long and self.wordWrap():
            for place in range(cells.rowCount()):
                self.setRowHeight(place, max(self._height(place, n) for n in long))
        rows = sum(map(self.rowHeight, range(min(cells.rowCount(), self._most_rows))))
        bar = 11 * (sum(widths) > room)
        self.setFixedHeight(self.horizontalHeader().height() + rows + bar)
