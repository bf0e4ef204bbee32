"""Read a source into a dataset."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from riskbench.data.cells import Grid
from riskbench.data.columns import type_columns
from riskbench.data.dataset import Dataset, Entry, closest
from riskbench.data.faults import FLAGS, Fault, as_numbers, settle, stray_faults
from riskbench.data.formulas import Formula
from riskbench.data.frames import cells_of, native
from riskbench.data.joining import joined
from riskbench.data.opening import Opened
from riskbench.data.shaping import excluded, shaped
from riskbench.data.source import ColumnType, Source, setting
from riskbench.data.table import Found, find_table, unique_names
from riskbench.data.totals import without_bare_totals
from riskbench.errors import UserError, listed, require
from riskbench.schema import Schema


def read_dataset(source: Source, frame: pd.DataFrame | None = None) -> Dataset:
    """Read the source, or `frame` in its place, then join, derive, filter and cap as it says."""
    dataset = dataset_of(Opened(source, frame))
    pa.default_memory_pool().release_unused()  # Arrow would keep the cells' memory for itself.
    return dataset


def dataset_of(opened: Opened) -> Dataset:
    dataset, source = _table(opened), opened.source
    if source.claims:
        file = source.claims
        dialect = source.model_dump(include={"decimal", "dates", "encoding", "drop_bad_rows"})
        claims = _table(Opened(Source(path=file.path, sheet=file.sheet, **dialect)))
        dataset = joined(dataset, claims, file)
    return shaped(dataset)


def read_like(source: Source, schema: Schema, frame: pd.DataFrame | None = None) -> Dataset:
    """Read new rows for a fitted model, with the types and spellings of its training rows."""
    numeric = [*schema.ranges, *schema.extras, *filter(None, [schema.weight])]
    types: dict[str, ColumnType] = dict.fromkeys(schema.levels, "factor")
    dataset = _table(Opened(source, frame), types).spelled([*schema.levels, *numeric])
    # New risks have no claims yet, so a formula for an outcome must not be worked out.
    needed, derived = {*schema.levels, *numeric}, {}
    for name, text in reversed(source.derived.items()):
        if name in needed:
            derived[name] = text
            names = pd.DataFrame(columns=list({*dataset.frame.columns, *source.derived}))
            needed |= Formula(text, f"source.derived.{name}").columns(names)
    source = source.model_copy(update={"derived": dict(reversed(derived.items()))})
    dataset = shaped(replace(dataset, source=source))
    for name in schema.levels.keys() & set(dataset.frame):
        column = dataset.frame[name].astype("category")
        known = _respelt(list(map(str, column.cat.categories)), schema.levels[name], source)
        dataset = dataset.having(
            name, pd.Categorical([*known, None]).take(column.cat.codes.to_numpy())
        )
    for name in set(numeric) & set(dataset.frame):
        dataset = dataset if dataset.frame[name].dtype.kind == "M" else as_numbers(dataset, name)
    return settle(dataset, stray_faults(dataset, numeric))


def _respelt(texts: list[str], levels: list[str], source: Source) -> list[str]:
    """Each text as the level it means. A spreadsheet turns 01234 into 1234, and 7 into 7.0."""
    flags = {word: str(flag) for word, flag in FLAGS.items()}
    if sorted(flags.get(level.lower(), level) for level in levels) != ["0", "1"]:
        flags = {}  # Only in a yes-or-no factor are N, FALSE and 0 the same.

    def key(text: str) -> str:
        plain = flags.get(text.lower(), text).removesuffix(".0")
        return plain.lstrip("0") if plain.isdigit() else text if source.match_case else text.lower()

    alike: dict[str, str | None] = {}
    for level in levels:
        alike[key(level)] = None if key(level) in alike else level
    exact = set(levels)
    return [text if text in exact else alike.get(key(text)) or text for text in texts]


def _table(opened: Opened, hints: Mapping[str, ColumnType] | None = None) -> Dataset:
    source, frame = opened.source, opened.frame
    if frame is None:
        grid = _main_grid(opened)
        found, separator = find_table(grid, source.header), grid.separator
        if len(opened.sheets) > 1:
            found.notes.insert(0, f'Read the sheet "{grid.sheet}".')
        names = list(found.columns)
    elif not (len(frame) and frame.names):
        raise UserError(f"{opened.name} has no rows.")
    else:
        found, separator = (
            Found({}, np.arange(2, len(frame) + 2), [], np.zeros(len(frame), bool)),
            "",
        )
        names = unique_names([str(name).strip() for name in frame.names], found.notes)
    types = {closest(name, names): kind for name, kind in {**(hints or {}), **source.types}.items()}
    for name in [] if hints is not None else types:
        require(name, names, "column (named in source.types)")
    ready: dict[str, Any] = {}
    for name, column in () if frame is None else zip(names, frame.columns(), strict=True):
        if (values := native(column, types.get(name))) is not None:
            ready[name] = values
        else:
            found.columns[name] = cells_of(column)
            if column.dtype == "category":
                types.setdefault(name, "factor")
    pa.default_memory_pool().release_unused()  # The columns need the room that parsing took.
    typed = type_columns(found.columns, types, source, found.lines, separator)
    columns = ready | typed.columns
    dataset = Dataset(
        name=opened.name,
        frame=pd.DataFrame({name: columns[name] for name in names}, copy=False),
        lines=found.lines,
        notes=(*found.notes, *typed.notes),
        digest=opened.digest,
        positions=np.arange(len(found.lines)),
        source=source,
        strays=pd.DataFrame(typed.strays | _infinite(ready)),
    )
    dataset = dataset if ready else without_bare_totals(dataset)
    dataset = excluded(replace(dataset, ledger=(Entry.of("In the file", dataset.frame),)))
    overlong = found.overlong[dataset.positions]
    rule = "the row has more cells than the header, perhaps from a separator outside quotes"
    return settle(dataset, [Fault(overlong, rule)])


def _main_grid(opened: Opened) -> Grid:
    """The only sheet with a table of any size."""
    grids = opened.grids()
    if len(grids) > 1:
        sizes = [int(grid.counts.sum()) for grid in grids]
        grids = [grid for grid, size in zip(grids, sizes, strict=True) if size > max(sizes) / 5]
    if len(grids) > 1:
        sheets = [grid.sheet for grid in grids]
        raise UserError(
            f"{opened.name} has tables on several sheets: {listed(sheets, most=25)}. Choose one "
            "with source.sheet (--sheet).",
            [setting(f"Read {sheet}", "sheet", sheet) for sheet in sheets],
        )
    return grids[0]


def _infinite(columns: dict[str, Any]) -> dict[str, Any]:
    """Blank the infinite numbers in place, and give them as stray texts."""
    strays = {}
    for name, values in columns.items():
        if values.dtype.kind == "f" and (endless := np.isinf(values)).any():
            values[endless] = np.nan
            strays[name] = pd.Categorical.from_codes(endless - np.int8(1), pd.Index(["infinity"]))
    return strays
