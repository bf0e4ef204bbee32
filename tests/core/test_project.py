import json
import os
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

import riskbench
from books import compared, policies
from riskbench import Project, UserError
from riskbench.plugins.checking.specimens import example_options
from riskbench.plugins.registry import registry
from riskbench.samples import workers_comp

STORED = Path(__file__).parent / "stored"  # Of simulated data. Never write these again.
FULL = "resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))"
SAVE_AGAIN = """
import os, resource, signal, sys
from riskbench import Project, UserError
project = Project.open(sys.argv[1])
project = Project(project.study.edited(["seed"], 99), project.runs)
{trouble}
try:
    project.save(sys.argv[1])
except UserError as error:
    print(error)
"""


@pytest.fixture
def saved(tmp_path):
    results = compared()
    Project(results.study, (results,)).save(path := tmp_path / "book.riskbench")
    return path


def rewritten(path, change):
    with ZipFile(path) as archive:
        parts = {name: change(name, archive.read(name)) for name in archive.namelist()}
    with ZipFile(path, "w") as archive:
        for name, data in parts.items():
            archive.writestr(name, data)


def test_every_model_reopens_with_identical_numbers_and_predictions(tmp_path):
    models = {
        id: example_options(m.options)
        for id, m in registry().models.items()
        if "pure-premium" in m.tasks
    }
    book, new = (
        policies(rows, seed).assign(Tariff=lambda b: b["Premium"])
        for rows, seed in [(700, 0), (50, 1)]
    )
    results = compared("pure-premium", models, book, holdout=0.3)
    assert not results.failures
    Project(results.study, (results,)).save(path := tmp_path / "all.riskbench")
    reopened = Project.open(path).results()
    pd.testing.assert_frame_equal(reopened.leaderboard, results.leaderboard, check_exact=True)
    for id in models:
        held_out = riskbench.predict(reopened, book.take(results.held_out), id)[id]
        np.testing.assert_allclose(held_out, results.predictions[id], rtol=1e-6)
        np.testing.assert_array_equal(
            riskbench.predict(reopened, new, id)[id], riskbench.predict(results, new, id)[id]
        )


@pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals and limits")
@pytest.mark.parametrize(
    ("trouble", "said"),
    [
        (
            "signal.signal(signal.SIGXFSZ, lambda *_: os.kill(os.getpid(), 9)); " + FULL,
            "",
        ),
        (FULL, "cannot be written"),
    ],
    ids=["killed", "disk full"],
)
def test_a_failed_save_leaves_the_last_one_whole(saved, trouble, said):
    before = saved.read_bytes()
    script = SAVE_AGAIN.format(trouble=trouble)
    done = subprocess.run([sys.executable, "-c", script, saved], capture_output=True, text=True)
    assert (done.returncode, said in done.stdout) == (0 if said else -9, True)
    assert saved.read_bytes() == before
    deadline = time.monotonic() + 20
    while len(list(saved.parent.iterdir())) > 1 and time.monotonic() < deadline:
        time.sleep(0.05)
    assert list(saved.parent.iterdir()) == [saved]


def test_a_changed_part_is_noticed(saved):
    rewritten(saved, lambda name, data: data + b" " if name == "study.toml" else data)
    with pytest.raises(UserError, match="damaged"):
        Project.open(saved)


@pytest.mark.parametrize("kept", [0, 0.5, 0.99])
def test_a_cut_file_is_noticed(saved, kept):
    data = saved.read_bytes()
    saved.write_bytes(data[: int(kept * len(data))])
    with pytest.raises(UserError, match="damaged"):
        Project.open(saved)


def test_a_newer_format_asks_for_an_update(saved):
    def newer(name, data):
        return json.dumps(json.loads(data) | {"format": 99}) if name == "manifest.json" else data

    rewritten(saved, newer)
    with pytest.raises(UserError, match="newer Riskbench"):
        Project.open(saved)


def test_a_stored_project_of_every_model_still_gives_its_predictions():
    results = Project.open(STORED / "format-1-models.riskbench").results()
    held_out = results.book.frame.take(results.held_out)
    assert len(results.finishers) == 21
    for name in results.entries:
        priced = riskbench.predict(results, held_out, name)[name]
        np.testing.assert_allclose(priced, results.predictions[name], rtol=1e-6)
    assert not any(section.failure for section in riskbench.analyse(results).values())


def test_a_stored_project_of_every_reserving_method_still_opens():
    reserves = Project.open(STORED / "format-1-reserves.riskbench").latest()
    again = riskbench.run(
        reserves.study, data=workers_comp.simulate(), models="chain-ladder,cape-cod"
    )
    assert reserves.totals["model"].nunique() == 13
    stored, fresh = (
        run.totals.query("model == 'chain-ladder'")["reserve"] for run in (reserves, again)
    )
    np.testing.assert_allclose(stored, fresh)
    assert not any(section.failure for section in riskbench.analyse(reserves).values())


def test_runs_on_one_book_store_its_rows_once(tmp_path):
    first = compared(models="mean", frame=policies(20_000), holdout=0.1)
    second = replace(first, finished="later")
    sizes = []
    for runs in [(first,), (first, second)]:
        Project(first.study, runs).save(path := tmp_path / "history.riskbench")
        sizes.append(path.stat().st_size)
    assert sizes[1] < 1.05 * sizes[0]
    earlier, later = Project.open(path).runs
    assert (earlier.finished, later.finished) == (first.finished, "later")
    pd.testing.assert_frame_equal(later.book.frame, first.book.frame)


def test_a_stored_history_of_two_runs_still_gives_its_predictions():
    first, second = Project.open(STORED / "format-2-history.riskbench").runs
    assert (list(first.entries), list(second.entries)) == (["mean", "glm"], ["mean", "glm", "tree"])
    for name in second.entries:
        priced = riskbench.predict(second, first.book.frame.take(second.held_out), name)[name]
        np.testing.assert_allclose(priced, second.predictions[name], rtol=1e-6)
