"""A run in progress."""

import time
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from riskbench import Cluster
from riskbench.blocks import Table
from riskbench.data.book import Book
from riskbench.runs import Progress, Run
from riskbench.studying import execute, validate
from riskbench.triangles.triangles import Triangles
from riskbench_app.window.background import Failed, Job, Latest
from riskbench_app.window.state.loading import AnyStudy
from riskbench_app.window.state.pools import control_of, outcome_of


class Running(QObject):
    progressed = Signal()

    def __init__(
        self,
        study: AnyStudy,
        data: Book | Triangles,
        previous: Run | None,
        scheduler: str,
        done: Callable[[Run], object],
        failed: Failed,
    ) -> None:
        super().__init__()
        self.scheduler = scheduler
        self.steps: dict[str, Progress] = {}
        self.standings: Table | None = None  # Of the contenders that have ended.
        self._ends: list[float] = []  # When each job that took real work ended.
        self._scoring = Latest(self, lambda error: None, drop_stale=False)

        def work(job: Job) -> Run:
            validate(study)
            with Cluster(scheduler) if scheduler else nullcontext() as cluster:
                control = replace(control_of(job, self._heard), cluster=cluster)
                return execute(study, data, control, previous)

        self._job = Job(self, work, done, failed)

    @property
    def share_done(self) -> float:
        steps = self.steps.values()
        return sum(step.done for step in steps) / max(1, sum(step.total for step in steps))

    @property
    def seconds_left(self) -> float | None:
        """At the pace of the later half of the jobs so far, since quick models come first."""
        begun = sum(step.done > 0 for step in self.steps.values())
        if begun < min(2, len(self.steps)) or len(self._ends) < 4:
            return None
        recent = self._ends[len(self._ends) // 2 :]
        pace = (time.monotonic() - recent[0]) / len(recent)
        return pace * sum(step.total - step.done for step in self.steps.values())

    def cancel(self) -> None:
        self._job.drop()
        self._scoring.drop()

    def _heard(self, step: Progress) -> None:
        if step.name in self.steps and step.done == self.steps[step.name].done + 1:
            self._ends.append(time.monotonic())
        self.steps[step.name] = replace(step, so_far=None)
        if (so_far := step.so_far) and self.share_done < 1:
            self._scoring.start(lambda job: outcome_of(job, so_far), self._scored)
        self.progressed.emit()

    def _scored(self, scores: tuple[str, Table]) -> None:
        self.standings = scores[1]
        self.progressed.emit()
