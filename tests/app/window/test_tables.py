import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QPushButton

from riskbench import Action, Table
from riskbench_app.theme import LIGHT, Palette
from riskbench_app.window.views.table import TableView

ACTION = Action("Use", ("seed",), 2)


@pytest.fixture
def view(qtbot):
    frame = pd.DataFrame({"Name": ["=1+1", "b", "c", "Total"], "Value": [2.123456, np.nan, 1, 0]})
    table = Table("T", frame, formats={"Value": ".1f"}, total_row=True, actions={0: [ACTION]})
    view = TableView(table, Palette([], LIGHT), 10)
    qtbot.addWidget(view)
    view.show()
    return view


def test_sorting_keeps_the_total_last_and_each_action_with_its_row(view, qtbot):
    header = view.horizontalHeader()
    with qtbot.waitSignal(view.model().modelReset):
        place = header.rect().center()
        place.setX(header.sectionPosition(1) + 20)
        qtbot.mouseClick(header.viewport(), Qt.MouseButton.LeftButton, pos=place)
    assert [view.cells.text(row, 1) for row in range(4)] == ["1.0", "2.1", "", "0.0"]
    with qtbot.waitSignal(view.acted) as signal:
        view.indexWidget(view.model().index(1, 2)).findChild(QPushButton).click()
    assert signal.args == [ACTION]


def test_copying_gives_full_precision_and_no_formula(view, qtbot):
    clipboard = QGuiApplication.clipboard()
    with qtbot.waitSignal(clipboard.dataChanged):
        qtbot.keyClick(view, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert clipboard.text().splitlines()[:2] == ["Name\tValue", "'=1+1\t2.123456"]
    view.setCurrentIndex(view.model().index(2, 0))
    with qtbot.waitSignal(clipboard.dataChanged):
        view.copy()
    assert clipboard.text() == "c\n"
