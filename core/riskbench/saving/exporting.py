"""The report as a value, and its export. Writers are entry points, since core draws nothing."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from importlib.metadata import entry_points
from pathlib import Path

import pandas as pd

from riskbench.analysing import analyse
from riskbench.blocks import Section, Table
from riskbench.errors import UserError
from riskbench.runs import Control, Run
from riskbench.saving.files import replacing
from riskbench.saving.study_file import relocated, to_toml
from riskbench.study import BaseStudy, Report
from riskbench.workers import Failure


@dataclass(frozen=True)
class Document:
    """Everything that the PDF or the workbook shows."""

    title: str
    subtitle: str
    settings: Report
    verdict: str
    standings: Table
    models: list[str]  # The contenders' labels, in the order that fixes their colours.
    sections: list[Section]
    provenance: Table
    study: str  # The TOML that repeats the run.


def document(run: Run, sections: Mapping[str, Section], study: BaseStudy) -> Document:
    record = {
        "Data": run.data.name,
        "SHA-256 of the data": run.data.digest,
        "Seed": str(run.study.seed),
        "Run": run.finished,
        **run.versions,
    }
    # The models are those that ran, whatever has been edited since.
    repeated = run.study.model_copy(update={"analyses": study.analyses, "report": study.report})
    return Document(
        title=study.report.title or f"{run.title}: model comparison",
        subtitle=f"{run.data.name} · {run.finished}",
        settings=study.report,
        verdict=run.verdict(),
        standings=run.standings(),
        models=list(run.labels.values()),
        sections=[section for id, section in sections.items() if id not in study.report.omit],
        provenance=Table(
            "Data and software", pd.DataFrame(record.items(), columns=["Item", "Value"])
        ),
        study=to_toml(relocated(repeated, lambda path: Path(path.name))),
    )


def export(
    run: Run,
    *paths: str | Path,
    study: BaseStudy | None = None,
    sections: Mapping[str, Section] | None = None,
    control: Control | None = None,
) -> None:
    """Write the report to each path, as PDF or Excel by its suffix."""
    control, study = control or Control(), study or run.study
    writers = entry_points(group="riskbench.exports").names
    for path in map(Path, paths):
        if path.suffix[1:].lower() not in writers:
            raise UserError(
                f"A report must end in .{' or .'.join(sorted(writers))}, not {path.name}."
            )
    if sections is None:
        sections = analyse(run, study=study, control=control)
    report = document(run, sections, study)
    with ExitStack() as stack:
        drafts = {path: stack.enter_context(replacing(Path(path).absolute())) for path in paths}
        jobs = {path: partial(_write, report, draft) for path, draft in drafts.items()}
        for name, outcome in control.workers.run(jobs, control.cancel):
            if isinstance(outcome, Failure):
                raise UserError(f"{name} could not be written. {outcome.reason}")


def _write(report: Document, path: Path) -> None:
    entry_points(group="riskbench.exports")[path.suffix[1:].lower()].load()(report, path)
