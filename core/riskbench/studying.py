"""From a study of either kind to its data, and from there to a run."""

import pandas as pd

from riskbench.analysing import options_of
from riskbench.comparing.results import Results
from riskbench.comparing.runner import run_models
from riskbench.data.book import Book
from riskbench.data.dataset import Dataset
from riskbench.data.prepare import prepare_book
from riskbench.data.read import read_dataset
from riskbench.errors import UserError, require
from riskbench.plugins.registry import registry
from riskbench.reserving.study import ReservingStudy
from riskbench.runs import Control, Run
from riskbench.study import Study
from riskbench.triangles.triangles import Triangles


def validate(study: Study | ReservingStudy) -> None:
    """Find every mistake that needs no data."""
    study.contenders()
    analyses = registry().analyses
    for id in study.analyses:
        options_of(analyses[require(id, analyses, "analysis")], study)


def load(study: Study | ReservingStudy, frame: pd.DataFrame | None = None) -> Book | Triangles:
    """Read and check the study's data, or `frame` in its place."""
    if isinstance(study, ReservingStudy):
        from riskbench.triangles.read import read_triangles

        return read_triangles(study.source, study.layout, frame)
    return book_of(study, read_dataset(study.source, frame))


def book_of(study: Study, dataset: Dataset) -> Book:
    roles, extras = study.roles, study.extras()
    at_random = study.validation.method not in ("column", "time")
    outcomes = {roles.target, *(name for c in roles.covers for name in (c.amount, c.counts))}
    for name in extras:
        column = dataset.frame[require(name, dataset.frame, "column")]
        if name in outcomes or (name == roles.counts and study.task != "severity"):
            raise UserError(f'"{name}" is an outcome, so no model may use it to predict.')
        if column.dtype.kind != "f":
            raise UserError(f'"{name}" must hold numbers to serve as a prediction.')
    split = None if at_random else study.validation.column
    return prepare_book(dataset, study.loss, roles, extras, split, at_random)


def execute(
    study: Study | ReservingStudy,
    data: Book | Triangles,
    control: Control,
    previous: Run | None = None,
) -> Run:
    """Run a study on its loaded data, using again whatever in `previous` has not changed."""
    if isinstance(study, Study) and isinstance(data, Book):
        return run_models(study, data, control, previous if isinstance(previous, Results) else None)
    from riskbench.reserving.runner import run_methods

    assert isinstance(study, ReservingStudy)
    assert isinstance(data, Triangles)
    return run_methods(study, data, control, previous)
