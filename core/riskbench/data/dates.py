"""Dates as people write them. A time of day is dropped."""

from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from riskbench.arrays import Bools, Floats, Ints
from riskbench.data.texts import LETTER, Texts, matches, parts

Days = np.ndarray[Any, np.dtype[np.datetime64]]
# How each month's name starts in English, French, German, Spanish, Italian, Dutch and Portuguese.
MONTH_NAMES = (
    "jan|ene|gen", "feb|f[eé]v", "mar|mär|mrz|mrt|maa", "apr|avr|abr", "ma[yig]|mei",
    "jun|juin|giu", "jul|juil|lug", "aug|ao[uû]|ago", "se[pt]", "o[ckt]t|out", "nov",
    "d[eé][cz]|dic",
)  # fmt: skip
TIME = (
    r"(?:(?:T|,? +)\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[AP]M)? ?(?:Z|UTC|GMT|[-+]\d\d:?\d*)?)?"
)
PART = rf"\d{{1,4}}|{LETTER}{{3,}}"
GAP = r"(?:st|nd|rd|th)?[-/., ]{0,2}"
DATE = rf"(?P<a>{PART})(?P<gap>{GAP})(?P<b>{PART})(?P<next>{GAP})(?P<c>\d{{1,4}}){TIME}"
EXCEL_EPOCH = np.datetime64("1899-12-30")


@dataclass(frozen=True)
class Dates:
    """Each distinct text as a date under either order; NaT where it is not one."""

    day_first: Days
    month_first: Days

    @property
    def either(self) -> Bools:
        return np.asarray(~np.isnat(self.day_first) | ~np.isnat(self.month_first))

    @property
    def differ(self) -> Bools:
        both = ~np.isnat(self.day_first) & ~np.isnat(self.month_first)
        return np.asarray(both & (self.day_first != self.month_first))

    @property
    def mark(self) -> str:
        """The order that these texts prove, if they do."""
        lead = int(np.isnat(self.month_first).sum()) - int(np.isnat(self.day_first).sum())
        return "day-first" if lead > 0 else "month-first" if lead < 0 else ""

    def under(self, mark: str) -> Days:
        return self.month_first if mark == "month-first" else self.day_first


def read_dates(texts: Texts) -> Dates:
    part = parts(texts, DATE)
    a, b, c = (_whole(part[name]) for name in "abc")
    named_a, named_b = month_numbers(part["a"]), month_numbers(part["b"])
    year_first = matches(part["a"], r"\d{4}")
    year = np.where(year_first, a, full_year(c))
    apart = ~matches(part["gap"], "") & ~matches(part["next"], "")
    year[~(year_first | matches(part["c"], r"\d\d|\d{4}")) | ~(apart | (named_b > 0))] = 0
    fixed = year_first | (named_a > 0) | (named_b > 0)
    month = np.where(named_a > 0, named_a, np.where(named_b > 0, named_b, b))
    day_first = _days(year, month, np.where(year_first, c, np.where(named_a > 0, b, a)))
    return Dates(day_first, np.where(fixed, day_first, _days(year, a, b)))


def from_numbers(values: Floats) -> Days:
    """Dates held as 20200131, or as Excel's count of days."""
    whole = np.nan_to_num(values).clip(0, 1e9).astype(np.int64)
    compact = _days(whole // 10_000, whole // 100 % 100, whole % 100)
    return np.where((whole > 0) & (whole < 100_000), EXCEL_EPOCH + whole.astype("m8[D]"), compact)


def month_numbers(texts: Texts) -> Ints:
    """1 to 12 for a month's name, otherwise 0."""
    numbers = np.zeros(len(texts), dtype=np.int64)
    if matches(texts, f"{LETTER}+").any():
        for number, start in enumerate(MONTH_NAMES, 1):
            numbers[matches(texts, f"(?:{start}){LETTER}*")] = number
    return numbers


def full_year(year: Any) -> Any:
    """A two-digit year is the latest that lies at most ten years ahead."""
    limit = date.today().year + 10
    return np.where(year < 100, limit - (limit - year) % 100, year)


def _whole(texts: Texts) -> Ints:
    return np.asarray(pc.if_else(matches(texts, r"\d+"), texts, "0").cast(pa.int64()).to_numpy())


def _days(year: Ints, month: Ints, day: Ints) -> Days:
    months = ((year - 1970) * 12 + month - 1).astype("M8[M]")
    days = months.astype("M8[D]") + (day - 1).astype("m8[D]")
    valid = (year >= 1800) & (month >= 1) & (month <= 12) & (days.astype("M8[M]") == months)
    return np.where(valid, days, np.datetime64("NaT", "D"))
