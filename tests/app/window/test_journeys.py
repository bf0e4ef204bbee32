import importlib
from functools import partial

import openpyxl
import pandas as pd
import pytest
from pypdf import PdfReader
from PySide6.QtPdfWidgets import QPdfView

import riskbench
from riskbench.formats import show
from riskbench.samples import SAMPLES


def printed(path):
    return " ".join(PdfReader(path).pages[0].extract_text().replace("\u200b", "").split())


@pytest.mark.parametrize("kind", ["book", "triangle"])
def test_two_clicks_lead_from_a_file_to_a_verdict_that_the_pdf_repeats(user, kind, request):
    user.chooses(request.getfixturevalue(kind))
    user.click("Open a file…")
    user.click("Run")
    assert user.clicks == 2
    assert user.page.step == "compare"
    assert not user.bench.run.failures
    assert user.bench.run.verdict() in " ".join(user.words().split())
    assert len(user.table("Leaderboard")) == len(user.bench.run.labels) > 2

    user.go("report")
    assert user.all(QPdfView)[0].document().pageCount() > 2
    report = user.chooses(user.folder / "report.pdf")
    user.click("Export PDF…")
    assert user.bench.run.verdict() in printed(report)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_goes_through_every_step_then_saves_reopens_and_exports(user, name, monkeypatch):
    simulator = importlib.import_module(f"riskbench.samples.{SAMPLES[name].simulator}")
    if (rows := len(simulator.simulate())) > 1000:
        monkeypatch.setattr(simulator, "simulate", partial(simulator.simulate, rows // 40))
    user.click(SAMPLES[name].title)
    if "validation" in type(user.bench.study).model_fields:
        user.go("models", "Validation")
        user.type("Folds", "2")
    user.click("Run")
    assert not user.bench.run.failures
    board = user.table("Leaderboard")

    for step in user.window.workspace.steps:
        user.go(step)
        seen = set()
        while views := [title for title in user.page.entries().values() if title not in seen]:
            seen.add(views[0])
            if user.page.contents.isVisible():
                user.view(views[0])
            assert "could not" not in user.words()
        assert user.page.body.held is not None
        assert not user.window.toast.isVisible(), user.window.toast.text

    project = user.chooses(user.folder / "work.riskbench")
    user.command("Save")
    user.command("Close project")
    user.click(project.name)
    pd.testing.assert_frame_equal(user.table("Leaderboard"), board)

    report = user.chooses(user.folder / "report.pdf")
    user.command("Report as PDF")
    workbook = user.chooses(user.folder / "tables.xlsx")
    user.command("Workbook")
    study = user.chooses(user.folder / "study.toml")
    user.command("Study")
    score = board.columns[1]
    spec = user.bench.run.standings().formats.get(score, "")
    sheets = openpyxl.load_workbook(workbook, read_only=True)
    cells = [c for sheet in sheets.worksheets[:3] for row in sheet.values for c in row]
    for value in board[score]:
        assert show(value, spec) in printed(report)
        assert pytest.approx(value, rel=1e-12) in cells
    assert list(riskbench.run(study).standings().frame[score]) == list(board[score])
