import re
import subprocess
import sys

import pytest

from books import policies
from riskbench.plugins import discovery
from rogues import installed, model
from running import FREQUENCY, environment, riskbench

UNLOADABLE = {
    "raises": ("import no_such_library", "No module named 'no_such_library'"),
    "exits": ("raise SystemExit(3)", r"called exit\(3\)"),
    "quits": ("import os; os._exit(0)", "ended its process"),
    "crashes": ("import ctypes; ctypes.string_at(0)", r"crashed \(Segmentation fault"),
    "misspells": (model("typo", hook="riskbench_modles"), 'Did you mean "riskbench_models"'),
    "clashes": (model("glm"), 'already taken by the plugin "glm"'),
    "future": (model("future") + "RISKBENCH_API = 99", "needs plugin API 99"),
    "forgets": (model("forgets").replace("@hook", ""), "offers nothing"),
}
OPEN_THE_WINDOW = """
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from riskbench.plugins.registry import registry
from riskbench_app.window.launch import launch

def report():
    print(sum(bool(plugin.failure) for plugin in registry().plugins), "failed;",
          sum(widget.isVisible() for widget in QApplication.topLevelWidgets()), "open")
    QApplication.quit()

original = QApplication.exec
QApplication.exec = lambda *_: (QTimer.singleShot(200, report), original())[1]
launch(None)
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    sources = {name: source for name, (source, _) in UNLOADABLE.items()}
    return installed(
        sources | {"sound": "print('hello')\n" + model("sound")}, tmp_path_factory.mktemp("rogues")
    )


@pytest.fixture
def book(tmp_path):
    policies(300).to_csv(path := tmp_path / "book.csv", index=False)
    return path


def test_each_failure_to_load_is_listed_with_its_cause(site):
    listing = riskbench("plugins", "list", PYTHONPATH=site).stdout
    for name, (_, cause) in UNLOADABLE.items():
        assert re.search(rf"{name} \(rogues-gallery 2.5\): FAILED\n.*{cause}", listing), name
    assert "sound (rogues-gallery 2.5): enabled\n    models: sound" in listing
    assert "hello" not in listing


def test_the_others_still_run(site, book):
    done = riskbench("compare", book, *FREQUENCY, "--models", "glm,sound", PYTHONPATH=site)
    assert done.returncode == 0
    assert re.search("^ ?sound ", done.stdout, re.MULTILINE)


def test_the_window_still_opens(site):
    command = [sys.executable, "-c", OPEN_THE_WINDOW]
    done = subprocess.run(
        command, env=environment(PYTHONPATH=site), capture_output=True, text=True, timeout=200
    )
    assert f"{len(UNLOADABLE)} failed; 1 open" in done.stdout


def test_an_import_that_hangs_is_given_up(tmp_path, monkeypatch):
    (path := tmp_path / "slow.py").write_text("import time; time.sleep(600)")
    monkeypatch.setattr(discovery, "IMPORT_SECONDS", 0.5)
    plugin = discovery._vetted(discovery.Plugin("slow", discovery.FOLDER, "", str(path)))
    assert "still importing" in plugin.failure


def test_a_single_file_works_until_disabled_and_its_results_outlive_it(tmp_path, book):
    (home := tmp_path / "home" / "plugins").mkdir(parents=True)
    (home / "mine.py").write_text(model("mine") + f"open({str(tmp_path / 'loaded')!r}, 'w')")
    project = tmp_path / "out" / "project.riskbench"

    def run(*arguments):
        return riskbench(*arguments, RISKBENCH_HOME=home.parent)

    assert (
        run(
            "compare", book, *FREQUENCY, "--models", "mine", "--no-report", "--out", project.parent
        ).returncode
        == 0
    )
    assert (
        run("predict", project, book, "--model", "mine", "--out", tmp_path / "a.csv").returncode
        == 0
    )
    run("plugins", "disable", "mine")
    (tmp_path / "loaded").unlink()
    refused = run("predict", project, book, "--model", "mine", "--out", tmp_path / "b.csv")
    assert (refused.returncode, "mine" in refused.stderr) == (2, True)
    assert run("report", project, "--out", tmp_path / "r.pdf").returncode == 0
    assert not (tmp_path / "loaded").exists()


def test_no_code_is_loaded_from_the_folder_of_a_study(book):
    for name in (
        "numpy",
        "psutil",
        "signal",
        "pickle",
        "riskbench_glm",
        "sitecustomize",
        "plugins/a",
    ):
        (path := book.parent / f"{name}.py").parent.mkdir(exist_ok=True)
        path.write_text("open('loaded', 'w')")
    done = riskbench("compare", book.name, *FREQUENCY, "--models", "glm", cwd=book.parent)
    assert done.returncode == 0
    assert not (book.parent / "loaded").exists()
