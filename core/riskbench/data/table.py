"""Finds the table in a grid: its header, and its rows without titles, units, totals or footers."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from riskbench.arrays import Bools, Ints
from riskbench.data.cells import Cells, Grid, each, folded, letters, matches
from riskbench.data.columns import MISSING
from riskbench.data.dates import read_dates
from riskbench.data.numbers import read_numbers
from riskbench.errors import UserError, listed

HEAD = 300
SUMS = r"totals?|totaux|totale|totaal|gesamt\w*|summe|somme|sum"
TOTAL = rf"(?:grand |sub-? ?|overall )?(?:{SUMS})(?:[ :(].*)?|.+ (?:sub-?)?total:?"
SUMMARY = rf"{TOTAL}|(?:average|mean|count|all|min|max|median):?"
# Numbers, ISO dates, words and codes that need no parser to tell apart.
PLAIN = re.compile(r"-?\d+(\.\d+)?|\d{4}-\d\d-\d\d|\D*|[A-Z]\d+")
RULE = r"[-=_*+:| ]{3,}"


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
    header = _header(grid, used[:HEAD], live, header_line)
    place = int(np.searchsorted(used, header))
    named = header_line != 0
    body = used[place + named :]
    numeric = _numeric(grid, body[1:40])
    if header_line is None and _is_data(grid.row(header), numeric):
        named, body = False, used[place:]
    aside = {"title": used[:place]}
    if len(body) > 1 and _is_units(grid, body, numeric):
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
    names = _names(grid, header) if named else [""] * len(grid.columns)
    if named and grid.widths is not None:
        names = names[: grid.widths[header]]
    wanted = {}
    for number, name in enumerate(names):
        label = f"Column {letters(grid.left + number)}"
        share = 1 if name else grid.columns[number].filled[span].mean()
        if share > 0.5 or (share and not named):
            wanted[number] = name or label
        elif share:
            notes.append(f"{label} has no name and few values, and was left out.")
    distinct = unique_names(list(wanted.values()), notes)
    taken = each(lambda number: grid.columns[number].take(span), wanted)
    overlong = np.zeros(len(body), dtype=bool)
    for column in grid.columns[len(names) :]:
        overlong |= column.filled[span]
    return Found(dict(zip(distinct, taken, strict=True)), grid.lines[span], notes, overlong)


def line_list(lines: Ints) -> str:
    return f"line{'s' * (len(lines) > 1)} {listed(lines[:9].tolist() if len(lines) < 9 else lines)}"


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


def _values(texts: list[str]) -> Bools:
    """Which texts are numbers or dates."""
    if all(PLAIN.fullmatch(text) for text in texts):
        return np.array([text[-1:].isdigit() and not text[0].isalpha() for text in texts], bool)
    cells = Cells.of_values(texts)
    return np.asarray((read_numbers(cells).either | read_dates(cells.texts).either)[cells.codes])


def _numeric(grid: Grid, rows: Ints) -> Bools:
    """Which columns hold mainly numbers or dates on these rows."""
    texts = [text for column in grid.columns for text in column.take(rows).words()]
    shape = len(grid.columns), len(rows)
    known = np.array([text.lower() not in MISSING for text in texts], dtype=bool).reshape(shape)
    return np.asarray(_values(texts).reshape(shape).sum(axis=1) > 0.7 * known.sum(axis=1))


def _is_data(texts: list[str], numeric: Bools) -> bool:
    """Whether a row has numbers wherever the table does, and they are not a run of years."""
    held = [text for text, wanted in zip(texts, numeric, strict=True) if wanted]
    years = [int(text) for text in held if re.fullmatch(r"(19|20)\d\d", text)]
    run = len(years) == len(held) > 1 and (np.diff(years) == 1).all()
    return bool(held and not run and _values(held).all())


def _header(grid: Grid, rows: Ints, live: Bools, line: int | None) -> int:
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
        worded = not _values(following).any() and not re.fullmatch(RULE, following[0])
        grouped = span[place] < span[place + 1] or len(set(texts)) < len(texts) / 1.5
        # A name merged across columns leaves gaps, which the names below it fill.
        under_groups = bool((held[1:, place + 1] > held[1:, place]).any())
        if not (worded and (grouped or under_groups or rows[place + 1] > row + 1)):
            return int(row)
    return int(rows[0])


def _names(grid: Grid, header: int) -> list[str]:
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


def _is_units(grid: Grid, body: Ints, numeric: Bools) -> bool:
    """Whether the first row has words over the numbers, and nothing that passes for data."""
    texts = grid.row(body[0])
    words = np.array([text.lower() not in MISSING for text in texts])
    if set(texts) <= {"", "-"}:
        return True
    if _values(texts).any() or not (words & numeric).any():
        return False
    bracketed = all(text[0] in "([" for text, word in zip(texts, words, strict=True) if word)
    return bool(bracketed or (words & numeric).sum() > 1 or not (words & ~numeric).any())


def _end(grid: Grid, body: Ints, width: int, numeric: Bools) -> int:
    """How many of `body` come before the totals and footers."""
    end, count = len(body), grid.counts
    for place in range(len(body) - 1, max(0, len(body) - 30), -1):
        row = body[place]
        texts = grid.row(row)
        first = next(number for number, text in enumerate(texts) if text)
        column, is_value = grid.columns[first], _values(texts)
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
    return rows[marked][lacking[always].any(axis=0)]
