import pandas as pd
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QGuiApplication
from PySide6.QtWidgets import QLineEdit, QTabWidget

from books import policies
from riskbench import ReservingStudy
from riskbench_app.window.pages.columns import ROLE, TYPE


def change(user, name, place, choice):
    view = user.find("Columns")
    cell = view.model().index(list(view.shown()["Column"]).index(name), place)
    user.qtbot.mouseClick(
        view.viewport(), Qt.MouseButton.LeftButton, pos=view.visualRect(cell).center()
    )
    user.from_popup(choice)


def test_roles_are_proposed_and_a_click_changes_a_role_or_a_type(user, book):
    user.open(book)
    roles = user.table("Columns").set_index("Column")["Role"].str.strip()
    assert (roles["Claims"], roles["Exposure"], roles["Fuel"]) == ("Target", "Exposure", "Feature")
    change(user, "Fuel", ROLE, "Ignored")
    change(user, "Power", TYPE, "Factor")
    assert "Fuel" not in user.bench.loaded.data.roles.features
    assert user.bench.loaded.data.frame["Power"].dtype == "category"
    change(user, "Claims", ROLE, "Feature")
    assert "needs a target" in user.window.toast.text


def test_bad_rows_are_named_and_go_only_when_the_user_says_so(user):
    frame = policies(300)
    frame.loc[9, "Exposure"] = -1
    frame.to_csv(path := user.folder / "bad.csv", index=False)
    user.open(path)
    user.click("Run")
    assert user.bench.run is None
    assert "Line 11" in user.words()
    user.click("Drop the bad rows")
    assert len(user.bench.loaded.data) == 299
    user.command("Undo")
    assert user.bench.loaded.data is None


def test_a_filter_and_a_derived_column_reach_the_rows(user, book):
    user.open(book)
    user.all(QTabWidget)[0].setCurrentIndex(2)
    filters, derived = user.find("Filters"), user.find("Derived columns")
    user.click("+ Add", within=filters)
    user.type(user.all(QLineEdit, filters)[0], "Age >= 50")
    user.click("+ Add", within=derived)
    name, formula = user.all(QLineEdit, derived)
    user.type(name, "Double")
    user.type(formula, "Power * 2")
    user.view("Rows as read")
    rows = user.table("Rows as read")
    assert len(rows) == (pd.read_csv(book)["Age"] >= 50).sum()
    assert rows["Double"].equals(rows["Power"] * 2)


def test_changing_the_task_proposes_its_roles(user):
    policies(600).to_csv(path := user.folder / "book.csv", index=False)
    user.open(path)
    user.pick("What to predict", "Claim severity")
    roles = user.bench.study.roles
    assert (user.bench.study.task, roles.target, roles.counts) == ("severity", "Amount", "Claims")


def test_pasted_cells_and_a_dropped_file_both_open(user, triangle, book):
    QGuiApplication.clipboard().setText(triangle.read_text().replace(",", "\t"))
    user.click("Paste from a spreadsheet")
    assert type(user.bench.study) is ReservingStudy
    assert user.table("Triangle as read").iloc[0, -1] == 2420

    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(book)])
    keys = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    user.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, *keys))
    user.settle()
    assert user.bench.study.source.path == book


def test_a_block_of_a_workbook_is_chosen_by_a_click(user, triangle):
    cells = pd.read_csv(triangle, index_col=0)
    with pd.ExcelWriter(path := user.folder / "blocks.xlsx") as writer:
        cells.to_excel(writer, sheet_name="Motor")
        (cells * 3).to_excel(writer, sheet_name="Home")
    user.open(path)
    user.page.open(":file")
    user.click("Home")
    user.view("Triangle as read")
    assert user.bench.loaded.data.paid[0, 0, 0] == 3000


def test_what_cannot_be_opened_gets_a_message_and_costs_nothing(user, book):
    user.open(book)
    (damaged := user.folder / "damaged.riskbench").write_text("not a project")
    user.open(damaged)
    assert "is damaged" in user.window.toast.text
    assert user.bench.name == "book"

    (empty := user.folder / "empty.csv").touch()
    user.open(empty)
    assert "The data cannot be used yet" in user.words()
    assert "Error" not in user.words()
