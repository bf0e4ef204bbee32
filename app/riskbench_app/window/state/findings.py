"""The sections of the analyses, worked out on demand and kept."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from riskbench.analysing import Subject, analyse, offered
from riskbench.blocks import Note, Section
from riskbench.comparing.results import Results
from riskbench.errors import reason
from riskbench.plugins.contracts import Analysis
from riskbench.runs import Progress, Run, fingerprint
from riskbench.study import BaseStudy
from riskbench_app.window.background import Job
from riskbench_app.window.forms.schema import schema_of
from riskbench_app.window.state.pools import control_of
from riskbench_app.window.state.workbench import Workbench

Key = tuple[int, str, str]  # The subject's identity, the analysis and its options.


@dataclass(frozen=True)
class _Held:
    subject: Subject  # Held so that no other object can take its identity.
    section: Section


class Findings(QObject):
    changed = Signal()

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench = bench
        self._held: dict[Key, _Held] = {}
        self._jobs: dict[str, Job] = {}
        self._wanted: Sequence[Analysis] = ()
        # Slow analyses start unbidden only with settings that were saved, or have been run.
        self._approved = dict(bench.study.analyses)
        self.progress: dict[str, Progress] = {}
        bench.changed.connect(self._prune)

    def offered(self, step: str | None = None) -> list[Analysis]:
        subject = self._bench.run or self._bench.loaded.data
        analyses = [] if subject is None else offered(subject)
        return [a for a in analyses if step in (None, a.step) and _suits(a, self._subject(a))]

    def section(self, analysis: Analysis) -> Section | None:
        """None until it is worked out. One that does not apply has no blocks."""
        held = self._held.get(_key(self._subject(analysis), analysis, self._bench.study))
        return held.section if held else None

    def working(self, analysis: Analysis) -> bool:
        return analysis.id in self._jobs

    def want(self, analyses: Sequence[Analysis]) -> None:
        """Work out the first at once, and the others one by one while nothing else needs doing."""
        self._wanted = analyses
        for place, analysis in enumerate(analyses):
            if place and (self._jobs or self._bench.running):
                return
            settings = self._bench.study.analyses.get(analysis.id, {})
            approved = not place and self._approved.get(analysis.id) == settings
            if (approved or not analysis.on_request) and self.section(analysis) is None:
                self.start(analysis)

    def start(self, analysis: Analysis) -> None:
        subject, study, id = self._subject(analysis), self._bench.study, analysis.id
        if subject is None or id in self._jobs:
            return
        side, self._approved[id] = self._bench.running is not None, study.analyses.get(id, {})
        blank = _blank(analysis)

        def work(job: Job) -> Section:
            control = control_of(job, self._heard, side=side)
            return analyse(subject, [id], study=study, control=control).get(id, blank)

        def done(section: Section) -> None:
            self._held[_key(subject, analysis, study)] = _Held(subject, section)
            self._ended(id)

        def failed(error: Exception) -> None:
            note = Note(reason(error), title="This analysis could not run", tone="warning")
            done(replace(blank, blocks=[note], failure=reason(error)))

        self._jobs[id] = Job(self, work, done, failed)

    def cancel(self, analysis: Analysis) -> None:
        self._approved.pop(analysis.id, None)
        self._ended(analysis.id)

    def _ended(self, id: str) -> None:
        if job := self._jobs.pop(id, None):
            job.drop()
        self.progress.pop(id, None)
        self._prune()  # Its data may have been replaced meanwhile.
        self.changed.emit()
        self.want(self._wanted)

    def forget(self) -> None:
        for job in self._jobs.values():
            job.drop()
        self._jobs, self._held, self._wanted = {}, {}, ()

    def for_report(self, run: Run, study: BaseStudy) -> Callable[[Job], dict[str, Section]]:
        """Work that gives the report's sections, repeating none that is already held."""
        keys = {
            a.id: (
                subject := run if isinstance(run, a.subject) else run.data,
                _key(subject, a, study),
            )
            for a in offered(run)
            if a.id not in study.report.omit and reportable(a, study)
        }
        known = {id: self._held[key].section for id, (_, key) in keys.items() if key in self._held}
        blanks = {a.id: _blank(a) for a in offered(run)}

        def work(job: Job) -> dict[str, Section]:
            missing = [id for id in keys if id not in known]
            control = control_of(job, self._heard)
            found = blanks | known | analyse(run, missing, study=study, control=control)
            for id in missing:
                subject, key = keys[id]
                job.tell(partial(self._keep, key), _Held(subject, found[id]))
            return {id: found[id] for id in keys if found[id].blocks}

        return work

    def _keep(self, key: Key, held: _Held) -> None:
        self._held[key] = held

    def _heard(self, step: Progress) -> None:
        self.progress[step.name] = step
        self.changed.emit()

    def _subject(self, analysis: Analysis) -> Subject | None:
        subjects = (self._bench.loaded.data, self._bench.run)
        return next((each for each in subjects if isinstance(each, analysis.subject)), None)

    def _prune(self) -> None:
        runs = self._bench.runs
        alive = {id(each) for each in (self._bench.loaded.data, *runs, *(r.data for r in runs))}
        self._held = {key: held for key, held in self._held.items() if key[0] in alive}


def reportable(analysis: Analysis, study: BaseStudy) -> bool:
    """A slow analysis joins the report once it has been asked for."""
    return analysis.id in study.analyses or not analysis.on_request


def _suits(analysis: Analysis, subject: Subject | None) -> bool:
    """An analysis of one kind of model is of no use until such a model has run."""
    entries = subject.entries.values() if isinstance(subject, Results) else ()
    fields = schema_of(analysis.options).get("properties", {}).values()
    wanted = {field["model"] for field in fields if "model" in field}
    return subject is not None and wanted <= {entry.contender.id for entry in entries}


def _blank(analysis: Analysis) -> Section:
    return Section(analysis.id, analysis.title, analysis.step, [])


def _key(subject: Subject | None, analysis: Analysis, study: BaseStudy) -> Key:
    return id(subject), analysis.id, fingerprint(study.analyses.get(analysis.id, {}))
