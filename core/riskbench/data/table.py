"""Finds the table in a grid: its header, and its rows without titles, units, totals or footers."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from riskbench.arrays import Bools, Ints
from riskbench.data.cells import Cells, Grid, letters
from riskbench.data.heading import (
    RULE,
    are_values,
    header_row,
    is_data,
    is_units,
    names_on,
    numeric_on,
)
from riskbench.data.names import folded
from riskbench.data.texts import matches
from riskbench.data.threads import each
from riskbench.errors import UserError, listed

HEAD = 300
SUMS = r"totals?|totaux|totale|totaal|gesamt\w*|summe|somme|sum"
TOTAL = rf"(?:grand |sub-? ?|overall )?(?:{SUMS})(?:[ :(].*)?|.+ (?:sub-?)?total:?"
SUMMARY = rf"{TOTAL}|(?:average|mean|count|all|min|max|median):?"


@dataclass(frozen=True)
class Found:
    columns: dict[str, Cells]
    lines: Ints
    notes: list[str]
    overlong: Bools  # Rows with more cells than the header.


def find_table(grid: Grid, header_line: int | None) -> Found:
    used = np.flatnonzero(grid.counts)
    if len(used) < 2:
        raise UserError("A table needs a header and at least one row of data.")
    live = grid.filled(used[-5 * HEAD :]).mean(axis=1) > 0.4
    header = header_row(grid, used[:HEAD], live, header_line)
    place = int(np.searchsorted(used, header))
    named = header_line != 0
    body = used[place + named :]
    numeric = numeric_on(grid, body[1:40])
    if header_line is None and is_data(grid.row(header), numeric):
        named, body = False, used[place:]
    aside = {"title": used[:place]}
    if len(body) > 1 and is_units(grid, body, numeric):
        aside["units"], body = body[:1], body[1:]
    end = _end(grid, body, int(live.sum()), numeric)
    aside["total or footer"], body = body[end:], body[:end]
    if len(body) and (inner := _interruptions(grid, body, header if named else None)).any():
        aside["subtotal or heading"], body = body[inner], body[~inner]
    if not len(body):
        raise UserError("A table needs a header and at least one row of data.")
    notes = [
        f"Set aside as {kind} rows: {line_list(grid.lines[rows])}."
        for kind, rows in aside.items()
        if len(rows)
    ]
    if not named:
        notes.append(
            "No line names the columns, so they are lettered. If one does, set source.header."
        )
    span = slice(body[0], body[-1] + 1) if body[-1] - body[0] == len(body) - 1 else body
    names = names_on(grid, header) if named else [""] * len(grid.columns)
    if named and grid.widths is not None:
        names = names[: grid.widths[header]]
    wanted = _wanted(grid, names, span, named, notes)
    distinct = unique_names(list(wanted.values()), notes)
    taken = each(lambda number: grid.columns[number].take(span), wanted, lambda _: len(body))
    overlong = np.zeros(len(body), dtype=bool)
    for column in grid.columns[len(names) :]:
        overlong |= column.filled[span]
    return Found(dict(zip(distinct, taken, strict=True)), grid.lines[span], notes, overlong)


def _wanted(
    grid: Grid, names: list[str], rows: Ints | slice, named: bool, notes: list[str]
) -> dict[int, str]:
    """The columns to keep, by position, with letters for those that have no name."""
    wanted = {}
    for number, name in enumerate(names):
        label = f"Column {letters(grid.left + number)}"
        share = 1 if name else grid.columns[number].filled[rows].mean()
        if share > 0.5 or (share and not named):
            wanted[number] = name or label
        elif share:
            notes.append(f"{label} has no name and few values, and was left out.")
    return wanted


def line_list(lines: Ints) -> str:
    return f"line{'s' * (len(lines) > 1)} {listed(lines)}"


def unique_names(names: list[str], notes: list[str]) -> list[str]:
    """Number the repeats of a name."""
    taken: dict[str, None] = {}
    for name in names:
        label, number = name, 1
        while label in taken or (number > 1 and label in names):
            number += 1
            label = f"{name} ({number})"
        if number > 1:
            notes.append(f'Another column is also called "{name}". It is "{label}" here.')
        taken[label] = None
    return list(taken)


def _end(grid: Grid, body: Ints, width: int, numeric: Bools) -> int:
    """How many of `body` come before the totals and footers."""
    end, count = len(body), grid.counts
    for place in range(len(body) - 1, max(0, len(body) - 30), -1):
        row = body[place]
        texts = grid.row(row)
        first = next(number for number, text in enumerate(texts) if text)
        column, is_value = grid.columns[first], are_values(texts)
        alone = not is_value[first] and np.count_nonzero(column.codes == column.codes[row]) < 3
        # On a full row, "Total loss" or "Max" is a level.
        summary = SUMMARY if count[row] < width else rf"(?:grand )?(?:{SUMS}):?"
        if alone and re.fullmatch(summary, texts[first], re.IGNORECASE):
            data_follow = end > place + 1 and count[body[place + 1 : end]].max() >= max(2, width)
            end = end if data_follow else place
        elif alone and count[row] <= max(1, width / 2) and width > 1:
            # After a gap a remark may hold a figure; straight after the data it may not.
            remark = (count[row] == 1 or " " in texts[first]) and not (is_value & numeric).any()
            after_gap = (np.diff(body[max(place - 3, 0) : place + 1]) > 1).any()
            if end == place + 1 and (after_gap or remark):
                end = place
        elif count[row] >= width:
            break
    return end


def _interruptions(grid: Grid, body: Ints, header: int | None) -> Bools:
    """Subtotals, rules, comments and repeats of the header among the rows."""
    found = np.zeros(len(grid), dtype=bool)
    first = int(np.argmax(grid.filled(body[:HEAD]).mean(axis=1) > 0.5))
    if header is not None:
        lead, names = grid.columns[first], grid.row(header)
        again = pc.equal(lead.texts, names[first]).to_numpy(zero_copy_only=False)
        for row in np.flatnonzero(lead.spread(again))[:5000]:
            found[row] = list(map(folded, grid.row(row))) == list(map(folded, names))
    for row in body[:2]:
        found[row] |= all(re.fullmatch(RULE, text) for text in grid.row(row) if text)
    found[_labelled(grid, body, first)] = True
    return found[body]


def _labelled(grid: Grid, body: Ints, first: int) -> Ints:
    """The rows marked as a subtotal, rule or comment that lack what every row of data has."""
    short = body[(grid.counts < len(grid.columns))[body]]
    gaps = ~grid.filled(short)
    usual = grid.filled(body[: 5 * HEAD]).mean(axis=1) > 0.5
    sparse = np.flatnonzero(gaps[usual].any(axis=0))
    rows, marked = short[sparse], np.zeros(len(sparse), dtype=bool)
    for column in grid.columns[first : first + 3]:
        cells = column.take(rows)
        marked |= matches(cells.texts, f"{TOTAL}|{RULE}")[cells.codes]
        marked |= matches(cells.texts, "#.*|//.*")[cells.codes] & (grid.counts[rows] == 1)
    lacking = gaps[:, sparse[marked]]
    always = np.count_nonzero(gaps, axis=1) == np.count_nonzero(lacking, axis=1)
    return np.compress(lacking[always].any(axis=0), rows[marked])
