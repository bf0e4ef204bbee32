"""The window against the same work in Python: its start, each step's time, and its stalls.

python benchmarks/window.py [FILE ...] takes other data. Each side is a fresh process.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from timing import SHARED, best_of, ratio

START = "import os; from PySide6.QtWidgets import QApplication; a = QApplication([]); "
SHOWN = "; a.processEvents(); w.grab(); os._exit(0)"
BARE = "import pyqtgraph; w = pyqtgraph.PlotWidget(); w.plot([1, 3, 2]); w.show()"
OURS = (
    "import riskbench_app.cli; from riskbench_app.window.launch import home, open_window; "
    "w = open_window(home())"
)


def first_window():
    def shown(code):
        subprocess.run([sys.executable, "-P", "-c", START + code + SHOWN], check=True)

    ours, bare = best_of(lambda: shown(OURS), 5), best_of(lambda: shown(BARE), 5)
    ratio("First window", ours, "bare pyqtgraph", bare)


def in_python(data, folder):
    """The seconds that each step takes."""
    seconds, last = {}, time.perf_counter()

    def lap(step):
        nonlocal last
        seconds[step], last = time.perf_counter() - last, time.perf_counter()

    import riskbench
    from riskbench.data.source import Source
    from riskbench.proposing import propose_study

    results = riskbench.run(propose_study(Source(path=data)))
    results.standings()
    lap("File to leaderboard")
    sections = riskbench.analyse(results)
    lap("Every view")
    riskbench.export(results, folder / "report.pdf", sections=sections)
    lap("PDF")
    riskbench.export(results, folder / "tables.xlsx", sections=sections)
    lap("Workbook")
    riskbench.Project(results.study, (results,)).save(folder / "work.riskbench")
    lap("Save")
    riskbench.Project.open(folder / "work.riskbench").latest().standings()
    lap("Reopen")
    return {"seconds": seconds}


class Pulse:
    """A timer that should fire every 5 ms. A longer gap is a stall."""

    def __init__(self):
        from PySide6.QtCore import QEventLoop, Qt, QTimer

        self.loop, self.timer = QEventLoop(), QTimer(interval=5)
        self.timer.setTimerType(Qt.TimerType.PreciseTimer)
        self.timer.timeout.connect(self.beat)
        self.seconds, self.waits, self.stalls = Counter(), {}, {}

    def during(self, step, name, act, ended):
        self.act, self.ended, self.longest, self.calm = act, ended, 0.0, 0
        began = self.last = time.perf_counter()
        self.timer.start()
        self.loop.exec()
        self.stalls[name], self.waits[name] = self.longest, self.calm_since - began
        self.seconds[step] += self.waits[name]

    def beat(self):
        now = time.perf_counter()
        self.longest, self.last = max(self.longest, now - self.last), now
        act, self.act = self.act, None
        if act:
            act()
        self.calm = self.calm + 1 if self.ended() else 0
        if self.calm == 1:
            self.calm_since = time.perf_counter()
        elif self.calm > 3:
            self.timer.stop()
            self.loop.quit()


def in_window(data, folder):
    """The same steps. Each view is also drawn, and opened in turn with no pause to read it."""
    from PySide6.QtWidgets import QApplication, QFileDialog, QProgressBar

    from riskbench_app.window.launch import open_window
    from riskbench_app.window.preparing import importing

    application = QApplication([])
    window, pulse = open_window(folder), Pulse()
    window.resize(1440, 900)
    application.processEvents()

    def idle():
        if importing() or window.files.opener.busy or not (bench := window.bench):
            return False
        if bench.loading or bench.running or window.writing:
            return False
        page = window.workspace.page
        bars = (bar.isVisible() for bar in page.findChildren(QProgressBar))
        return not (page.later.isActive() or page.updating or any(bars))

    def tour(step):
        pulse.during("Every view", step.capitalize(), lambda: window.workspace.go(step), idle)
        page, seen = window.workspace.page, set()
        while views := [view for view in page.entries() if view not in seen]:
            seen.add(view := views[0])
            pulse.during("Every view", page.entries()[view], lambda v=view: page.open(v), idle)

    def write(step, command, name):
        QFileDialog.getSaveFileName = lambda *_: (str(folder / name), "")
        pulse.during(step, step, window.menus.actions[command].trigger, idle)
        assert (folder / name).exists(), window.toast.text

    pulse.during("File to leaderboard", "Open", lambda: window.files.open(data), idle)
    pulse.during("File to leaderboard", "Run", window.workspace.run, idle)
    for step in ("compare", "data", "explore", "models", "explain", "decide"):
        tour(step)
    write("PDF", "Report as PDF", "report.pdf")
    write("Workbook", "Workbook", "tables.xlsx")
    pulse.during("Preview", "Preview", lambda: window.workspace.go("report"), idle)
    write("Save", "Save", "work.riskbench")
    pulse.during("Reopen", "Reopen", lambda: window.files.open(folder / "work.riskbench"), idle)
    window.close()
    return {"seconds": pulse.seconds, "waits": pulse.waits, "stalls": pulse.stalls}


def side_by_side(data):
    def timed(side):
        with tempfile.TemporaryDirectory() as folder:
            command = [sys.executable, __file__, "--side", side.__name__, data, folder]
            return json.loads(subprocess.check_output(command))

    window, python = timed(in_window), timed(in_python)
    for step, seconds in python["seconds"].items():
        ratio(f"{data.name}, {step} in the window", window["seconds"][step], "Python", seconds)
    for name in ("waits", "stalls"):
        worst = Counter(window[name]).most_common(4)
        print(f"Longest {name}:", ", ".join(f"{view} {1000 * s:,.0f} ms" for view, s in worst))


def usual_files(folder):
    import pandas as pd

    book = SHARED / "policies/fremtpl2.parquet"
    policies = pd.read_parquet(book)
    small = policies.sample(400, weights=1 + 5 * policies["ClaimNb"], random_state=0)
    small.to_csv(folder / "400-rows.csv", index=False)
    return [folder / "400-rows.csv", SHARED / "triangles/raa.csv", book]


if __name__ == "__main__":
    if not os.getenv("DISPLAY"):
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    if sys.argv[1:2] == ["--side"]:
        print(json.dumps(globals()[sys.argv[2]](*map(Path, sys.argv[3:]))))
        sys.exit()
    with tempfile.TemporaryDirectory() as home:
        os.environ["RISKBENCH_HOME"] = home
        first_window()
        for data in list(map(Path, sys.argv[1:])) or usual_files(Path(home)):
            side_by_side(data)
