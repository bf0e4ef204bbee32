import os
import subprocess
import sys
import threading
import weakref

import numpy as np

from riskbench import Project
from riskbench_app.window.recovery import remains

CRASH = """
import os, sys
from pathlib import Path
from PySide6.QtWidgets import QApplication
application = QApplication([])
from riskbench_app.window.launch import open_window
home, book = map(Path, sys.argv[1:])
window = open_window(home)
assert "pandas" not in sys.modules

def until(condition):
    import time
    while not condition():
        application.processEvents()
        time.sleep(0.01)

window.files.open(book)
until(lambda: window.bench and not window.bench.loading)
window.bench.edit(["models"], {"glm": {}})
window.workspace.run()
until(lambda: window.bench.run)
window.bench.edit(["report", "author"], "Pricing")
until(lambda: list(home.glob("recovery/*/runs.riskbench")))
print(*sorted({"scipy", "sklearn", "lightgbm", "numba"} & sys.modules.keys()), end="", flush=True)
os._exit(9)
"""


def test_work_survives_a_crash_of_a_window_that_imported_no_modelling_library(user, book):
    home = user.folder / "home"
    crash = subprocess.run(
        [sys.executable, "-c", CRASH, home, book], capture_output=True, timeout=240
    )
    assert (crash.returncode, crash.stdout) == (9, b""), crash.stderr.decode()
    user.launch()
    user.click("Recover")
    assert user.bench.study.report.author == "Pricing"
    assert list(user.table("Leaderboard")["Model"]) == ["GLM", "Mean"]
    assert user.bench.unsaved
    assert not remains(home / "recovery")  # It is this window's now.


def test_closing_with_unsaved_work_asks(ran):
    assert not ran.window.close()
    assert ran.asked == ["Save book first?"]
    ran.answers("Save")
    ran.chooses(ran.folder / "absent" / "work.riskbench")
    ran.window.close()
    ran.settle()
    assert ran.window.isVisible()
    assert "cannot be written" in ran.window.toast.text

    ran.until(lambda: list(ran.window.preferences.recovery.glob("*/runs.riskbench")))
    path = ran.chooses(ran.folder / "work.riskbench")
    ran.window.close()
    ran.until(lambda: not ran.window.isVisible())
    assert len(Project.open(path).runs) == 1
    assert not list(ran.window.preferences.recovery.iterdir())


def test_closing_does_not_wait_for_a_slow_autosave_and_leaves_none_of_it(user, book, monkeypatch):
    begun, released = threading.Event(), threading.Event()
    monkeypatch.setattr(Project, "save", lambda *_: (begun.set(), released.wait(20)))
    user.open(book)
    user.enter_only("mean")
    user.click("Run")
    user.until(begun.is_set)
    user.answers("Don't save")
    user.command("Close project")
    recovery = user.window.preferences.recovery
    assert list(recovery.iterdir())
    assert not remains(recovery)
    released.set()
    user.until(lambda: not list(recovery.iterdir()))


def test_a_project_reopens_without_its_data_and_the_file_can_be_relinked(ran, book):
    path = ran.chooses(ran.folder / "work.riskbench")
    ran.command("Save")
    ran.command("Close project")
    moved = book.rename(ran.folder / "moved.csv")
    ran.open(path)
    assert len(ran.table("Leaderboard")) == 2
    assert "book.csv has moved" in ran.words()
    ran.go("data")
    ran.chooses(moved)
    ran.click("Find the file…")
    assert ran.bench.study.source.path == moved
    assert "has moved" not in ran.words()
    assert not ran.bench.stale


def test_the_window_holds_one_copy_of_a_book_and_none_once_it_is_closed(ran):
    path = ran.chooses(ran.folder / "work.riskbench")
    ran.command("Save")
    closed = weakref.ref(ran.bench.run.data)
    ran.open(path)
    ran.until(lambda: closed() is None)
    as_read, as_run = ran.bench.loaded.dataset.frame, ran.bench.run.data.frame
    assert np.shares_memory(as_read["Age"].to_numpy(), as_run["Age"].to_numpy())

    ran.bench.edit(["source", "filters"], ["Age > 25"])
    ran.go("explore")
    filtered = weakref.ref(ran.bench.loaded.data)
    ran.go("data")
    ran.bench.edit(["source", "filters"], ["Age > 30"])
    ran.until(lambda: filtered() is None)


def test_a_changed_data_file_is_noticed(ran, book):
    book.write_text("\n".join(book.read_text().splitlines()[:-50]))
    os.utime(book, (1, 1))
    ran.bench.reload()
    ran.go("data")
    assert "has changed since the last run" in ran.words()
    ran.click("Run again")
    assert len(ran.bench.run.data) == 550
    assert not ran.bench.stale


def test_the_theme_and_recent_files_are_remembered(user, book):
    user.open(book)
    user.command("Dark theme")
    user.window.close()
    user.launch()
    assert user.window.theme.dark
    user.click("book.csv")
    assert user.bench.name == "book"


def test_a_reopened_project_still_has_the_outcomes_after_its_valuation(user, triangle):
    user.open(triangle)
    user.enter_only("chain-ladder")
    user.type("As of", "2022")
    user.click("Run")
    path = user.chooses(user.folder / "work.riskbench")
    user.command("Save")
    user.open(path)
    assert user.bench.loaded.data.paid[0, 0, -1] == 2420
    assert not user.bench.stale
