"""Runs analyses on worker processes, so that none can stall or crash its caller."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial
from typing import get_args

from riskbench.blocks import Note, Section, Step
from riskbench.comparing.memory import job_bytes
from riskbench.data.book import Book
from riskbench.errors import require
from riskbench.options import Options
from riskbench.plugins.contracts import Analysis
from riskbench.plugins.registry import registry
from riskbench.runs import Control, Progress, Run
from riskbench.study import BaseStudy
from riskbench.triangles.triangles import Triangles
from riskbench.workers import Failure
from riskbench.workers.sharing import Shared

Subject = Run | Book | Triangles


def offered(subject: Subject) -> list[Analysis]:
    """The analyses of a subject, and of the data behind it, in reading order."""
    subjects = (subject, subject.data) if isinstance(subject, Run) else (subject,)
    suited = [
        a for a in registry().analyses.values() if any(isinstance(s, a.subject) for s in subjects)
    ]
    return sorted(
        suited, key=lambda analysis: (get_args(Step).index(analysis.step), analysis.order)
    )


def options_of(analysis: Analysis, study: BaseStudy | None) -> Options:
    return analysis.options.parse(study.analyses.get(analysis.id, {}) if study else {}, analysis.id)


def analyse(
    subject: Subject,
    only: Collection[str] | None = None,
    *,
    study: BaseStudy | None = None,
    control: Control | None = None,
) -> dict[str, Section]:
    """The sections of all analyses that apply, or of those named in `only`, by id.

    Their options come from `study`, by default the run's own. One that fails gives a warning.
    """
    control = control or Control()
    if isinstance(subject, Run):
        study = study or subject.study
    analyses = {analysis.id: analysis for analysis in offered(subject)}
    if only is None:
        listed = study.analyses if study else {}
        only = [id for id, analysis in analyses.items() if id in listed or not analysis.on_request]
    chosen = [analyses[require(id, analyses, "analysis")] for id in only]
    sections = {a.id: Section(a.id, a.title, a.step, []) for a in chosen}
    shared = control.workers.lend(subject)
    data = subject.data if isinstance(subject, Run) else subject
    jobs = {a.id: partial(_section, shared, a.id, options_of(a, study)) for a in chosen}
    outcomes = control.workers.run(
        jobs,
        control.cancel,
        study.limits if study else None,
        watch=lambda id, *steps: control.progress(Progress(id, analyses[id].title, *steps)),
        bytes_each=job_bytes(data) if isinstance(data, Book) else 0,
    )
    for done, (id, section) in enumerate(outcomes, 1):
        if isinstance(section, Failure):
            note = Note(section.reason, title="This analysis could not run", tone="warning")
            section = replace(sections[id], blocks=[note], failure=section.reason)
            control.progress(Progress(id, section.title, 1, 1, section.failure))
        sections[id] = section
        control.progress(Progress("analyses", "Analyses", done, len(jobs)))
    return {id: section for id, section in sections.items() if section.blocks}


def _section(shared: Shared[Subject], id: str, options: Options) -> Section:
    analysis, subject = registry().analyses[id], shared.get()
    if isinstance(subject, Run) and not isinstance(subject, analysis.subject):
        subject = subject.data
    return Section(id, analysis.title, analysis.step, list(analysis.run(subject, options)))
