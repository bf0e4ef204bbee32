"""Parses delimited text into a grid, keeping each row's line.

The text is cut into pieces, which threads parse and pack while they are in the processor's cache.
So the cells of a long file are never all held as text.
"""

import csv
import io
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from riskbench.arrays import Ints
from riskbench.data import limits
from riskbench.data.cells import Cells, Grid
from riskbench.data.texts import Packed, Texts, packed, raw_bytes
from riskbench.data.threads import each
from riskbench.errors import UserError

PIECE = 1 << 18  # Bytes for each column.
EMPTY = pa.scalar("", pa.large_string())
MISSES = 8  # Cuts running that may fall within quotes.


@dataclass(frozen=True)
class Piece:
    columns: list[Packed]
    widths: Ints  # The cells on each row.
    breaks: Ints | None  # The line breaks within each row's cells, if there are any.

    def column(self, number: int) -> Packed:
        if number < len(self.columns):
            return self.columns[number]
        return packed(pa.repeat(EMPTY, len(self.widths)))


@dataclass(frozen=True)
class Parsed:
    pieces: list[Piece]
    separator: str

    def grid(self) -> Grid:
        """Join the pieces, which are used up to make room."""
        count = max(len(piece.columns) for piece in self.pieces)
        runs = [[piece.column(number) for piece in self.pieces] for number in range(count)]
        lines, widths = _lines(self.pieces), np.concatenate([p.widths for p in self.pieces])
        self.pieces.clear()

        def joined(column: list[Packed]) -> Cells:
            cells = Cells.of_runs(column)
            column.clear()
            return cells

        columns = each(joined, runs, lambda column: len(lines) + sum(len(t) for _, t in column))
        return Grid(columns, lines, separator=self.separator, widths=widths)


@dataclass
class OpenQuoteError(Exception):
    line: int | None = None


def parsed(data: bytes, separator: str, width: int) -> Parsed:
    """`data` is UTF-8, and most of its rows have `width` cells."""
    limits.columns(width)
    cuts = list(_cuts(data, PIECE * width))
    if len(data) > limits.ROWS:
        codes = np.frombuffer(data, np.uint8)
        limits.rows(sum(int(np.count_nonzero(codes[cut] == ord("\n"))) for cut in cuts))
    try:
        return Parsed(_pieces(memoryview(data), cuts, separator, width), separator)
    except OpenQuoteError as error:
        where = f"on line {error.line} is" if error.line else "is opened and"
        raise UserError(f"A quotation mark {where} never closed. Correct the file.") from None


def _cuts(data: bytes, size: int) -> Iterator[slice]:
    """Runs of whole lines."""
    start = 0
    while start < len(data):
        stop = data.find(b"\n", start + size) + 1 or len(data)
        yield slice(start, stop)
        start = stop


def _pieces(data: memoryview, cuts: list[slice], separator: str, width: int) -> list[Piece]:
    def attempt(cut: slice) -> Piece | None:
        with suppress(OpenQuoteError, UserError):
            return _piece(data[cut], separator, width)
        return None

    pieces, start, misses = [], 0, 0
    for cut, piece in zip(cuts, each(attempt, cuts, lambda cut: cut.stop - cut.start), strict=True):
        if start < cut.start:  # The last cut fell within a cell of several lines.
            piece = attempt(slice(start, cut.stop))
        misses = 0 if piece else misses + 1
        if piece:
            pieces.append(piece)
            start = cut.stop
        elif misses > MISSES:
            break
    # Text with a fault is parsed whole, so that the refusal can name its line.
    return pieces if start == len(data) else [_piece(data, separator, width)]


def _piece(lines: memoryview, separator: str, width: int) -> Piece:
    # A last, empty row that only an unclosed quote can swallow.
    ending = "\n" * (lines[-1] != ord("\n")) + separator * (width - 1) + "\n"
    data = b"".join([lines, ending.encode()])
    columns, odd = _rows(data, separator, width)
    widths = np.full(len(columns[0]) + len(odd), width, dtype=np.int16)
    if odd:
        limits.columns(max(map(len, odd.values())))
        widths[list(odd)] = [len(cells) for cells in odd.values()]
        columns = _merged(columns, odd, len(widths))
    breaks = _breaks(columns) if b'"' in data else None
    if any(column[-1].as_py() for column in columns):
        raise OpenQuoteError(len(widths) + (0 if breaks is None else int(breaks[:-1].sum())))
    return Piece(
        [packed(column[:-1]) for column in columns],
        widths[:-1],
        None if breaks is None else breaks[:-1],
    )


def _rows(data: bytes, separator: str, width: int) -> tuple[list[Texts], dict[int, list[str]]]:
    """The columns of the rows that have `width` cells, and the other rows by position."""
    names, odd = [str(number) for number in range(width)], {}

    def keep(row: Any) -> str:
        odd[row.number - 1] = row.text
        return "skip"

    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(data),
            arrow_csv.ReadOptions(
                use_threads=False, column_names=names, block_size=min(len(data), 1 << 27)
            ),
            arrow_csv.ParseOptions(
                delimiter=separator, newlines_in_values=True, ignore_empty_lines=False,
                invalid_row_handler=keep,
            ),
            arrow_csv.ConvertOptions(
                check_utf8=False, column_types=dict.fromkeys(names, pa.large_string())
            ),
        )  # fmt: skip
        rows = {row: next(csv.reader(io.StringIO(odd[row]), delimiter=separator)) for row in odd}
    except (pa.ArrowInvalid, csv.Error):
        raise OpenQuoteError from None
    return [c.chunk(0) if c.num_chunks == 1 else c.combine_chunks() for c in table.columns], rows


def _merged(columns: list[Texts], odd: dict[int, list[str]], count: int) -> list[Texts]:
    """Put back the rows that are longer or shorter than the rest."""
    regular = count - len(odd)
    is_odd = np.isin(np.arange(count), list(odd))
    order = np.where(is_odd, regular + np.cumsum(is_odd), np.cumsum(~is_odd)) - 1
    merged = []
    for number in range(max(len(columns), *map(len, odd.values()))):
        held = columns[number] if number < len(columns) else pa.repeat(EMPTY, regular)
        extra = [cells[number] if number < len(cells) else "" for cells in odd.values()]
        merged.append(pa.concat_arrays([held, pa.array(extra, pa.large_string())]).take(order))
    return merged


def _breaks(columns: list[Texts]) -> Ints | None:
    broken = [column for column in columns if ord("\n") in raw_bytes(column)]
    counts = [pc.count_substring(column, "\n").to_numpy() for column in broken]
    return np.sum(counts, axis=0) if counts else None


def _lines(pieces: list[Piece]) -> Ints:
    """Each row's first line."""
    lines = np.arange(1, sum(len(piece.widths) for piece in pieces) + 1)
    if any(piece.breaks is not None for piece in pieces):
        breaks = [np.zeros_like(p.widths) if p.breaks is None else p.breaks for p in pieces]
        lines[1:] += np.cumsum(np.concatenate(breaks))[:-1]
    return lines
