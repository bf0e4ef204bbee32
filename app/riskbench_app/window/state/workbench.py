"""The open project: its study with undo, its data, and its runs."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from PySide6.QtCore import QObject, Signal

from riskbench.blocks import Action
from riskbench.data.book import Book
from riskbench.plugins.registry import registry
from riskbench.proposing import propose_study
from riskbench.runs import Run
from riskbench.saving.project import Project
from riskbench.tasks import TaskId
from riskbench.triangles.triangles import Triangles
from riskbench_app.window.background import Latest
from riskbench_app.window.forms.schema import Names
from riskbench_app.window.garbage import collector
from riskbench_app.window.state.loading import (
    AnyStudy,
    Loaded,
    carried_over,
    data_key,
    loaded,
    settings_key,
    source_key,
)
from riskbench_app.window.state.running import Running


class Workbench(QObject):
    changed = Signal()
    progressed = Signal()
    failed = Signal(object)  # An exception, to be shown.

    def __init__(self, project: Project, path: Path | None, *, saved: bool = True) -> None:
        super().__init__()
        self.study, self.runs, self.path = project.study, project.runs, path
        self.loaded = Loaded()
        self.running: Running | None = None
        self.waiting = False  # To run, once the data are in.
        self.scheduler: Callable[[], str] = str  # The address of a cluster to fit on, if any.
        self.past: list[AnyStudy] = []
        self.future: list[AnyStudy] = []
        self._saved = project if saved else None
        self._loader = Latest(self, lambda error: self._loaded(Loaded(problem=error)))
        self._proposer = Latest(self, self._broke)
        self._asked = ("", "")
        self._pick_run()
        self.reload()

    @property
    def project(self) -> Project:
        return Project(self.study, self.runs)

    @property
    def name(self) -> str:
        file = self.path or self.study.source.path
        return file.stem if file else "Pasted data"

    @property
    def loading(self) -> bool:
        return self._loader.busy or self._proposer.busy

    @property
    def unsaved(self) -> bool:
        return (
            not self._saved or self._saved.study != self.study or self._saved.runs is not self.runs
        )

    @property
    def data_changed(self) -> bool:
        """Whether the file now holds other data than the run saw, under the same settings."""
        data, run = self.loaded.data, self.run
        if run is None or data is None or self.loading:
            return False
        return data.digest != run.data.digest and data_key(run.study) == data_key(self.study)

    @property
    def stale(self) -> bool:
        return self.run is not None and (not self._run_fits or self.data_changed)

    def names(self) -> Names:
        """What forms offer as choices."""
        data, dataset, preview = self.loaded.data, self.loaded.dataset, self.loaded.preview
        table = data if dataset is None and isinstance(data, Book) else dataset
        features = data.roles.features if isinstance(data, Book) else ()
        return {
            "columns": {name: name for name in (() if table is None else table.frame.columns)},
            "features": {name: name for name in features},
            "learners": {id: model.label for id, model in registry().models.items()},
            "sheets": {name: name for name in preview.sheets} if preview else {},
            "segments": {name: name for name in data.labels} if isinstance(data, Triangles) else {},
            "models": self.run.labels if self.run else {},
        }

    def edit(self, key: Sequence[str], value: object) -> None:
        self.adopt(self.study.edited(key, value))

    def adopt(self, study: AnyStudy) -> None:
        if study != self.study:
            self.past.append(self.study)
            self.future.clear()
            self._become(study)

    def act(self, action: Action) -> None:
        """Apply an action. Results that were current are brought up to date."""
        current = self.run is not None and not self.stale
        self.adopt(self.study.applied(action))
        if current and self.stale:
            self.start()

    def propose(self, task: TaskId | Literal["reserve"]) -> None:
        """Take the roles that suit a task. Other settings stay, as far as they still apply."""
        source, dataset = self.study.source, self.loaded.dataset

        def done(proposal: AnyStudy) -> None:
            self.adopt(carried_over(self.study, proposal))
            self._loaded(replace(self.loaded, proposal=None))

        self._proposer.start(lambda job: propose_study(source, dataset=dataset, task=task), done)
        self.changed.emit()

    def undo(self) -> None:
        if self.past:
            self.future.append(self.study)
            self._become(self.past.pop())

    def redo(self) -> None:
        if self.future:
            self.past.append(self.study)
            self._become(self.future.pop())

    def reload(self) -> None:
        """Read the data again if their settings or their file have changed."""
        study, before, runs = self.study, self.loaded, self.runs
        if (asked := (source_key(study.source), data_key(study))) != self._asked:
            self._asked = asked
            self._loader.start(lambda job: loaded(study, before, runs), self._loaded)
            self.changed.emit()

    def start(self) -> None:
        self.cancel()
        self.reload()
        if self.loading:
            self.waiting = True
        elif self.loaded.data is not None:
            self.running = Running(
                self.study, self.loaded.data, self.run, self.scheduler(), self._ran, self._broke
            )
            self.running.progressed.connect(self.progressed)
        self.changed.emit()

    def cancel(self) -> None:
        if self.running:
            self.running.cancel()
        self.running, self.waiting = None, False
        self.changed.emit()

    def forget(self, run: Run) -> None:
        self.runs = tuple(other for other in self.runs if other is not run)
        collector().sweep_soon()
        self._pick_run()
        self.changed.emit()

    def mark_saved(self, project: Project, path: Path) -> None:
        self._saved, self.path = project, path
        self.changed.emit()

    def close(self) -> None:
        self.blockSignals(True)
        self.cancel()
        self._loader.drop()
        self._proposer.drop()

    def _become(self, study: AnyStudy) -> None:
        self.study = study
        self._pick_run()
        self.reload()
        self.changed.emit()

    def _pick_run(self) -> None:
        """Show the latest run of these very settings, so that undo brings its results back too."""
        key = settings_key(self.study)
        fitting = [run for run in self.runs if settings_key(run.study) == key]
        alike = [run for run in self.runs if type(run.study) is type(self.study)]
        self._run_fits = bool(fitting)
        self.run: Run | None = next(reversed(fitting or alike), None)

    def _loaded(self, now: Loaded) -> None:
        if self.loaded.data is not None:
            collector().sweep_soon()
        self.loaded = now
        if now.proposal:
            if self._saved and not self.unsaved:
                self._saved = Project(now.proposal, self.runs)
            self._become(now.proposal)
        if self.waiting:
            self.start()
        self.changed.emit()

    def _ran(self, run: Run) -> None:
        def repeated(other: Run) -> bool:
            same_inputs = other.data.digest == run.data.digest and other.versions == run.versions
            return same_inputs and settings_key(other.study) == settings_key(run.study)

        self.runs = (*(other for other in self.runs if not repeated(other)), run)
        self._pick_run()
        self.cancel()

    def _broke(self, error: Exception) -> None:
        self.cancel()
        self.failed.emit(error)
