import threading

import openpyxl
import pandas as pd
import pytest

import riskbench
from books import compared
from riskbench import Control, UserError
from riskbench.saving.files import sheet_names, write_frame
from riskbench.workers import Cancelled

MARKUP = ["=1+1", "{=A1}", "<r>x</r>", "http://example.com", "@home"]


def written(folder, **more):
    return compared(models="mean", out=folder, report=False, **more)


def test_the_saved_study_repeats_a_run_on_a_dataframe(tmp_path):
    first = compared(out=tmp_path, report=False, seed=5)
    again = riskbench.run(tmp_path / "study.toml", out=tmp_path, report=False)
    pd.testing.assert_frame_equal(again.predictions, first.predictions, check_exact=True)
    pd.testing.assert_frame_equal(
        pd.read_parquet(tmp_path / "predictions.parquet"), first.predictions
    )


@pytest.mark.parametrize("name", ["leaderboard.csv", "report.pdf", "study.toml"])
def test_someone_elses_file_is_never_overwritten(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(UserError, match=name):
        written(tmp_path)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "mine")]


def test_an_edited_output_counts_as_the_users(tmp_path):
    written(tmp_path)
    written(tmp_path, seed=2)
    (tmp_path / "leaderboard.csv").write_text("my notes")
    with pytest.raises(UserError, match="changed"):
        written(tmp_path)


def test_an_edited_study_can_run_into_its_own_folder_and_keeps_its_comments(tmp_path):
    written(tmp_path)
    study = tmp_path / "study.toml"
    study.write_text(text := "# Mine\n" + study.read_text().replace("seed = 1", "seed = 3"))
    assert riskbench.run(study, out=tmp_path, report=False).study.seed == 3
    assert study.read_text() == text
    with pytest.raises(UserError, match=r"study\.toml"):
        written(tmp_path)


def test_an_earlier_report_does_not_stay_beside_new_results(tmp_path):
    compared(models="mean", out=tmp_path)
    assert (tmp_path / "report.pdf").exists()
    cancel = threading.Event()
    interrupt = Control(
        progress=lambda step: step.name == "analyses" and cancel.set(), cancel=cancel
    )
    with pytest.raises(Cancelled):
        compared(models="mean", out=tmp_path, seed=2, control=interrupt)
    assert not (tmp_path / "report.pdf").exists()
    assert riskbench.Project.open(tmp_path).study.seed == 2


def test_text_stays_text_in_a_spreadsheet(tmp_path):
    frame = pd.DataFrame({"=Name": MARKUP, "Value": -1.5})
    write_frame(frame, tmp_path / "a.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "a.xlsx").active["A"]
    assert [(c.value, c.data_type, c.hyperlink) for c in cells] == [
        (t, "s", None) for t in ["=Name", *MARKUP]
    ]
    write_frame(frame, tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text().splitlines()[:2] == ["'=Name,Value", "'=1+1,-1.5"]


def test_sheet_names_are_distinct_and_valid():
    names = sheet_names(["Contents", "a/b", "A:B", "x" * 40, "x" * 41, "???", "'"])
    assert len({name.casefold() for name in names} - {"", "contents"}) == 7
    assert all(len(name) <= 31 and not set(name) & set("[]:*?/\\'") for name in names)


def test_a_dataframe_with_numbered_and_mixed_columns_is_saved(tmp_path):
    frame = pd.DataFrame(
        {0: [1.0, 2, 4, 3] * 5, 1: ["a", 7, None, "b"] * 5}, index=range(40, 0, -2)
    )
    first = riskbench.compare(
        frame, task="regression", target="0", models="glm", out=tmp_path, report=False
    )
    pd.testing.assert_frame_equal(
        riskbench.run(tmp_path / "study.toml").predictions, first.predictions
    )


def test_a_long_csv_reads_back_as_a_short_one_does(tmp_path):
    short = pd.DataFrame(
        {
            "=Text": ["=1+1", 'a "b",\nc', None],
            "Level": pd.Categorical(["-5", None, "é"]),
            "Mixed": [1, "two", None],
            "Date": pd.to_datetime(["2020-03-14", None, "1999-12-31"]),
            "Whole": pd.array([1, None, 2**60], dtype="Int64"),
            "Real": [1 / 3, float("nan"), -1e-9],
            "Flag": [True, False, True],
        }
    )
    write_frame(short, tmp_path / "short.csv")
    write_frame(short.iloc[[0, 1, 2] * 20_000], tmp_path / "long.csv")
    first, second = (pd.read_csv(tmp_path / name, nrows=3) for name in ("short.csv", "long.csv"))
    pd.testing.assert_frame_equal(first, second, check_exact=True)
