"""Finds the triangles laid out on a sheet: a run of periods over a run of periods."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise

import numpy as np

from riskbench.data.cells import Cells, Grid
from riskbench.data.numbers import read_numbers
from riskbench.data.table import SUMMARY
from riskbench.triangles.naming import measure_of
from riskbench.triangles.periods import Period, are_events, is_pooled, read_periods, step_of
from riskbench.triangles.staircase import missing_steps

MOST_CELLS = 2_000_000  # A larger sheet is a table.
EMPTY = ("", "0", "-", "NA")
NOT_DATA = rf"{SUMMARY}|.*(?:av[eg]|factor|ratio|ldf|cdf|prior|select|source|note|earlier).*"
FACTORS = r"factor|link|age.to.age|\b(ldf|ata)s?\b|development ratio"


@dataclass(frozen=True)
class Block:
    """Positions are those of `grid`. A block may lack its header, its labels or both."""

    grid: Grid = field(repr=False)
    cells: Sequence[Sequence[str]] = field(repr=False)  # The grid's texts, by row.
    header: int | None
    side: int | None  # The column of labels.
    rows: Sequence[int]
    columns: Sequence[int]
    title: str = ""
    aside: Sequence[int] = ()  # Rows of totals and remarks.

    @property
    def sheet(self) -> str:
        return self.grid.sheet

    @property
    def range(self) -> str:
        top = self.rows[0] if self.header is None else self.header
        left = self.columns[0] if self.side is None else self.side
        return (
            f"{self.grid.address(top, left)}:{self.grid.address(self.rows[-1], self.columns[-1])}"
        )

    @property
    def place(self) -> str:
        return f"{self.sheet}!{self.range}" if self.sheet else self.range

    @property
    def triangular(self) -> bool:
        """Whether it can pass for a triangle unasked: a book may have numbered columns too."""
        cells = [[self.cells[row][column] for column in self.columns] for row in self.rows]
        lengths = {len(re.sub("0+$", "", "".join("01"[c not in EMPTY] for c in r))) for r in cells}
        whole = len(self.rows) <= 200 and len(self.columns) >= 0.6 * len(self.grid.columns)
        labels = {self.cells[row][self.side or 0] for row in self.rows}
        stairs = len(lengths) >= min(len(labels), len(self.columns)) / 2 + 0.5
        named = len(self.grid.columns) - len(self.columns)
        return (whole or stairs) if len(labels) == len(self.rows) else (stairs and named < 6)

    @property
    def holds_factors(self) -> bool:
        """Whether both its title and its figures are those of link ratios."""
        if not re.search(FACTORS, self.title or self.sheet, re.IGNORECASE):
            return False
        texts = [self.cells[row][column] for row in self.rows for column in self.columns]
        near_one = sum(
            bool(re.fullmatch(r"[012](?:[.,]\d+)?", text)) for text in texts if text not in EMPTY
        )
        return near_one > sum(text not in EMPTY for text in texts) / 2

    @property
    def label(self) -> str:
        return f"{self.title} ({self.place})" if self.title else self.place


def find_blocks(grid: Grid, dates: str | None = None) -> list[Block]:
    live = [number for number, column in enumerate(grid.columns) if column.filled.any()]
    # A long table with no header of periods near its top is not worth searching.
    long = len(grid) > 1000 and not any(_headers(grid.head(100), live, dates, []))
    if long or len(grid) * len(grid.columns) > MOST_CELLS:
        return []
    cells, misses = grid.head(len(grid)), 0
    blocks: list[Block] = []
    for row, run in _headers(cells, live, dates, blocks):
        if block := _under(grid, cells, row, run, dates):
            blocks.append(replace(block, title=_title(block, blocks)))
        elif (misses := misses + 1) > 20:
            break
    return blocks or _bare(grid, cells)


def _headers(
    cells: Sequence[Sequence[str]], live: list[int], dates: str | None, found: list[Block]
) -> Iterator[tuple[int, list[int]]]:
    """Runs of periods outside the blocks `found` so far. Under a full row, they are data."""
    for row in range(len(cells) - 1):
        busy = {c for block in found if block.rows[-1] >= row for c in block.columns}
        free = [column for column in live if column not in busy]
        follows = not row or any(row - 1 in (b.rows[-1], *b.aside) for b in found)
        above = {cells[row - 1][column] for column in free[1:]}
        if not follows and len(above) > 1 and all(above):
            continue
        for run in _runs(cells[row], free, dates, shortest=2 if len(live) < 4 else 3):
            above = {cells[row - 1][column] for column in run}
            if follows or not all(above) or (len(above) == 1 and min(above)[0].isalpha()):
                yield row, run


def _runs(
    row: Sequence[str], live: list[int], dates: str | None, shortest: int
) -> Iterator[list[int]]:
    """The columns of each run of periods in order."""
    periods = dict(zip(live, read_periods([row[column] for column in live], dates), strict=True))
    for kind, group in groupby(live, lambda column: getattr(periods[column], "kind", "")):
        run = list(group)
        places = [period.place for column in run if (period := periods[column])]
        if kind and len(run) >= shortest and _in_order(places, kind):
            yield run


def _in_order(places: list[int], kind: str) -> bool:
    """Ages must be nearly even too, or a row of rising amounts would pass for them."""
    if len(set(places)) < len(places):
        return False
    ordered = sorted(places)
    gaps = [b - a for a, b in pairwise(ordered)]
    even = max(map(gaps.count, gaps)) > len(gaps) / 2
    return even and (kind != "count" or (ordered[0] <= 36 and min(gaps) <= 12))


def _under(
    grid: Grid, cells: Sequence[Sequence[str]], header: int, run: list[int], dates: str | None
) -> Block | None:
    """The block under a header, labelled by the nearest column of periods on its left."""
    for side in range(run[0] - 1, max(run[0] - 6, -1), -1):
        if cells[header][side] and read_periods([cells[header][side]])[0]:
            break
        rows, aside = _rows(cells, header, side, run, dates)
        periods = [p for p in read_periods([cells[row][side] for row in rows], dates) if p]
        places = [period.place for period in periods]
        step = step_of(places)
        # Premiums can pass for years, or for a spreadsheet's count of days.
        if are_events(periods) or measure_of(cells[header][side]) == "premium":
            continue
        counted = step and step <= 12 and min(places) <= 120
        if len(set(places)) > 1 and (periods[0].kind != "count" or counted):
            if periods[0].kind == "count" and is_pooled(cells[header][run[0] - 1]):
                run = [run[0] - 1, *run]
            steps = missing_steps(grid, rows, aside, run)  # These are then refused by their lines.
            aside = [row for row in aside if row not in steps]
            return Block(grid, cells, header, side, sorted(rows + steps), run, aside=aside)
    return None


def _rows(
    cells: Sequence[Sequence[str]], header: int, side: int, run: list[int], dates: str | None
) -> tuple[list[int], list[int]]:
    """The rows of data under a header, and those set aside."""
    below = range(header + 1, len(cells))
    if not any(read_periods([cells[row][side] for row in below[:8]], dates)):
        return [], []
    periods: list[Period | None] = read_periods([cells[row][side] for row in below], dates)
    rows: list[int] = []
    aside: list[int] = []
    seen, names = set(), [cells[header][column] for column in run]
    for row, period in zip(below, periods, strict=True):
        label, values = cells[row][side], [cells[row][column] for column in run]
        key = (label, *cells[row][:side])
        # Under the newest origin, "Prior" is the last review's selection of factors.
        oldest = not rows or (rows[-1] == row - 1 and cells[rows[0]][side] > cells[row - 1][side])
        pooled = is_pooled(label) and (period or oldest) and re.search(r"\d", "".join(values))
        summary = not pooled and re.fullmatch(NOT_DATA, label, re.IGNORECASE)
        if not period and values[:2] == names[:2]:
            break
        if period and not summary and (any(values) or (rows and rows[-1] == row - 1)):
            if rows and key in seen and aside and aside[-1] > rows[-1]:
                break
            rows.append(row)
            seen.add(key)
        elif pooled or (not summary and _mistyped(label, values, row, rows)):
            rows.append(row)  # It is then refused by its line.
        elif label or any(values):
            if rows and any(_runs(cells[row], run, dates, 3)):
                break
            aside.append(row)
        if not rows and len(aside) > 3:
            break
    return rows, aside


def _mistyped(label: str, values: list[str], row: int, rows: list[int]) -> bool:
    """Whether a row whose label is no period is an origin all the same."""
    if rows:
        return rows[-1] == row - 1 and any(values) and bool(re.search(r"\d", label))
    figures = sum(value[-1:].isdigit() for value in values) > len(values) / 2
    return figures and bool(re.search(r"(19|20)\d\d", label))


def _title(block: Block, earlier: list[Block]) -> str:
    """The nearest words above a block, or in its corner."""
    assert block.header is not None
    assert block.side is not None
    taken = {row for other in earlier if block.columns[0] in other.columns for row in other.rows}
    lines = []
    for row in range(block.header - 1, max(block.header - 5, -1), -1):
        texts = [text for text in block.cells[row][block.side : block.columns[-1] + 1] if text]
        if row in taken or len(texts) > 3:
            break
        lines += texts[:1]
    return ", ".join(lines[::-1])[:100]


def _bare(grid: Grid, cells: Sequence[Sequence[str]]) -> list[Block]:
    """A staircase of numbers that lacks a header, labels or both."""
    stacked = Cells.stacked(grid.columns)
    numeric = read_numbers(stacked).either[stacked.codes].reshape(len(grid.columns), -1).T
    rows = np.flatnonzero(numeric.any(axis=1)).tolist()
    columns = np.flatnonzero(numeric.any(axis=0)).tolist()
    if len(rows) < 3 or len(columns) < 3:
        return []
    header = side = None
    if list(_runs(cells[rows[0]], columns, None, 3)) == [columns]:
        header, *rows = rows
    elif rows[0] and all(cells[rows[0] - 1][column] for column in columns):
        return []  # Named columns make it a table.
    for column in (columns[0], columns[0] - 1):
        labels = [cells[row][column] for row in rows]
        if column >= 0 and list(_runs(labels, list(range(len(rows))), None, len(rows))):
            side, columns = column, [other for other in columns if other != column]
            break
    known = [[cells[row][column] not in EMPTY for column in columns] for row in rows]
    lengths = [max((n for n, held in enumerate(row, 1) if held), default=0) for row in known]
    stairs = lengths == sorted(lengths, reverse=True) and len(set(lengths)) > 2
    return [Block(grid, cells, header, side, rows, columns)] if stairs else []
