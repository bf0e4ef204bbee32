"""Writing files so that a failure loses nothing."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain, count
from pathlib import Path
from typing import IO, Any, cast
from uuid import uuid4

import pandas as pd
import pyarrow as pa
from pyarrow import csv

from riskbench import janitor
from riskbench.errors import UserError

EXCEL_ROWS, LONG_ROWS = 2**20, 50_000


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(f"The folder {folder} cannot be made: {error.strerror}.") from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a draft path, which takes the place of `path` only once it is whole."""
    draft = path.with_name(f".draft-{uuid4().hex[:12]}{path.suffix}")
    janitor.watch(draft)
    try:
        try:
            draft.touch()
            yield draft
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise UserError(f"{path} cannot be written: {error.strerror or error}.") from None


def checksum(file: IO[bytes]) -> str:
    """The SHA-256 of an open file, which it closes."""
    with file:
        return hashlib.file_digest(cast(Any, file), "sha256").hexdigest()


def write_frame(frame: pd.DataFrame, path: Path) -> None:
    """Write CSV, Parquet or Excel, by the suffix. Text stays text in a spreadsheet."""
    match path.suffix.lower():
        case ".parquet":
            with replacing(path) as draft:
                frame.to_parquet(draft, index=False)
        case ".csv":
            with replacing(path) as draft:
                _write_csv(inert(frame), draft)
        case ".xlsx":
            write_sheets({"Table": frame}, path)
        case _:
            raise UserError(f"A table must end in .csv, .parquet or .xlsx, but is {path.name}.")


def _write_csv(frame: pd.DataFrame, path: Path) -> None:
    """Arrow is nine times as quick, but quotes all text, which makes a short table hard to read."""
    if len(frame) < LONG_ROWS:
        frame.to_csv(path, index=False)
        return
    kinds = {"O": "str", "M": "date32[pyarrow]"}
    typed = frame.astype({n: kinds[t.kind] for n, t in frame.dtypes.items() if t.kind in kinds})
    csv.write_csv(pa.Table.from_pandas(typed, preserve_index=False), path)


def write_sheets(frames: Mapping[str, pd.DataFrame], path: Path) -> None:
    if (rows := max(map(len, frames.values()))) >= EXCEL_ROWS:
        raise UserError(f"Excel holds under {EXCEL_ROWS:,} rows, but there are {rows:,}. Use CSV.")
    with replacing(path) as draft, pd.ExcelWriter(draft, engine="xlsxwriter") as writer:
        for name, frame in frames.items():
            sheet = cast(Any, writer.book).add_worksheet(name)
            sheet.add_write_handler(str, write_text)
            frame.to_excel(writer, sheet_name=name, index=False, freeze_panes=(1, 0))
            sheet.set_column(0, len(frame.columns), 20)


def write_text(sheet: Any, row: int, column: int, text: str, style: Any = None) -> int:
    """Left to itself, XlsxWriter takes some text for a formula, a link or its own XML."""
    if not text:
        return int(sheet.write_blank(row, column, None, style))
    if text.startswith("<r>"):
        pieces = (text[0], text[1], text[2:32_767], *([style] if style else []))
        return int(sheet.write_rich_string(row, column, *pieces))
    return int(sheet.write_string(row, column, text, style))


def sheet_names(titles: Iterable[str], longest: int = 31) -> list[str]:
    """Distinct names, none of them "Contents", that Excel and every file system accept."""
    names, taken = [], {"", "contents", "history"}
    for title in titles:
        stem = " ".join(re.sub(r"[^\w ×(),%+-]", " ", title).split())
        spellings = chain(
            [stem[:longest].strip()], (f"{stem[: longest - 6]} {n}".strip() for n in count(2))
        )
        names.append(next(name for name in spellings if name.casefold() not in taken))
        taken.add(names[-1].casefold())
    return names


def inert(frame: pd.DataFrame) -> pd.DataFrame:
    """Excel runs CSV text that starts like a formula, unless an apostrophe comes first."""

    def quoted(cell: object) -> object:
        return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell

    texts = {name: frame[name].map(quoted) for name in frame if frame[name].dtype.kind == "O"}
    return frame.assign(**texts).rename(columns=quoted)  # type: ignore[arg-type]
