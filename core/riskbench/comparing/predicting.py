"""Prices a file of new risks with a model that is already fitted."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from riskbench.comparing.fitting import checked_rates
from riskbench.comparing.results import Results
from riskbench.data.dataset import Dataset
from riskbench.data.read import read_like
from riskbench.data.source import Source
from riskbench.errors import UserError, listed, require
from riskbench.rows import Rows
from riskbench.saving.files import write_frame
from riskbench.saving.project import Project
from riskbench.schema import Schema


def predict(
    fitted: Results | Project | str | Path,
    data: str | Path | pd.DataFrame,
    model: str | None = None,
    *,
    out: str | Path | None = None,
    source: Mapping[str, Any] | None = None,
) -> pd.DataFrame:
    """Each row's expected target, exposure included, from results or a project file.

    Columns are matched by name. The result has `row`, the data's own columns, and last the
    prediction under the model's name. `attrs["notes"]` counts what lay outside experience.
    """
    project = Project.open(fitted) if isinstance(fitted, str | Path) else fitted
    results = project.results() if isinstance(project, Project) else project
    entry, schema = results.entry(model), results.schema
    frame = data if isinstance(data, pd.DataFrame) else None
    settings = _carried_over(results.study.source, schema) | dict(source or {})
    path = {} if frame is not None else {"path": data}
    dataset = read_like(Source.parse(settings | path, "source"), schema, frame)
    rows, notes = _rows(dataset, schema, results.needs(entry))
    exposed = replace(rows, weight=np.where(rows.weight > 0, rows.weight, 1))
    try:
        rates = checked_rates(results.model(entry.name), exposed, schema.task)
    except UserError as error:
        raise UserError(f"{entry.label} cannot price these rows. {error}") from None
    clashes = {name: f"{name} (given)" for name in ("row", entry.name)}
    own = dataset.frame.rename(columns=clashes).convert_dtypes()
    priced = pd.concat([pd.DataFrame({"row": np.arange(len(own))}), own], axis=1)
    priced[entry.name] = rates if entry.ranks_only else schema.expected(rates, rows.weight)
    if out:
        write_frame(priced, Path(out))
    priced.attrs["notes"] = [*dataset.notes, *notes, *_unfamiliar(schema, rows)]
    return priced


def _carried_over(source: Source, schema: Schema) -> dict[str, Any]:
    """The settings that made the features, as opposed to those that read or thinned one file."""
    caps = {name: cap for name, cap in source.caps.items() if name in schema.ranges}
    return source.model_dump(include={"derived", "blanks", "match_case"}) | {"caps": caps}


def _rows(dataset: Dataset, schema: Schema, extras: list[str]) -> tuple[Rows, list[str]]:
    frame, notes = dataset.frame, []
    for name in (*schema.features, *extras):
        require(name, frame, f"column in {dataset.name} called")
    frame = frame.assign(**dict.fromkeys(set(schema.extras) - set(frame), np.nan))
    if schema.weight and (schema.weight not in frame or not schema.task.per_unit):
        frame = frame.assign(**{schema.weight: 1.0})
        if schema.task.per_unit:
            notes.append(f'There is no "{schema.weight}" column, so predictions are for one unit.')
    rows = schema.rows(frame)
    if schema.task.id == "severity" and (none := ~(rows.weight > 0)).any():
        rows = replace(rows, weight=np.where(none, 1, rows.weight))
        notes.append(f"{none.sum():,} rows have no claims, so theirs is the amount for one claim.")
    if len(bad := dataset.lines[~(rows.weight >= 0)]):
        raise UserError(f'"{schema.weight}" is blank or negative on lines {listed(bad)}.')
    return rows, notes


def _unfamiliar(schema: Schema, rows: Rows) -> Iterator[str]:
    for name, flags in schema.outside(rows).items():
        if count := int(flags.sum()):
            outside = f"a blank, or a value outside the training range of {schema.experience(name)}"
            what = "a level that training never saw" if name in schema.levels else outside
            yield f"{name}: {count:,} of {len(rows):,} rows have {what}."
