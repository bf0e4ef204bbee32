"""Writing files so that a failure loses nothing."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from riskbench.errors import UserError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a draft path, which takes the place of `path` only once it is whole."""
    draft = path.with_name(f".{path.stem}.draft{path.suffix}")
    try:
        try:
            yield draft
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise UserError(f"{path} cannot be written: {error.strerror or error}.") from None


def write_frame(frame: pd.DataFrame, path: Path) -> None:
    """Write CSV, Parquet or Excel, by the suffix. Text stays text in a spreadsheet."""
    with replacing(path) as draft:
        match path.suffix.lower():
            case ".parquet":
                frame.to_parquet(draft, index=False)
            case ".csv":
                _inert(frame).to_csv(draft, index=False)
            case ".xlsx":
                plain = {"options": {"strings_to_formulas": False, "strings_to_urls": False}}
                frame.to_excel(draft, index=False, engine="xlsxwriter", engine_kwargs=plain)
            case _:
                raise UserError(f"A table must end in .csv, .parquet or .xlsx, not {path.name}.")


def _inert(frame: pd.DataFrame) -> pd.DataFrame:
    """Excel runs CSV text that starts like a formula, unless an apostrophe comes first."""

    def quoted(cell: object) -> object:
        return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell

    texts = {name: frame[name].map(quoted) for name in frame if frame[name].dtype.kind == "O"}
    return frame.assign(**texts).rename(columns=quoted)  # type: ignore[arg-type]
