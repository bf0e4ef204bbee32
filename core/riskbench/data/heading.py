"""Tells the rows of names and units at the top of a table from its data."""

import re
from collections import Counter

import numpy as np

from riskbench.arrays import Bools, Ints
from riskbench.data.cells import Cells, Grid
from riskbench.data.columns import MISSING
from riskbench.data.dates import read_dates
from riskbench.data.numbers import read_numbers
from riskbench.errors import UserError

# Numbers, ISO dates, words and codes that need no parser to tell apart.
PLAIN = re.compile(r"-?\d+(\.\d+)?|\d{4}-\d\d-\d\d|\D*|[A-Z]\d+")
RULE = r"[-=_*+:| ]{3,}"


def are_values(texts: list[str]) -> Bools:
    """Which texts are numbers or dates."""
    if all(PLAIN.fullmatch(text) for text in texts):
        return np.array([text[-1:].isdigit() and not text[0].isalpha() for text in texts], bool)
    cells = Cells.of_values(texts)
    return np.asarray((read_numbers(cells).either | read_dates(cells.texts).either)[cells.codes])


def numeric_on(grid: Grid, rows: Ints) -> Bools:
    """Which columns hold mainly numbers or dates on these rows."""
    texts = [text for column in grid.columns for text in column.take(rows).words()]
    shape = len(grid.columns), len(rows)
    known = np.array([text.lower() not in MISSING for text in texts], dtype=bool).reshape(shape)
    return np.asarray(are_values(texts).reshape(shape).sum(axis=1) > 0.7 * known.sum(axis=1))


def is_data(texts: list[str], numeric: Bools) -> bool:
    """Whether a row has numbers wherever the table does, and they are not a run of years."""
    held = [text for text, wanted in zip(texts, numeric, strict=True) if wanted]
    years = [int(text) for text in held if re.fullmatch(r"(19|20)\d\d", text)]
    run = len(years) == len(held) > 1 and (np.diff(years) == 1).all()
    return bool(held and not run and are_values(held).all())


def header_row(grid: Grid, rows: Ints, live: Bools, line: int | None) -> int:
    """The first row that spans the table, unless the next does so better."""
    if line:
        if line not in grid.lines[grid.counts > 0]:
            raise UserError(f"source.header must be a line with names on it, but is {line}.")
        return int(np.searchsorted(grid.lines, line))
    held = grid.filled(rows)[live]
    span, under_groups = held.sum(axis=0), False
    for place, row in enumerate(rows[:-1]):
        texts = [text for text in grid.row(row) if text]
        remark = texts[0].endswith(":") or texts[0].startswith("# ") or re.fullmatch(RULE, texts[0])
        short = span[place] < min(live.sum(), max(2, 0.6 * live.sum()))
        if remark or (short and not under_groups):
            continue
        following = [text for text in grid.row(rows[place + 1]) if text]
        worded = not are_values(following).any() and not re.fullmatch(RULE, following[0])
        grouped = span[place] < span[place + 1] or len(set(texts)) < len(texts) / 1.5
        # A name merged across columns leaves gaps, which the names below it fill.
        under_groups = bool((held[1:, place + 1] > held[1:, place]).any())
        if not (worded and (grouped or under_groups or rows[place + 1] > row + 1)):
            return int(row)
    return int(rows[0])


def names_on(grid: Grid, header: int) -> list[str]:
    """The header's texts. The row above fills gaps and tells repeated names apart."""
    names = [" ".join(text.split()) for text in grid.row(header)]
    above = grid.row(header - 1) if header else []
    if sum(map(bool, above)) < 2:
        return names
    repeats, group = Counter(names), ""
    for number, name in enumerate(names):
        group = above[number] or group
        if not name:
            names[number] = above[number]
        elif repeats[name] > 1:
            names[number] = f"{group} {name}".strip()
    return names


def is_units(grid: Grid, body: Ints, numeric: Bools) -> bool:
    """Whether the first row has words over the numbers, and nothing that passes for data."""
    texts = grid.row(body[0])
    words = np.array([text.lower() not in MISSING for text in texts])
    if set(texts) <= {"", "-"}:
        return True
    if are_values(texts).any() or not (words & numeric).any():
        return False
    bracketed = all(text[0] in "([" for text, word in zip(texts, words, strict=True) if word)
    return bool(bracketed or (words & numeric).sum() > 1 or not (words & ~numeric).any())
