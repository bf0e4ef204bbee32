"""A table block's cells, written only when they come into view."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QFont

from riskbench.arrays import Ints
from riskbench.blocks import Action, Table
from riskbench.formats import show
from riskbench_app.charts.text import are_figures
from riskbench_app.theme import Palette
from riskbench_app.window.background import Latest
from riskbench_app.window.style import dot
from riskbench_app.window.widgets import tip

Index = QModelIndex | QPersistentModelIndex
Role, Align = Qt.ItemDataRole, Qt.AlignmentFlag
FEW_ROWS = 60  # No more are wrapped or measured.
MEASURED = 900  # The cells that decide the columns' widths and sides.


class TableModel(QAbstractTableModel):
    def __init__(self, table: Table, palette: Palette) -> None:
        super().__init__()
        self.table, self._palette = table, palette
        self.headers = [str(name) for name in table.frame.columns] + [""] * bool(table.actions)
        self.order: Ints | pd.RangeIndex = pd.RangeIndex(len(table.frame))
        self._columns = [cells.array for _, cells in table.frame.items()]
        self.measured = min(
            len(table.frame), max(3, MEASURED // max(1, len(self._columns))), FEW_ROWS
        )
        self._numeric = [
            cells.dtype.kind in "fiu"
            or (place > 0 and are_figures(list(map(show, cells[: self.measured]))))
            for place, cells in enumerate(self._columns)
        ]
        self._numeric.append(False)
        self._sorter = Latest(self, lambda error: None)
        self._figures = QFont()
        self._figures.setFeature(QFont.Tag("tnum"), 1)  # Digits of one width line up.
        self.bold = QFont(self._figures)
        self.bold.setWeight(QFont.Weight.DemiBold)

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.order)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.headers)

    def text(self, row: int, column: int) -> str:
        if column == len(self._columns):
            return ""
        spec = self.table.formats.get(self.headers[column], "")
        return show(self._columns[column][self.order[row]], spec)

    def replace(self, table: Table) -> None:
        """Other values in the same rows and columns."""
        self.table, self._columns = table, [cells.array for _, cells in table.frame.items()]
        last = self.index(self.rowCount() - 1, self.columnCount() - 1)
        self.dataChanged.emit(self.index(0, 0), last)

    def actions(self, row: int) -> Sequence[Action]:
        return self.table.actions.get(int(self.order[row]), ())

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        row, column = index.row(), index.column()
        if role == Role.DisplayRole:
            return self.text(row, column)
        if role == Role.TextAlignmentRole:
            return self._alignment(column)
        if role == Role.DecorationRole and self.headers[column] == self.table.model_column != "":
            return dot(self._palette.colour(self.text(row, column)))
        if role == Role.FontRole and self.table.total_row and row == len(self.order) - 1:
            return self.bold
        if role == Role.FontRole and self._numeric[column]:
            return self._figures
        if role == Role.ToolTipRole and len(text := self.text(row, column)) > 40:
            return tip(text)
        return None

    def headerData(self, section: int, way: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if way == Qt.Orientation.Vertical:
            return None
        if role == Role.DisplayRole:
            return self.headers[section]
        if role == Role.TextAlignmentRole:
            return self._alignment(section) | Qt.TextFlag.TextWordWrap.value
        if role == Role.ToolTipRole:
            return tip(self.table.help.get(self.headers[section], ""))
        return None

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        whole, rising = self.table.frame, order == Qt.SortOrder.AscendingOrder
        body = len(whole) - self.table.total_row

        def positions(_: object) -> Ints:
            if not 0 <= column < whole.shape[1]:
                return np.arange(len(whole))
            cells = whole.iloc[:body, column].reset_index(drop=True)
            key = (lambda mixed: mixed.map(_sortable)) if cells.dtype == object else None
            ranked = cells.sort_values(ascending=rising, kind="stable", key=key)
            return np.append(ranked.index, np.arange(body, len(whole)))

        self._sorter.start(positions, self._reorder)

    def _reorder(self, order: Ints) -> None:
        self.beginResetModel()
        self.order = order
        self.endResetModel()

    def _alignment(self, column: int) -> int:
        side = Align.AlignRight if self._numeric[column] else Align.AlignLeft
        return int((side | Align.AlignVCenter).value)


def _sortable(cell: object) -> tuple[bool, Any]:
    """Numbers before text."""
    return (False, cell) if isinstance(cell, int | float) else (True, str(cell))
