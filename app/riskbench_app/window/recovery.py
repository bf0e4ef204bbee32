"""Autosave. Each open project has a folder, which only a crash leaves behind."""

import json
import shutil
import threading
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING
from uuid import uuid4

from PySide6.QtCore import QLockFile, QObject, QTimer

from riskbench_app.window.background import Failed, Job, Latest

if TYPE_CHECKING:
    from riskbench.saving.project import Project
    from riskbench_app.window.state.workbench import Workbench

ABOUT, STUDY, RUNS = "about.json", "study.toml", "runs.riskbench"


@dataclass(frozen=True)
class Remains:
    """The unsaved work of a window that never closed."""

    folder: Path
    name: str
    when: str
    path: str  # Where the project was last saved, if it ever was.

    def project(self) -> "Project":
        from riskbench.saving.project import Project
        from riskbench.saving.study_file import read_study

        runs = Project.open(self.folder / RUNS).runs if (self.folder / RUNS).exists() else ()
        return Project(read_study(self.folder / STUDY), runs)

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


def remains(home: Path) -> list[Remains]:
    found = []
    for about in sorted(home.glob(f"*/{ABOUT}")):
        if (lock := _lock(about.parent)).tryLock(0):
            lock.unlock()
            found.append(Remains(about.parent, **json.loads(about.read_text())))
    return found


def _lock(folder: Path) -> QLockFile:
    lock = QLockFile(str(folder / "lock"))
    lock.setStaleLockTime(0)  # Only its owner's death frees it.
    return lock


class Autosave(QObject):
    """The study is written a second after each edit; the runs, being large, when they change."""

    def __init__(self, bench: "Workbench", home: Path, failed: Failed, folder: Path | None) -> None:
        super().__init__()
        self._bench, self._folder = bench, folder or home / uuid4().hex
        self._lock, self._writer = _lock(self._folder), Latest(self, failed)
        self._study: object = None
        self._runs: object = bench.runs if folder else ()
        self._timer = QTimer(self, interval=1000, singleShot=True)
        self._timer.timeout.connect(self._write)
        bench.changed.connect(self._timer.start)
        self._lock.tryLock(0)

    def close(self) -> None:
        self._timer.stop()
        self._study, self._runs = None, ()
        if job := self._writer.drop():  # A large run takes long to write, so the window moves on.
            threading.Thread(target=self._clear, args=[job], daemon=False).start()
        else:
            self._clear()

    def _clear(self, after: Job | None = None) -> None:
        if after:
            after.wait()
        (self._folder / ABOUT).unlink(missing_ok=True)  # Or the start page might yet offer it.
        self._lock.unlock()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _write(self) -> None:
        from riskbench.saving.files import make_folder, replacing
        from riskbench.saving.study_file import to_toml

        bench, folder, project = self._bench, self._folder, self._bench.project
        if self._writer.busy:
            self._timer.start()
        elif not bench.unsaved:
            self.close()
        elif project.study is not self._study or project.runs is not self._runs:
            when = f"{datetime.now():%Y-%m-%d %H:%M}"
            about = json.dumps({"name": bench.name, "when": when, "path": str(bench.path or "")})

            def work(job: Job) -> None:
                make_folder(folder)
                if not self._lock.isLocked():
                    self._lock.tryLock(0)
                for name, text in ((STUDY, to_toml(project.study)), (ABOUT, about)):
                    with replacing(folder / name) as draft:
                        draft.write_text(text, encoding="utf-8")
                if project.runs is not self._runs:
                    project.save(folder / RUNS)

            def done(_: None) -> None:
                self._study, self._runs = project.study, project.runs

            self._writer.start(work, done)
