"""The table of columns, in which a click changes a type or a role."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import get_args

import pandas as pd
from PySide6.QtCore import QModelIndex, QRect, Qt
from PySide6.QtGui import QColor, QKeyEvent, QPainter
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem

from riskbench.blocks import Table
from riskbench.data.book import Book
from riskbench.data.dataset import type_of
from riskbench.data.source import ColumnType
from riskbench.errors import UserError
from riskbench.formats import show
from riskbench.study import Study
from riskbench_app.theme import Palette, Theme
from riskbench_app.window.pages.page import Host
from riskbench_app.window.state.roles import ROLES, role_label, with_role
from riskbench_app.window.style import icon
from riskbench_app.window.views.cells import Index
from riskbench_app.window.views.table import TableView
from riskbench_app.window.widgets import popup

TYPE, ROLE = 1, 2
TYPES = {kind: kind.capitalize() for kind in get_args(ColumnType)}


class _Pill(QStyledItemDelegate):
    def __init__(self, view: TableView, theme: Theme) -> None:
        super().__init__(view)
        self._theme = theme

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        option.text = ""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        theme, text = self._theme, str(index.data()).strip()
        plain = text == "Feature" or index.column() == TYPE
        ink = {"Ignored": theme.muted, "Left out": theme.warning}.get(text, theme.accent)
        fill, box = QColor(theme.muted if plain else ink), option.rect.adjusted(6, 4, -6, -5)
        fill.setAlphaF(0 if text == "Ignored" else 0.1)
        box.setWidth(min(box.width(), max(112, option.fontMetrics.horizontalAdvance(text) + 36)))
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(fill)
        painter.drawRoundedRect(box, 5, 5)
        painter.setPen(QColor(theme.ink if plain else ink))
        painter.drawText(box.adjusted(8, 0, -20, 0), Qt.AlignmentFlag.AlignVCenter, text)
        icon("down").paint(painter, QRect(box.right() - 18, box.center().y() - 5, 12, 12))
        painter.restore()


class ColumnsView(TableView):
    wraps = False

    def __init__(self, host: Host, frame: pd.DataFrame) -> None:
        self._host, self._frame, self._described = host, frame, _described(frame)
        super().__init__(self._table(), Palette([], host.theme), most_rows=40)
        self.setSelectionMode(TableView.SelectionMode.SingleSelection)
        for place in (TYPE, ROLE):
            self.setItemDelegateForColumn(place, _Pill(self, host.theme))
        self.clicked.connect(self._offer)

    def refresh(self, frame: pd.DataFrame) -> None:
        """The same columns with new types or roles. The cursor stays where it is."""
        if frame is not self._frame:
            self._frame, self._described = frame, _described(frame)
        self.cells.replace(self._table())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self._offer(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _features(self) -> tuple[str, ...] | None:
        data = self._host.bench.loaded.data
        return data.roles.features if isinstance(data, Book) else None

    def _table(self) -> Table:
        study, room = self._host.bench.study, " " * 8  # For the arrow of a pill.
        assert isinstance(study, Study)
        lines = [
            (
                name,
                kind.ljust(12) + room,
                role_label(study, self._features(), name).ljust(14) + room,
                first,
            )
            for name, kind, first in self._described
        ]
        return Table(
            "Columns", pd.DataFrame(lines, columns=["Column", "Type", "Role", "First values"])
        )

    def _offer(self, index: QModelIndex) -> None:
        name = self.cells.text(index.row(), 0)
        if index.column() == TYPE:
            self._menu(index, TYPES, partial(self._host.bench.edit, ("source", "types", name)))
        elif index.column() == ROLE:
            self._menu(index, ROLES, partial(self._set_role, name))

    def _menu(
        self, index: QModelIndex, choices: Mapping[str, str], pick: Callable[[str], object]
    ) -> None:
        place = self.viewport().mapToGlobal(self.visualRect(index).bottomLeft())
        popup(self, place, ((text, partial(pick, key)) for key, text in choices.items()))

    def _set_role(self, name: str, role: str) -> None:
        bench = self._host.bench
        assert isinstance(bench.study, Study)
        try:
            bench.adopt(with_role(bench.study, self._features(), name, role))
        except UserError as error:
            self._host.complain(error)


def _described(frame: pd.DataFrame) -> list[tuple[str, str, str]]:
    """Each column's name, type and first values."""
    return [
        (
            str(name),
            TYPES[type_of(cells)],
            ",  ".join(show(cell, ".10g") or "blank" for cell in cells.array[:4])[:200],
        )
        for name, cells in frame.items()
    ]
