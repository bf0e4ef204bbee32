import subprocess
import sys
import threading
from functools import partial
from pathlib import Path

import pandas as pd
import psutil
import pytest

from books import policies
from riskbench import Project
from riskbench.workers import Cancelled, Workers
from rogues import installed, model
from running import COMMAND, FREQUENCY, environment, riskbench, until

# Native code that holds the interpreter's lock, and ignores a polite request to stop.
STUCK = "signal.signal(signal.SIGTERM, signal.SIG_IGN); re.match('(a*)*b', 'a' * 99)"
ROGUES = {
    "raises": ({"fit": "raise ValueError('no luck')"}, "ValueError: no luck"),
    "exits": ({"fit": "sys.exit(4)"}, "called exit(4)"),
    "segfaults": ({"fit": "ctypes.string_at(0)"}, "crashed (Segmentation fault"),
    "hoards": (
        {"fit": "held = [np.ones(10**7) for _ in range(25)]; time.sleep(9)"},
        "memory limit of 1 GB",
    ),
    "meddles": ({"fit": "train.rate[0] += 1"}, "changed the rows"),
    "nan": ({"predict": "np.full(len(rows), np.nan)"}, "such as nan"),
    "negative": ({"predict": "np.full(len(rows), -1)"}, "such as -1"),
    "short": ({"predict": "np.ones(3)"}, "shape (3,)"),
    "once": ({"fit": "assert len(train) != 151, 'one fold'"}, "one fold"),
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    sources = {name: model(name, **source) for name, (source, _) in ROGUES.items()}
    sources["prints"] = model("prints", fit="print('chatter'); os.write(1, b'chatter')")
    sources["hangs"] = model("hangs", fit=f"open(os.getenv('STARTED', os.devnull), 'w'); {STUCK}")
    sources["careless"] = model(
        "careless", fit="return Fitted(train.rate.mean() * np.random.uniform(0.99, 1))"
    )
    return installed(sources, tmp_path_factory.mktemp("rogues"))


@pytest.fixture
def compare(tmp_path):
    policies(301).to_csv(tmp_path / "book.csv", index=False)
    return [
        "compare",
        str(tmp_path / "book.csv"),
        *FREQUENCY,
        "--folds",
        "2",
        "--out",
        str(tmp_path / "out"),
    ]


def gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_each_is_reported_with_its_cause_while_the_others_finish(site, compare, tmp_path):
    models = ",".join([*ROGUES, "prints", "glm"])
    done = riskbench(*compare, "--models", models, "--set", "limits.memory=1", PYTHONPATH=site)
    assert done.returncode == 1
    board = pd.read_csv(tmp_path / "out/leaderboard.csv", index_col="model", keep_default_na=False)
    for name, (_, cause) in ROGUES.items():
        assert board.loc[name, ["status", "deviance"]].tolist() == ["failed", ""]
        assert cause in board.loc[name, "reason"]
        assert f"Failed: {name}. {board.loc[name, 'reason']}" in done.stderr
    assert set(board.query("status == 'ok'").index) == {"mean", "prints", "glm"}
    assert "chatter" not in done.stdout
    assert (tmp_path / "out/report.pdf").exists()


def test_one_that_hangs_is_stopped_at_the_time_limit(site, compare):
    done = riskbench(
        *compare, "--models", "hangs", "--set", "limits.seconds=12", "--no-report", PYTHONPATH=site
    )
    assert "Failed: hangs. It was stopped at the time limit of 12 seconds." in done.stderr
    assert "Mean: done" in done.stderr


def test_a_killed_run_leaves_no_process_or_file_and_the_last_project_whole(site, compare, tmp_path):
    riskbench(*compare, "--models", "mean", "--no-report")
    (temporary := tmp_path / "temporary").mkdir()
    variables = environment(PYTHONPATH=site, TMPDIR=temporary, STARTED=tmp_path / "started")
    with subprocess.Popen(
        [*COMMAND, *compare, "--models", "hangs"], env=variables, stderr=subprocess.DEVNULL
    ) as run:
        assert until((tmp_path / "started").exists)
        children = psutil.Process(run.pid).children(recursive=True)
        assert any(temporary.iterdir())
        run.kill()
    assert until(lambda: all(map(gone, children)) and not any(temporary.iterdir()))
    assert list(Project.open(tmp_path / "out/project.riskbench").results().entries) == ["mean"]


@pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX signals")
def test_cancel_stops_native_code(tmp_path):
    note, cancel = tmp_path / "pid", threading.Event()
    job = partial(
        exec,
        f"import os, re, signal; open({str(note)!r}, 'w').write(str(os.getpid())); {STUCK}",
    )
    threading.Thread(
        target=lambda: (until(lambda: note.exists() and note.read_text()), cancel.set())
    ).start()
    with Workers(1) as workers:
        with pytest.raises(Cancelled):
            list(workers.run({"stuck": job}, cancel))
        assert until(lambda: not psutil.pid_exists(int(note.read_text())))
        assert dict(workers.run({"next": partial(Path, "a")})) == {"next": Path("a")}


def test_the_suite_catches_what_a_run_cannot(site):
    done = riskbench("plugins", "check", "careless", PYTHONPATH=site)
    assert done.returncode == 1
    assert "FAILED  careless respects weights" in done.stdout
    assert "FAILED  careless repeats with the same seed" in done.stdout
    assert "passed  careless saves and loads" in done.stdout
    assert 'It printed "chatter' in riskbench("plugins", "check", "prints", PYTHONPATH=site).stdout
