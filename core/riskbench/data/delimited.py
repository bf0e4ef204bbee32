"""Splits delimited text into a grid, keeping each row's line."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from charset_normalizer import from_bytes
from pyarrow import csv as arrow_csv

from riskbench.data import limits
from riskbench.data.cells import Cells, Grid, each
from riskbench.errors import UserError

HEAD = 200_000  # Characters that show a file's dialect.
PIECE = 1 << 16
QUOTED = re.compile(r'"[^"]*"')


def decode(data: bytes, encoding: str | None, name: str) -> str:
    if encoding:
        try:
            return data.decode(encoding)
        except (LookupError, UnicodeError):
            raise UserError(f'{name} cannot be read with source.encoding "{encoding}".') from None
    # Scoring a table as prose garbles valid UTF-8, so next to nothing is sampled for scoring.
    best = from_bytes(
        data,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        steps=1,
        chunk_size=1,
        preemptive_behaviour=False,
    ).best()
    if best is None or "\0" in (text := str(best))[:1000]:
        raise UserError(
            f"{name} is not a workbook, a Parquet file or text in UTF-8, UTF-16 or Windows-1252. "
            "For another code page, set source.encoding."
        )
    return text


def split(text: str, separator: str | None) -> Grid:
    text = text.removeprefix("\ufeff") or "\n"
    if declared := re.match(r'"?sep=([ -~\t])"?[^\w\r\n]*(?=[\r\n])', text, re.IGNORECASE):
        text, separator = text[declared.end() :], separator or declared[1]
    head = QUOTED.sub("x", text[:HEAD]).splitlines()[:500]
    separator = separator or _separator(head)
    if separator == " ":
        text = re.sub(r'("[^"]*")|[ \t]+', lambda m: m[1] or "\t", re.sub(r"(?m)^[ \t]+", "", text))
        return split(text, "\t")
    if f'{separator} "' in text[:HEAD]:  # A quote opens a cell only as its first character.
        text = re.sub(rf'("[^"]*")|({re.escape(separator)}) +(?=")', r"\1\2", text)
    width = Counter(line.count(separator) + 1 for line in head if line.strip()).most_common(1)
    return _grid(text, separator, width[0][0] if width else 1)


def _separator(lines: list[str]) -> str:
    """The mark that splits most lines. A comma may be part of a number, so it comes last."""
    lines = [line for line in lines if line.strip()]
    used = {mark: sum(mark in line for line in lines) for mark in "\t;|,"}
    most = max(used.values())
    if len(everywhere := [mark for mark in used if used[mark] == len(lines)]) == 1:
        header = lines[0].count(everywhere[0])
        if all(line.count(everywhere[0]) == header for line in lines[:-1]):
            return everywhere[0]  # Even if each row holds a level such as "wind;hail".
    if most > len(lines) / 3:
        return next(mark for mark, count in used.items() if count >= 0.85 * most)
    return " " if sum(len(line.split()) > 1 for line in lines) > len(lines) / 2 else ","


def _grid(text: str, separator: str, width: int) -> Grid:
    _check_width(width)
    if len(text) > limits.ROWS:
        breaks = sum(piece.count("\n") for piece in _pieces(text))
        limits.within(breaks, limits.ROWS, "rows", "Take a sample of them.")
    quoted = _may_quote_breaks(text, separator)
    # A last line that only an unclosed quote can swallow.
    data = _encoded(text, f"\n{separator * (width - 1)}\n" * quoted)
    try:
        table, odd = _parsed(data, separator, width, quoted)
        rows = {row: next(csv.reader(io.StringIO(odd[row]), delimiter=separator)) for row in odd}
    except (pa.ArrowInvalid, csv.Error):
        raise UserError("A quotation mark is opened and never closed. Correct the file.") from None
    widths = np.full(len(table) + len(rows), width, dtype=np.int32)
    columns = table.columns
    if rows:
        widths[list(rows)] = [len(cells) for cells in rows.values()]
        _check_width(int(widths.max()))
        columns = _merged(columns, rows, len(widths))
    cells = each(Cells.of_texts, columns)
    lines = _lines(columns, len(widths)) if quoted else np.arange(1, len(widths) + 1)
    if quoted and any(column.at(-1) for column in cells):
        raise UserError(f"A quotation mark on line {lines[-1]} is never closed. Correct the file.")
    return Grid(cells, lines, separator=separator, widths=widths)


def _may_quote_breaks(text: str, separator: str) -> bool:
    """Whether quotes do more than enclose names on the first line, which is quicker to parse."""
    first = re.split(r"[\r\n]", text[:HEAD], maxsplit=1)[0]
    enclosed = all(re.fullmatch(r'"[^"]*"|[^"]*', cell) for cell in first.split(separator))
    return not enclosed or text.find('"', len(first)) >= 0


def _pieces(text: str) -> Iterator[str]:
    """Other threads can run between pieces, and each stays in the processor's cache."""
    return (text[start : start + PIECE] for start in range(0, len(text), PIECE))


def _encoded(text: str, ending: str) -> Any:
    def parts() -> Iterator[bytes]:
        return (piece.encode(errors="replace") for piece in chain(_pieces(text), [ending]))

    data = pa.allocate_buffer(sum(map(len, parts())))
    pa.FixedSizeBufferWriter(data).writelines(parts())
    return data


def _parsed(data: Any, separator: str, width: int, quoted: bool) -> tuple[Any, dict[int, str]]:
    """The rows that have `width` cells, and the text of the others by position."""
    names, odd = [str(number) for number in range(width)], {}

    def keep(row: Any) -> str:
        odd[row.number - 1] = row.text
        return "skip"

    def parse(handler: Any) -> Any:
        return arrow_csv.read_csv(
            pa.BufferReader(data),
            arrow_csv.ReadOptions(use_threads=not handler, column_names=names, block_size=1 << 22),
            arrow_csv.ParseOptions(
                delimiter=separator, newlines_in_values=quoted, ignore_empty_lines=False,
                invalid_row_handler=handler,
            ),
            arrow_csv.ConvertOptions(
                check_utf8=False, column_types=dict.fromkeys(names, pa.string())
            ),
        )  # fmt: skip

    try:
        return parse(None), odd
    except pa.ArrowInvalid:  # Only a single thread can say which rows are odd.
        return parse(keep), odd


def _check_width(width: int) -> None:
    limits.within(width, limits.COLUMNS, "columns", "Remove those that are not needed.")


def _merged(columns: list[Any], odd: dict[int, list[str]], count: int) -> list[Any]:
    """Put back the rows that are longer or shorter than the rest."""
    regular = count - len(odd)
    is_odd = np.isin(np.arange(count), list(odd))
    order = np.where(is_odd, regular + np.cumsum(is_odd), np.cumsum(~is_odd)) - 1
    merged = []
    for number in range(max(len(columns), *map(len, odd.values()))):
        held = columns[number].chunks if number < len(columns) else [pa.nulls(regular, pa.string())]
        extra = [cells[number] if number < len(cells) else "" for cells in odd.values()]
        merged.append(pa.chunked_array([*held, pa.array(extra, pa.string())]).take(order))
    return merged


def _lines(columns: list[Any], count: int) -> Any:
    """Each row's first line, given that a quoted cell may hold line breaks."""
    spans = np.ones(count, dtype=np.int64)
    for column in columns:
        if any(
            b"\n" in chunk.buffers()[2].to_pybytes()
            for chunk in column.chunks
            if chunk.buffers()[2]
        ):
            spans += pc.count_substring(column, "\n").fill_null(0).to_numpy()
    return np.cumsum(spans) - spans + 1
