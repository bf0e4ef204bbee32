"""Exports a model's rating tables, from which any system can reproduce its prices."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

import pandas as pd

from riskbench.blocks import Table
from riskbench.comparing.results import Results
from riskbench.errors import UserError
from riskbench.saving.files import make_folder, sheet_names, write_frame, write_sheets


def rating_tables(results: Results, name: str) -> Sequence[Table]:
    entry = results.entry(name)
    if "rating_tables" not in entry.offers:
        able = [other.name for other in results.finishers if "rating_tables" in other.offers]
        hint = f" These have: {', '.join(able)}." if able else ""
        raise UserError(f"{entry.label} has no rating tables.{hint}")
    return cast(Sequence[Table], cast(Any, results.model(name)).rating_tables())


def export_rating_tables(results: Results, name: str, path: str | Path) -> None:
    """Write a workbook if `path` ends in .xlsx, or else a new folder with a CSV file a table.

    The first, "Contents", gives each table's sheet or file, its full title and how to read it.
    """
    path, tables = Path(path), rating_tables(results, name)
    workbook = path.suffix.lower() == ".xlsx"
    places = sheet_names([table.title for table in tables], longest=31 if workbook else 80)
    contents = [(place, t.title, t.caption) for place, t in zip(places, tables, strict=True)]
    frames = {"Contents": pd.DataFrame(contents, columns=["Sheet", "Table", "How to read it"])}
    frames |= {place: table.frame for place, table in zip(places, tables, strict=True)}
    if workbook:
        write_sheets(frames, path)
        return
    if path.exists() and (path.is_file() or any(path.iterdir())):
        raise UserError(f"{path} is not empty. CSV rating tables need a new folder.")
    make_folder(path)
    for place, frame in frames.items():
        write_frame(frame, path / f"{place}.csv")
