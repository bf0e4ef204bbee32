import openpyxl
import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QFileDialog,
    QInputDialog,
    QLineEdit,
    QMessageBox,
    QProgressBar,
)

from books import policies
from riskbench import predict
from riskbench.blocks import HeatMap
from riskbench_app.window.views.chart import ChartView
from riskbench_app.window.views.table import TableView


def test_a_change_marks_results_stale_and_a_rerun_fits_only_what_changed(ran):
    first = ran.bench.run
    ran.go("models")
    ran.click("Enter Regression tree")
    assert "Results are out of date" in ran.words()
    ran.click("Run again")
    assert "out of date" not in ran.words()
    assert ran.bench.run.entries["glm"].predicted is first.entries["glm"].predicted
    assert "Regression tree" in list(ran.table("Leaderboard")["Model"])

    ran.go("history")
    ran.until(lambda: "Scoring" not in ran.words())
    assert ran.table("What changed").to_numpy().tolist() == [
        ["Regression tree", "Not entered", "Entered"]
    ]
    ran.command("Undo")
    assert ran.bench.run is first
    assert not ran.bench.stale
    ran.command("Redo")
    assert "tree" in ran.bench.run.entries


def test_cancel_stops_a_run_and_keeps_the_last_results(ran):
    first = ran.bench.run
    ran.go("models", "Validation")
    ran.type("Folds", "300")
    ran.type("Repeats", "5")
    ran.click("Run again", wait=False)
    ran.until(lambda: "of 1,501 fits" in ran.words())
    ran.click("Cancel")
    assert ran.bench.runs == (first,)
    assert len(ran.table("Leaderboard")) == 2


def test_a_contender_is_duplicated_and_renamed_and_its_blend_follows(user, book):
    user.open(book)
    user.bench.edit(
        ["models"], {"glm": {"numeric": "linear"}, "blend": {"members": ["glm", "tree"]}}
    )
    user.go("models")
    user.click("GLM")
    user.click("Duplicate")
    assert user.bench.study.models["GLM 2"] == {"id": "glm", "numeric": "linear"}
    user.click("GLM")
    user.click("Rename…")
    line = user.all(QLineEdit, user.all(QDialog)[0])[0]
    user.type(line, "GLM 2")
    assert "a name of its own" in user.words()
    user.type(line, "R&D <b>")
    assert user.bench.study.contenders()["blend"].members == ("R&D <b>", "tree")


def test_a_model_that_needs_a_setting_says_so_and_holds_up_the_run(user, book):
    user.open(book)
    user.go("models")
    user.click("Enter Existing prediction")
    user.click("Run")
    assert user.page.step == "models"
    assert "This needs a value." in user.words()
    user.pick("Column", "Power")
    assert "cannot run yet" not in user.words()


def test_excluding_a_link_ratio_asks_why_and_reruns(user, triangle):
    user.open(triangle)
    user.enter_only("chain-ladder")
    user.click("Run")
    before = user.bench.run.totals["reserve"][0]
    user.go("decide", "Link ratios and factors")
    ratios = next(view for view in user.all(ChartView) if isinstance(view.block, HeatMap))
    user.qtbot.keyClick(ratios, Qt.Key.Key_Right)
    user.qtbot.keyClick(ratios, Qt.Key.Key_Return)
    user.from_popup("Exclude")
    user.type(user.all(QLineEdit, user.all(QDialog)[0])[0], "One large claim")
    assert user.bench.study.judgement.exclusions[0].reason == "One large claim"
    assert user.bench.run.totals["reserve"][0] != before
    assert user.page.step == "decide"


def test_a_quote_follows_its_form_with_no_refit(ran):
    ran.go("decide", "Quote a new risk")
    ran.click("Start from a typical risk")
    ran.until(lambda: "prices this risk" in ran.words())
    ran.pick("Region", "East")
    east = ran.table("Quotes")["Price"][0]
    ran.pick("Region", "West")
    assert ran.table("Quotes")["Price"][0] > east
    assert not ran.bench.stale


def test_rating_tables_are_exported_and_a_section_can_be_left_out(ran):
    ran.go("report")
    path = ran.chooses(ran.folder / "rates.xlsx")
    ran.click("Rating tables…")
    assert any("Region" in name for name in openpyxl.load_workbook(path).sheetnames)
    ran.page.tabs.setCurrentIndex(1)
    ran.page.boxes["lift"].click()
    assert ran.bench.study.report.omit == ("lift",)


def test_a_file_of_new_risks_is_priced_and_held_out_predictions_are_exported(ran, monkeypatch):
    risks = policies(20).assign(Region="Atlantis")
    risks.to_csv(source := ran.folder / "new.csv", index=False)
    prices = ran.chooses(ran.folder / "prices.csv")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(source), ""))
    monkeypatch.setattr(QInputDialog, "getItem", lambda *_, **__: ("GLM", True))
    ran.command("Prices for a file of new risks")
    assert list(pd.read_csv(prices)["glm"]) == pytest.approx(
        list(predict(ran.bench.run, risks, "glm")["glm"])
    )
    assert "Region" in ran.all(QMessageBox)[0].informativeText()
    ran.all(QMessageBox)[0].close()

    table = ran.chooses(ran.folder / "held-out.parquet")
    ran.command("Output table")
    pd.testing.assert_frame_equal(pd.read_parquet(table), ran.bench.run.predictions)


def test_the_forest_analyses_are_not_listed_without_a_forest(ran):
    ran.go("explain")
    titles = ran.page.entries().values()
    assert "Feature importance" in titles
    assert not any("Forest" in title for title in titles)


def test_a_quote_takes_a_date_as_text(user, book):
    days = pd.date_range("2001-01-01", periods=300, freq="9D").repeat(2)
    pd.read_csv(book).assign(Licensed=days).to_csv(book, index=False)
    user.open(book)
    user.enter_only("glm")
    user.bench.edit(["roles", "features"], ["Age", "Licensed"])
    user.settle()
    user.click("Run")
    user.go("decide", "Quote a new risk")
    user.type("Licensed", "2005-03-01")
    assert "2005-03-01" in list(user.table("The risk")["Value"])


def test_a_method_is_selected_for_an_origin_from_a_menu(user, triangle):
    user.open(triangle)
    user.click("Run")
    user.go("compare", "Reserves by origin")
    user.click("Select…", wait=False)
    user.from_popup("Select Bootstrap")
    assert "Origin: 2018 · Method: Bootstrap" in user.words()
    user.type(user.all(QLineEdit, user.all(QDialog)[0])[0], "For its range")
    (selection,) = user.bench.study.judgement.selections
    assert (selection.origin, selection.method) == ("2018", "bootstrap")


def test_a_slow_analysis_waits_to_be_asked_shows_progress_and_can_be_cancelled(user, book):
    user.open(book)
    user.bench.edit(["models"], {"forest": {"trees": 20}})
    user.click("Run")
    user.go("explain")
    user.view("Forest stability")
    user.type("Repeats", "1000")
    user.click("Run it", wait=False)
    user.until(lambda: any(bar.value() > 0 for bar in user.all(QProgressBar)))
    user.click("Cancel")
    user.type("Repeats", "3")
    user.click("Run it")
    assert user.all(ChartView) or user.all(TableView)
    assert user.bench.study.analyses == {"forest-stability": {"repeats": 3}}
