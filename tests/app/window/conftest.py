import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QFileDialog,
    QLabel,
    QMenu,
    QMessageBox,
    QProgressBar,
    QWidget,
)

from books import policies
from riskbench_app.window.forms.compound import Group
from riskbench_app.window.main import Window
from riskbench_app.window.views.blocks import Blocks
from riskbench_app.window.views.table import TableView

LEFT = Qt.MouseButton.LeftButton
TRIANGLE = """Origin,1,2,3,4,5,6
2018,1000,1810,2190,2350,2410,2420
2019,1100,2100,2480,2700,2750,
2020,950,1650,2030,2160,,
2021,1200,2260,2650,,,
2022,1300,2290,,,,
2023,1250,,,,,
"""


class User:
    """Works the real window by its buttons and keys. Only the system's dialogs are stood in for."""

    def __init__(self, qtbot, monkeypatch, folder):
        self.qtbot, self.folder, self._monkeypatch = qtbot, folder, monkeypatch
        self.clicks, self.asked, self.windows = 0, [], []
        self.answers(None)
        self.launch()

    def launch(self):
        self.window = Window(self.folder / "home")
        self.window.resize(1280, 720)
        self.window.show()
        self.windows.append(self.window)

    @property
    def bench(self):
        return self.window.bench

    @property
    def page(self):
        return self.window.workspace.page

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=240_000)

    def settle(self):
        def quiet():
            blocks = self.all(Blocks) + self.all(Group)
            working = self.window.files.opener.busy or self.window.writing
            if bench := self.bench:
                working = working or bench.loading or bench.running or self.page.later.isActive()
            return not (working or self.all(QProgressBar) or any(b.waiting for b in blocks))

        for _ in range(2):
            self.qtbot.wait(10)
            self.until(quiet)

    def all(self, kind, within=None):
        return [each for each in (within or self.window).findChildren(kind) if each.isVisible()]

    def find(self, name, kind=QWidget, within=None):
        """By what a screen reader would call it."""
        for each in self.all(kind, within):
            words = each.text() if isinstance(each, QAbstractButton) else ""
            if name in (words.strip(), each.accessibleName()):
                return each
        raise AssertionError(f"Nothing called {name!r} is in view: {self.words()}")

    def words(self):
        return "\n".join(label.text() for label in self.all(QLabel))

    def table(self, title):
        return self.find(title, TableView).shown()

    def click(self, name, kind=QWidget, within=None, wait=True):
        self.clicks += 1
        self.qtbot.mouseClick(self.find(name, kind, within), LEFT)
        self.settle() if wait else self.qtbot.wait(10)

    def go(self, step, view=None):
        self.qtbot.mouseClick(self.window.workspace.steps[step], LEFT)
        self.settle()
        if view:
            self.view(view)

    def view(self, title):
        contents = self.page.contents
        (item,) = contents.findItems(title, Qt.MatchFlag.MatchExactly)
        contents.scrollToItem(item)
        self.qtbot.mouseClick(contents.viewport(), LEFT, pos=contents.visualItemRect(item).center())
        self.settle()

    def type(self, field, text):
        line = self.find(field) if isinstance(field, str) else field
        line.selectAll()
        self.qtbot.keyClick(line, Qt.Key.Key_Delete)
        self.qtbot.keyClicks(line, text)
        self.qtbot.keyClick(line, Qt.Key.Key_Return)
        self.settle()

    def pick(self, field, text):
        combo = self.find(field) if isinstance(field, str) else field
        assert combo.findText(text) >= 0
        combo.setCurrentText(text)
        combo.activated.emit(combo.currentIndex())
        self.settle()

    def from_popup(self, text):
        menu = QApplication.activePopupWidget()
        assert isinstance(menu, QMenu)
        action = next(action for action in menu.actions() if action.text().startswith(text))
        self.qtbot.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())
        self.settle()

    def command(self, name):
        action = self.window.menus.actions[name]
        assert action.isEnabled()
        action.trigger()
        self.settle()

    def chooses(self, path):
        """What the next file dialog gives."""
        for dialog in ("getOpenFileName", "getSaveFileName"):
            self._monkeypatch.setattr(QFileDialog, dialog, lambda *_: (str(path), ""))
        return path

    def answers(self, answer):
        """The button pressed in the next message box."""

        def press(box):
            self.asked.append(box.text())
            next(b for b in box.buttons() if b.text() == (answer or "Cancel")).click()

        self._monkeypatch.setattr(QMessageBox, "exec", press)

    def open(self, path):
        self.chooses(path)
        self.command("Open")

    def enter_only(self, *names):
        self.bench.edit(["models"], {name: {} for name in names})
        self.settle()


@pytest.fixture
def user(qtbot, monkeypatch, tmp_path):
    user = User(qtbot, monkeypatch, tmp_path)
    yield user
    user.answers("Don't save")
    for window in user.windows:
        assert window.close()
        window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture
def book(tmp_path):
    path = tmp_path / "book.csv"
    policies(600).drop(columns=["Amount", "Premium"]).to_csv(path, index=False)
    return path


@pytest.fixture
def triangle(tmp_path):
    path = tmp_path / "triangle.csv"
    path.write_text(TRIANGLE)
    return path


@pytest.fixture
def ran(user, book):
    """The window after a run of the GLM."""
    user.open(book)
    user.enter_only("glm")
    user.click("Run")
    return user
