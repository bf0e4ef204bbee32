"""Gives each column of cells its type, judging from all of its distinct values."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from riskbench.arrays import Bools, Ints
from riskbench.counting import narrow
from riskbench.data.cells import Cells
from riskbench.data.dates import Dates, from_numbers, read_dates
from riskbench.data.names import DATE, suggests
from riskbench.data.numbers import Readings, read_numbers
from riskbench.data.source import ColumnType, Source, setting
from riskbench.data.texts import among, matches
from riskbench.data.threads import each
from riskbench.errors import UserError, listed

# Missing among numbers or dates. In a factor these are levels: "NA" is a region.
MISSING = ("", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "nat", "null", "none", "\\n", ".", "?",
           "-", "--", "–", "—")  # fmt: skip
CODE = r"0\d+|-?\d{16,}"  # A leading zero, or more digits than a float keeps.
BAND = r"[<>≤≥]=? ?\d.*|\d.*\+|\d+ ?(?:-|–|to) ?\d+|\d+[A-Z]|[A-Z]\d+"
STRAY_SHARE = 0.1  # A column with more text than this among its numbers is a factor.
PROBE = 60
FEW_LEVELS = 1000
CHOICES = {
    "decimal": {"point": "The point is the decimal mark", "comma": "The comma is the decimal mark"},
    "dates": {"day-first": "The day comes first", "month-first": "The month comes first"},
}


@dataclass
class Typed:
    columns: dict[str, Any] = field(default_factory=dict)
    strays: dict[str, Any] = field(default_factory=dict)  # Unreadable texts, by row; else NaN.
    notes: list[str] = field(default_factory=list)
    proved: set[str] = field(default_factory=set)  # Decimal marks and orders of dates.


def type_columns(
    columns: Mapping[str, Cells],
    types: Mapping[str, ColumnType],
    source: Source,
    lines: Ints,
    separator: str = "",
) -> Typed:
    def attempt(name: str, proved: set[str] | None = None) -> Typed | None:
        """None if the column can be read two ways, and it is not yet known what others prove."""
        cells = columns[name]
        blank = among(cells.texts, (*MISSING, *source.blanks))
        kind = types.get(name) or ("date" if _counts_days(name, cells, blank) else None)
        if (reading := _reading(cells, blank, kind)) is None:
            notes: list[str] = []
            return Typed({name: _levels(name, cells, kind, source, notes)}, notes=notes)
        key = "dates" if isinstance(reading, Dates) else "decimal"
        mark = getattr(source, key) or reading.mark
        if not mark and reading.differ.any():
            if proved is None:
                return None
            mark = _settled(name, cells, reading, key, proved, lines, separator)
        return _values(name, cells, blank, reading, mark)

    attempts = each(attempt, columns, lambda name: len(lines) + len(columns[name].texts))
    typed = Typed(proved={mark for one in attempts if one for mark in one.proved})
    for name, first in zip(columns, attempts, strict=True):
        one = first or attempt(name, typed.proved)
        assert one
        typed.columns |= one.columns
        typed.strays |= one.strays
        typed.notes += one.notes
    return typed


def _values(name: str, cells: Cells, blank: Bools, reading: Readings | Dates, mark: str) -> Typed:
    values = reading.under(mark)
    values = values.astype("M8[s]") if isinstance(reading, Dates) else values
    typed = Typed({name: cells.spread(values)}, proved={reading.mark})
    if (stray := pd.isna(values) & ~blank).any():
        typed.strays[name] = _categorical(cells, pc.if_else(stray, cells.texts, None))
    if isinstance(reading, Readings) and reading.unit:
        typed.notes.append(f'{name} was read as numbers, without its unit "{reading.unit}".')
    return typed


def _counts_days(name: str, cells: Cells, blank: Bools) -> bool:
    """Whether a column named as dates holds them as 20200131, or as a spreadsheet's 43861."""
    if not suggests(name, DATE) or blank.all():
        return False
    return bool(matches(cells.texts.filter(~blank), r"[1-5]\d{4}|(?:19|20)\d{6}").all())


def _reading(cells: Cells, blank: Bools, kind: ColumnType | None) -> Readings | Dates | None:
    if kind == "number":
        return read_numbers(cells, blank)
    if kind == "date":
        dates, counted = read_dates(cells.texts), from_numbers(read_numbers(cells, blank).point)
        return Dates(
            *(np.where(dates.either, d, counted) for d in (dates.day_first, dates.month_first))
        )
    if kind or blank.all():
        return None
    # A few texts spare most columns of words the cost of being parsed whole.
    known = np.flatnonzero(~blank)
    chosen = known[:: max(1, len(known) // PROBE)]
    probe = Cells(np.arange(len(chosen)), cells.texts.take(chosen), cells.exact[chosen])
    if matches(probe.texts, r"\D*|[A-Z]\d+").all():
        return None
    if read_numbers(probe).either.mean() > 0.3:
        numbers = read_numbers(cells, blank)
        read = numbers.either
        banded = len(known) < 200 and matches(cells.texts.filter(~read & ~blank), BAND).any()
        if _mostly(cells, read, blank) and not banded and not _coded(cells, numbers):
            return numbers
    if read_dates(probe.texts).either.mean() > 0.3:
        dates = read_dates(cells.texts)
        return dates if _mostly(cells, dates.either, blank) else None
    return None


def _mostly(cells: Cells, read: Bools, blank: Bools) -> bool:
    if (read | blank).all():
        return True
    good, bad = cells.counts[read].sum(), cells.counts[~read & ~blank].sum()
    return bool(bad <= STRAY_SHARE * (good + bad) or (bad == 1 and good > 2))


def _coded(cells: Cells, numbers: Readings) -> bool:
    zero_led = pc.starts_with(cells.texts, "0").to_numpy(zero_copy_only=False)
    suspects = np.flatnonzero(zero_led | (np.abs(numbers.point) >= 1e15))
    return bool(matches(cells.texts.take(suspects[np.isnan(cells.exact[suspects])]), CODE).any())


def _settled(
    name: str,
    cells: Cells,
    reading: Readings | Dates,
    key: str,
    proved: set[str],
    lines: Ints,
    separator: str,
) -> str:
    """The reading of a column that works both ways, which the rest of the file must prove."""
    choices = CHOICES[key]
    if len(proved := proved & set(choices)) == 1:
        return proved.pop()
    row = int(np.argmax(reading.differ[cells.codes]))
    text = cells.at(row)
    if key == "decimal" and separator == "," and "," in text:
        return "point"  # Where commas are decimal marks, they do not separate cells.
    stored = cells.exact[~np.isnan(cells.exact)]
    if key == "decimal" and len(stored) > 2 and not (stored % 1).any() and np.median(stored) >= 1e3:
        return "point" if "," in text else "comma"  # The cells beside it hold whole thousands.
    if key == "dates" and text.count(".") == 2:
        return "day-first"  # Nobody writes the month first with points.
    meanings = [str(reading.under(mark)[cells.codes[row]]).removesuffix(".0") for mark in choices]
    raise UserError(
        f'"{text}" on line {lines[row]} ({name}) could be {" or ".join(meanings)}, and nothing '
        f"else in the file settles it. Set source.{key} (--{key}) to {' or '.join(choices)}.",
        [setting(label, key, mark) for mark, label in choices.items()],
    )


def _levels(
    name: str, cells: Cells, kind: ColumnType | None, source: Source, notes: list[str]
) -> Any:
    blank = among(cells.texts, ("", *source.blanks)) if source.blanks else ~cells.written
    texts = pc.if_else(blank, None, cells.texts) if blank.any() else cells.texts
    distinct = len(texts) - texts.null_count
    if kind == "identifier" or (not kind and distinct > max(FEW_LEVELS, len(cells.codes) / 2)):
        in_order = len(texts) == len(cells.codes) and (np.diff(cells.codes) == 1).all()
        return pd.array(texts if in_order else texts.take(cells.codes), dtype="str")
    texts = pc.replace_substring_regex(pc.utf8_normalize(texts, "NFC"), r"[\s\pZ]+", " ")
    keys = pc.utf8_lower(texts)
    if not source.match_case and len(keys.unique()) < len(texts.unique()):
        # Each level takes its commonest spelling.
        order = np.lexsort((pc.rank(texts).to_numpy(), -cells.counts))
        spelt = texts.take(order).take(pc.index_in(keys, keys.take(order)))
        if changed := texts.filter(pc.not_equal(texts, spelt)).unique().to_pylist():
            quoted = listed([f'"{text}"' for text in changed], most=4)
            notes.append(f"In {name}, {quoted} joined the same level in another letter case.")
        texts = spelt
    return _categorical(cells, texts)


def _categorical(cells: Cells, texts: Any) -> Any:
    levels = texts.drop_null().unique().sort()
    codes = narrow(pc.index_in(texts, levels).fill_null(-1).to_numpy())
    return pd.Categorical.from_codes(cells.spread(codes), pd.Index(levels, dtype="str"))
