"""Keeps the data in step with the study, reading the file again only when it must."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from riskbench.data.book import Book
from riskbench.data.dataset import Dataset
from riskbench.data.preview import Preview, preview
from riskbench.data.read import read_dataset
from riskbench.data.source import Source
from riskbench.errors import UserError
from riskbench.proposing import propose_study
from riskbench.reserving.study import ReservingStudy
from riskbench.runs import Run, fingerprint
from riskbench.study import BaseStudy, Study
from riskbench.studying import book_of, load
from riskbench.triangles.triangles import Triangles

AnyStudy = Study | ReservingStudy


class Undecided(ReservingStudy):
    """Holds a source until it reads well enough for a study to be proposed."""


@dataclass(frozen=True)
class Loaded:
    """As far as reading got: a table that fails its checks can still be looked at."""

    read: str = ""  # The `source_key` behind `dataset`.
    preview: Preview | None = None
    dataset: Dataset | None = None
    data: Book | Triangles | None = None
    problem: Exception | None = None
    missing: Path | None = None  # A file that has gone.
    proposal: AnyStudy | None = None


def files_of(source: Source) -> list[Path]:
    paths: list[Path] = []

    def note(path: Path) -> Path:
        paths.append(path)
        return path

    source.relocated(note)
    return paths


def source_key(source: Source) -> str:
    """Changes when the settings do, or the files behind them."""
    stamps = []
    for path in files_of(source):
        with suppress(OSError):
            stamps.append((path.stat().st_mtime_ns, path.stat().st_size))
    return fingerprint(source.changes(), stamps)


def settings_key(study: BaseStudy, *without: str) -> str:
    """The settings that bear on the fits, wherever the files now are."""
    placed = study.model_copy(update={"source": study.source.relocated(lambda path: Path())})
    values = placed.model_dump(mode="json", exclude={"analyses", "report", *without})
    return fingerprint(type(study).__name__, values)


def data_key(study: BaseStudy) -> str:
    """The settings that bear on the data."""
    key = settings_key(study, "models", "seed", "limits", "validation")
    if not isinstance(study, Study):
        return key
    splits = study.validation.method in ("column", "time") and study.validation.column
    return fingerprint(key, splits, _runnable(study).extras())


def loaded(study: AnyStudy, before: Loaded, runs: Sequence[Run]) -> Loaded:
    """If a file has gone, a run's own copy of the same data takes its place."""
    # A run with a valuation date holds its triangles without the later outcomes.
    whole = isinstance(study, Study) or study.layout.as_of is None
    twins = (run.data for run in reversed(runs) if data_key(run.study) == data_key(study))
    twin = next(twins, None) if whole else None
    missing = next((path for path in files_of(study.source) if not path.is_file()), None)
    if missing and twin is not None:
        return Loaded(data=twin, missing=missing)
    now = Loaded(source_key(study.source), missing=missing)
    try:
        if before.read == now.read:
            now = replace(now, preview=before.preview, dataset=before.dataset)
        now = replace(now, preview=now.preview or (None if missing else preview(study.source)))
        now = replace(now, dataset=_dataset(study, now))
        if isinstance(study, Undecided):
            return replace(now, proposal=propose_study(study.source, dataset=now.dataset))
        if isinstance(study, Study) and now.dataset is not None:
            data: Book | Triangles = book_of(_runnable(study), now.dataset)
        else:
            data = load(study)
    except Exception as error:
        return replace(now, problem=error)
    if twin is None or twin.digest != data.digest:
        return replace(now, data=data)
    return replace(now, data=twin, dataset=_sharing(now.dataset, twin))


def carried_over(study: AnyStudy, proposal: AnyStudy) -> AnyStudy:
    kept = {"seed", "limits", "report"}
    if type(study) is type(proposal):
        if getattr(study, "task", None) == getattr(proposal, "task", None):
            kept = type(study).model_fields.keys() - {"source", "roles", "layout"}
        elif isinstance(study, Study) and study.validation.changes():
            kept.add("validation")
    return proposal.model_copy(update={name: getattr(study, name) for name in kept})


def _dataset(study: AnyStudy, before: Loaded) -> Dataset | None:
    try:
        return read_dataset(study.source) if before.dataset is None else before.dataset
    except UserError:
        if isinstance(study, Study):
            raise
        return None  # A wide triangle need not be a table.


def _sharing(dataset: Dataset | None, data: Book | Triangles) -> Dataset | None:
    """The dataset with the book's own columns where they are the same, so they are held once."""
    if dataset is None or not isinstance(data, Book):
        return dataset
    columns = {
        name: held if (held := data.frame.get(name)) is not None and held.equals(cells) else cells
        for name, cells in dataset.frame.items()
    }
    return replace(dataset, frame=pd.DataFrame(columns, copy=False))


def _runnable(study: Study) -> Study:
    """A half-filled model form must not keep the data from loading."""
    try:
        study.contenders()
    except UserError:
        return study.model_copy(update={"models": {}})
    return study
