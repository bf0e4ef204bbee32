"""How soon the window appears beside a bare pyqtgraph one, and its stalls on a large book."""

import os
import subprocess
import sys
import tempfile
import time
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
    ours, bare = (
        best_of(
            lambda code=code: subprocess.run(
                [sys.executable, "-P", "-c", START + code + SHOWN], check=True
            ),
            5,
        )
        for code in (OURS, BARE)
    )
    ratio("First window", ours, "bare pyqtgraph", bare)


class Pulse:
    """A timer that should fire every 5 ms. A longer gap is a stall."""

    def __init__(self):
        from PySide6.QtCore import QEventLoop, Qt, QTimer

        self.loop, self.timer = QEventLoop(), QTimer(interval=5)
        self.timer.setTimerType(Qt.TimerType.PreciseTimer)
        self.timer.timeout.connect(self.beat)
        self.worst = 0.0

    def during(self, name, act, ended):
        self.act, self.ended, self.longest, self.calm = act, ended, 0.0, 0
        self.last = time.perf_counter()
        self.timer.start()
        self.loop.exec()
        self.worst = max(self.worst, self.longest)
        print(f"{name}: longest stall {1000 * self.longest:.0f} ms", flush=True)

    def beat(self):
        now = time.perf_counter()
        self.longest, self.last = max(self.longest, now - self.last), now
        act, self.act = self.act, None
        if act:
            act()
        self.calm = self.calm + 1 if self.ended() else 0
        if self.calm > 30:
            self.timer.stop()
            self.loop.quit()


def stalls(folder, data):
    from PySide6.QtWidgets import QApplication, QFileDialog, QProgressBar

    from riskbench_app.window.launch import open_window

    application = QApplication([])
    window = open_window(folder)
    window.resize(1440, 900)
    application.processEvents()
    pulse = Pulse()

    def idle():
        bench = window.bench
        bars = (bar.isVisible() for bar in window.findChildren(QProgressBar))
        if not bench or window.workspace.page.later.isActive():
            return False
        return not (bench.loading or bench.running or window.writing or any(bars))

    def tour(*steps):
        for step in steps:
            pulse.during(step.capitalize(), lambda step=step: window.workspace.go(step), idle)
            page, seen = window.workspace.page, set()
            while views := [view for view in page.entries() if view not in seen]:
                seen.add(view := views[0])
                pulse.during(f"  {page.entries()[view]}", lambda p=page, v=view: p.open(v), idle)

    def write(command, name):
        QFileDialog.getSaveFileName = lambda *_: (str(folder / name), "")
        pulse.during(command, window.menus.actions[command].trigger, idle)
        assert (folder / name).exists(), window.toast.text

    pulse.during("Opening", lambda: window.files.open(data), idle)
    rows = len(window.bench.loaded.data)
    tour("data", "explore", "models")
    pulse.during("Running", window.workspace.run, idle)
    tour("compare", "explain", "decide", "report")
    write("Report as PDF", "report.pdf")
    write("Workbook", "tables.xlsx")
    write("Save", "work.riskbench")
    window.close()
    print(f"On {rows:,} rows the longest stall was {1000 * pulse.worst:.0f} ms; the limit is 100.")


if __name__ == "__main__":
    if not os.getenv("DISPLAY"):
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as home:
        os.environ["RISKBENCH_HOME"] = home
        first_window()
        stalls(
            Path(home), Path(sys.argv[1]) if sys.argv[1:] else SHARED / "policies/fremtpl2.parquet"
        )
