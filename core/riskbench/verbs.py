"""The Python API's verbs, which the command line calls too."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import pandas as pd
import pyarrow as pa

from riskbench.comparing.results import Results
from riskbench.data.book import Book
from riskbench.errors import UserError, listed
from riskbench.reserving.study import ReservingStudy
from riskbench.runs import Control, Run
from riskbench.saving.output import check_folder, write_folder
from riskbench.saving.study_file import read_study, relocated
from riskbench.study import Study
from riskbench.studying import execute, load, validate
from riskbench.tasks import TaskId

if TYPE_CHECKING:
    from riskbench.reserving.reserves import Reserves

Data = str | Path | pd.DataFrame
Names = str | Sequence[str]
Models = Names | Mapping[str, Mapping[str, Any]]
LODGED_ROWS = 1_000_000  # From here, a second copy of the book for the workers is worth avoiding.


def compare(
    data: Data,
    *,
    task: TaskId,
    target: str,
    exposure: str | None = None,
    counts: str | None = None,
    premium: str | None = None,
    features: Names | None = None,
    ignore: Names | None = None,
    group: str | None = None,
    folds: int | None = None,
    holdout: float | None = None,
    split_column: str | None = None,
    time: str | None = None,
    source: Mapping[str, Any] | None = None,
    **running: Any,
) -> Results:
    """Compare table models on a file or DataFrame. `run` lists the other keywords."""
    if features is not None and not len(features):
        raise UserError("The list of features is empty. Leave it out to use every suitable column.")
    roles = _given(
        target=target, exposure=exposure, counts=counts, premium=premium, features=features,
        ignore=ignore, group=group,
    )  # fmt: skip
    validation = _validation(folds, holdout, split_column, time)
    study = Study.parse(
        {"task": task, "source": _source(data, source), "roles": roles, "validation": validation}
    )
    return cast(Results, run(study, data=_frame(data), **running))


def reserve(
    data: Data,
    *,
    origin: str | None = None,
    development: str | None = None,
    paid: str | None = None,
    incurred: str | None = None,
    premium: str | None = None,
    counts: str | None = None,
    by: Names | None = None,
    cumulative: bool | None = None,
    as_of: str | int | None = None,
    source: Mapping[str, Any] | None = None,
    layout: Mapping[str, Any] | None = None,
    **running: Any,
) -> "Reserves":
    """Compare reserving methods on one or many triangles. `run` lists the other keywords."""
    named = _given(
        origin=origin, development=development, paid=paid, incurred=incurred, premium=premium,
        counts=counts, by=by, cumulative=cumulative, as_of=as_of,
    )  # fmt: skip
    study = ReservingStudy.parse(
        {"source": _source(data, source), "layout": _given(**layout or {}) | named}
    )
    return cast("Reserves", run(study, data=_frame(data), **running))


def run(
    study: Study | ReservingStudy | str | Path,
    *,
    data: pd.DataFrame | None = None,
    models: Models | None = None,
    settings: Mapping[str, object] | None = None,
    seed: int | None = None,
    out: str | Path | None = None,
    report: bool = True,
    previous: Run | None = None,
    control: Control | None = None,
) -> Run:
    """Run a study, or the TOML file of one, on its own source or on `data`.

    `models` gives ids, "name=id" pairs, or options by name. `settings` are dotted keys such as
    "glm.numeric". With `out`, the output files go to that folder. Fits in `previous` whose inputs
    are unchanged are not repeated.
    """
    if isinstance(study, str | Path):
        study = read_study(Path(study))
    if models:
        study = study.edited(["models"], _entries(models, study.models))
    if seed is not None:
        study = study.edited(["seed"], seed)
    if data is not None:
        study = study.edited(["source", "path"], None)
    study = relocated(
        study.with_settings(settings or {}), lambda path: path.expanduser().absolute()
    )
    validate(study)
    if out:
        check_folder(Path(out), study)
    control = control or Control()
    control.fitters.warm()
    loaded = load(study, data)
    if isinstance(loaded, Book) and len(loaded) >= LODGED_ROWS:
        loaded = control.workers.lodge(loaded)
        pa.default_memory_pool().release_unused()  # Arrow would keep the original's memory.
    finished = execute(study, loaded, control, previous)
    if out:
        write_folder(Path(out), study, finished, data, report, control)
    return finished


def _given(**values: object) -> dict[str, object]:
    return {name: value for name, value in values.items() if value is not None}


def _source(data: Data, source: Mapping[str, Any] | None) -> dict[str, object]:
    path = None if isinstance(data, pd.DataFrame) else data
    return _given(path=path, **source or {})


def _frame(data: Data) -> pd.DataFrame | None:
    return data if isinstance(data, pd.DataFrame) else None


def _validation(
    folds: int | None, holdout: float | None, split_column: str | None, time: str | None
) -> dict[str, object]:
    # An out-of-time split takes its size from the holdout share.
    ways = _given(
        folds=folds, holdout=None if time else holdout, split_column=split_column, time=time
    )
    if len(ways) > 1:
        raise UserError(
            f"Choose one way to split, not {listed([w.replace('_', ' ') for w in ways])}."
        )
    methods = {"folds": "k-fold", "holdout": "holdout", "split_column": "column", "time": "time"}
    method = methods[next(iter(ways), "folds")]
    return _given(method=method, folds=folds, share=holdout, column=split_column or time)


def _entries(models: Models, held: Mapping[str, Mapping[str, Any]]) -> Mapping[str, object]:
    if isinstance(models, Mapping):
        return models
    entries = {}
    for item in models.split(",") if isinstance(models, str) else models:
        name, _, id = (part.strip() for part in item.partition("="))
        if name:
            entries[name] = {**held.get(name, {}), **({"id": id} if id else {})}
    return entries
