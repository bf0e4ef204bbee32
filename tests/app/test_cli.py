import subprocess
import sys

import pandas as pd
import pytest

from books import policies
from riskbench_app.cli import main
from running import FREQUENCY, riskbench

TRIANGLE = "Origin,1,2,3,4\n2020,200,310,345,352\n2021,230,335,380,\n2022,215,340,,\n2023,260,,,\n"
COMMON = {"leaderboard.csv", "study.toml", "project.riskbench", "report.pdf", "tables.xlsx"}


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Calls the command in this process, in a folder with a book and a triangle."""
    monkeypatch.chdir(tmp_path)
    policies(600).drop(columns=["Amount", "Premium"]).to_csv("book.csv", index=False)
    (tmp_path / "triangle.csv").write_text(TRIANGLE)

    def call(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(list(arguments))
        return stop.value.code, *capsys.readouterr()

    return call


def files_in(folder):
    return {path.name for path in folder.glob("[!.]*")}


def test_compare_writes_its_files_and_run_repeats_it(run, tmp_path):
    code, out, err = run("compare", "book.csv", *FREQUENCY, "--models", "glm,Banded=glm",
                         "--set", "Banded.numeric=bands", "--seed", "4", "--out", "a")  # fmt: skip
    assert (code, "Banded" in out, "GLM: done" in err, "done" in out) == (0, True, True, False)
    assert files_in(tmp_path / "a") == COMMON | {"predictions.parquet"}
    first = pd.read_parquet("a/predictions.parquet")
    assert list(first) == ["row", "fold", "mean", "glm", "Banded"]
    assert not first["glm"].equals(first["Banded"])

    assert run("run", "a/study.toml", "--no-report", "--out", "b")[0] == 0
    assert files_in(tmp_path / "a") - files_in(tmp_path / "b") == {"report.pdf", "tables.xlsx"}
    pd.testing.assert_frame_equal(pd.read_parquet("b/predictions.parquet"), first, check_exact=True)


def test_a_project_alone_predicts_and_exports(run, tmp_path):
    run("compare", "book.csv", *FREQUENCY, "--models", "glm", "--no-report", "--out", "a")
    (tmp_path / "book.csv").rename(tmp_path / "new.csv")
    predict = ("predict", "a/project.riskbench", "new.csv", "--model", "glm", "--out", "priced.csv")
    assert run(*predict)[0] == 0
    priced = pd.read_csv("priced.csv")
    assert priced["glm"].sum() == pytest.approx(priced["Claims"].sum(), rel=0.01)
    assert (run(*predict)[0], run(*predict, "--replace")[0]) == (2, 0)
    assert run("rates", "a/project.riskbench", "--model", "glm", "--out", "rates")[0] == 0
    assert set(pd.read_csv("rates/Contents.csv")["Sheet"] + ".csv") == files_in(
        tmp_path / "rates"
    ) - {"Contents.csv"}
    assert run("report", "a/project.riskbench", "--out", "again.pdf")[0] == 0
    assert (tmp_path / "again.pdf").read_bytes().startswith(b"%PDF")


def test_reserve_writes_its_files(run, tmp_path):
    assert run("reserve", "triangle.csv", "--models", "chain-ladder", "--out", "a")[0] == 0
    assert files_in(tmp_path / "a") == COMMON | {"reserves.csv", "totals.csv"}
    factors = [985 / 645, 725 / 645, 352 / 345]
    ultimate = 352 + (380 + (340 + 260 * factors[0]) * factors[1]) * factors[2]
    assert pd.read_csv("a/totals.csv")["ultimate"].item() == pytest.approx(ultimate)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (
            ["compare", "book.csv", "--task", "frequency", "--target", "Clams"],
            'Did you mean "Claims"',
        ),
        (["compare", "nowhere.csv", *FREQUENCY], "nowhere.csv"),
        (["compare", "book.csv", *FREQUENCY, "--set", "glm"], "ID.OPTION=VALUE"),
        (["compare", "book.csv", *FREQUENCY, "--set", "gml.numeric=bands"], 'Did you mean "glm"'),
        (["compare", "book.csv", *FREQUENCY, "--folds", "1"], "folds"),
        (["compare", "book.csv", *FREQUENCY, "--out", "book.csv"], "needs a folder"),
        (["compar", "book.csv"], 'Did you mean "compare"'),
        (["run", "book.csv"], "not valid TOML"),
        (["predict", "book.csv", "book.csv", "--out", "a.csv"], "not a Riskbench project"),
        (["sample", "motr"], 'Did you mean "motor"'),
    ],
)
def test_a_mistake_exits_2_with_a_message(run, arguments, words):
    code, out, err = run(*arguments)
    assert (code, out) == (2, "")
    assert words in err


def test_a_report_needs_no_display(tmp_path):
    (tmp_path / "triangle.csv").write_text(TRIANGLE)
    bare = dict.fromkeys(("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"), "")
    assert riskbench("reserve", "triangle.csv", "--out", "a", cwd=tmp_path, **bare).returncode == 0
    assert (tmp_path / "a/report.pdf").exists()


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        ("import riskbench_app.cli", {"numpy", "pandas", "pydantic", "PySide6"}),
        (
            "from riskbench.plugins.registry import registry; registry()",
            {"scipy", "sklearn", "lightgbm", "numba", "PySide6"},
        ),
    ],
)
def test_starting_up_imports_no_modelling_library(code, absent):
    script = f"{code}; import sys; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert not absent & set(loaded.stdout.split())


def test_a_script_needs_no_main_guard(tmp_path):
    (tmp_path / "triangle.csv").write_text(TRIANGLE)
    (tmp_path / "script.py").write_text(
        "import riskbench\nprint('ran')\nprint(riskbench.reserve('triangle.csv').failures)"
    )
    done = subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.stdout, done.stderr) == ("ran\n{}\n", "")
