"""The labels along a triangle's sides: years, quarters, months, dates, lags and ages."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

import numpy as np
import pyarrow as pa

from riskbench.data.dates import MONTH_NAMES, Days, from_numbers, full_year, read_dates

Kind = Literal["period", "date", "count"]
YEAR = r"(?P<year>(?:19|20|21)\d\d)"
SHORT = r"'?(?P<year>(?:19|20)?\d\d)"
GAP = r"[-/._ ]*"
NAME = "(?P<name>" + "|".join(f"(?:{start})[^\\W\\d]*" for start in MONTH_NAMES) + ")"
QUARTER, HALF = r"(?:q|qtr|quarter|t)", r"[hs]"
CALENDAR = [
    (re.compile(rf"(?:[^\W\d]+(?:[ .:_]+|(?=\d))){{0,2}}?{pattern}\*?", re.IGNORECASE), span)
    for pattern, span in [
        (rf"{SHORT}{GAP}{QUARTER} ?(?P<part>[1-4])", 3),
        (rf"{QUARTER} ?(?P<part>[1-4])(?!\d\d$){GAP}{SHORT}", 3),
        (rf"(?P<part>[1-4]){QUARTER}{GAP}{SHORT}", 3),
        (rf"{YEAR}{GAP}{HALF}(?P<part>[12])", 6),
        (rf"{HALF}(?P<part>[12]){GAP}{SHORT}", 6),
        (rf"{NAME}{GAP}{SHORT}", 1),
        (rf"{YEAR}{GAP}{NAME}", 1),
        (rf"{YEAR}(?:[-/_ ]|m|\.(?=\d\d)|(?=\d\d))(?P<part>0?[1-9]|1[0-2])", 1),
        (rf"(?P<part>0?[1-9]|1[0-2])[-/.]{YEAR}", 1),
        (rf"{YEAR}", 12),
        (r"(?:AY|UY|UWY|FY|PY|CY) ?'?(?P<year>\d\d)", 12),
    ]
]
FISCAL = re.compile(
    r"(?:[^\W\d]+ ?)?(?P<year>(?:19|20|21)\d\d|\d\d(?=/\d\d$)) ?[-/–] ?(?P<next>(?:19|20)?\d\d)"
)
COUNT = re.compile(
    r"(?:(?P<before>[^\W\d]+)[ .:_]*){0,3}?\+? ?(?P<number>\d{1,4})(?:[.,]0+)?\+?"
    r" ?(?P<after>[^\W\d]*)\.?"
)
FOOTNOTE = re.compile(r"(?<=\d) ?(?:[*†‡¹²³]+|[(\[](?:[a-z]|(?:note )?\d)[)\]])$", re.IGNORECASE)
EARLIER = (
    r"(?:all )?(?:prior|earlier|before|older|previous|ant[ée]rieure?s?|früher)"
    r"(?: (?:\w+ )?(?:years?|periods)| [a-z]{1,2}ys?)?"
)
BEFORE = re.compile(r"^(?:pre|before|prior to|avant|vor|<)[- ]*(?=\w* ?\d)", re.IGNORECASE)
UP_TO = re.compile(
    rf"^(?:<=|≤|up to|{EARLIER} ?(?:&|and|-)) ?(?=\w* ?\d)"
    rf"|(?<=\d) ?\(?(?:&|\+|and|or|et|und)? ?{EARLIER}\)?$",
    re.IGNORECASE,
)
NUMERALS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
UNITS = {
    1: r"m|mos?|mths?|mn?ths?|months?|mois|monate?",
    3: r"q|qtrs?|quarters?",
    12: r"y|yrs?|years?|ans?",
}


@dataclass(frozen=True)
class Period:
    """A calendar period or date has its first month, from year 0, as its `place`."""

    kind: Kind
    place: int
    months: int = 0  # The length of a period, or of a count's unit where the label gives it.
    day: int = 0
    ends_month: bool = False


def read_periods(labels: Sequence[str], dates: str | None = None) -> list[Period | None]:
    """Each label's period. The labels are read together: 2010-11 may be a month or a year."""
    labels = [" ".join(label.split()) for label in labels]
    periods = _read([_bare(label) for label in labels], dates)
    return [
        replace(period, place=period.place - period.months)
        if period and BEFORE.match(label)
        else period
        for period, label in zip(periods, labels, strict=True)
    ]


def is_pooled(label: str) -> bool:
    """Whether a label stands for several origins: "1981 & prior", "Pre-1982" or just "Prior"."""
    dated = re.search(r"\d\d", label) and (BEFORE.match(label) or UP_TO.search(label))
    return bool(dated or re.fullmatch(EARLIER, label, re.IGNORECASE))


@lru_cache(maxsize=4096)
def _bare(label: str) -> str:
    """Without a footnote's mark, or the words that pool origins."""
    label = FOOTNOTE.sub("", label)
    return UP_TO.sub("", BEFORE.sub("", label)) if is_pooled(label) else label


def _read(labels: list[str], dates: str | None) -> list[Period | None]:
    # Ages may run 0-12, 12-24 and so on. Link ratios are headed alike, but never from 0.
    if any(re.match(r"0 ?[-–] ?\d", label) for label in labels):
        labels = [re.sub(r"^\d{1,3} ?[-–] ?(?=\d)", "", label) for label in labels]
    found = [_period(label) for label in labels]
    fiscal = [_fiscal(label) for label in labels]
    if sum(map(bool, fiscal)) > sum(
        bool(p and p.months == 1) and not f for p, f in zip(found, fiscal, strict=True)
    ):
        found = [year or period for year, period in zip(fiscal, found, strict=True)]
    rest = [n for n, label in enumerate(labels) if not found[n] and re.search(r"\d.*\d{2}", label)]
    days = _days([labels[n] for n in rest], dates)
    for number, period in zip(rest, date_periods(days), strict=True):
        found[number] = period
    return found


def date_periods(days: Days) -> list[Period | None]:
    months = days.astype("M8[M]")
    places, numbers = months.astype(int) + 1970 * 12, (days - months).astype(int) + 1
    ends = (days + np.timedelta64(1, "D")).astype("M8[M]") != months
    parts = (part.tolist() for part in (np.isnat(days), places, numbers, ends))
    return [
        None if blank else Period("date", place, 0, day, last)
        for blank, place, day, last in zip(*parts, strict=True)
    ]


def _days(labels: list[str], order: str | None) -> Days:
    if not labels:
        return np.empty(0, "M8[D]")
    dates = read_dates(pa.array(labels, pa.large_string()))
    # The periods of a triangle start on the same day of different months.
    firsts = {str(day)[-2:] for day in dates.month_first[dates.differ]} == {"01"}
    days = dates.under(order or dates.mark or ("month-first" if firsts else ""))
    numbers = np.array([float(x) if re.fullmatch(r"[2-6]\d{4}|\d{8}", x) else 0 for x in labels])
    return np.where(np.isnat(days), from_numbers(numbers), days)


@lru_cache(maxsize=4096)
def _period(label: str) -> Period | None:
    if label.upper() in ("N", "T"):
        return Period("count", 0)
    # Published accounts count from the end of the origin year, in words.
    if re.fullmatch(r"(?:at )?(?:the )?end of (?:the )?(?:\w+ )?year", label, re.IGNORECASE):
        return Period("count", 0, 12)
    if later := re.fullmatch(rf"(\d\d?|{'|'.join(NUMERALS)}) years? later", label.lower()):
        years = int(later[1]) if later[1].isdigit() else NUMERALS.index(later[1]) + 1
        return Period("count", years, 12)
    if len(label) > 30 or not re.search(r"\d", label):
        return None
    if re.fullmatch(r"\d(?:\.\d+)?[eE]\+0?\d", label):
        label = str(float(label))
    label = re.sub(r"^(\d+)[.,]0+$|^([12])[,. ](\d{3})(?:[.,]0+)?$", r"\1\2\3", label)
    for pattern, span in CALENDAR:
        if found := pattern.fullmatch(label):
            held = found.groupdict()
            part = int(held.get("part") or 1)
            if name := held.get("name"):
                part = next(
                    n for n, start in enumerate(MONTH_NAMES, 1) if re.match(start, name.lower())
                )
            return Period(
                "period", int(full_year(int(held["year"]))) * 12 + (part - 1) * span, span
            )
    if found := COUNT.fullmatch(label):
        word = (found["after"] or found["before"] or "").lower()
        unit = next((months for months, words in UNITS.items() if re.fullmatch(words, word)), 0)
        return Period("count", int(found["number"]), unit)
    return None


def _fiscal(label: str) -> Period | None:
    found = FISCAL.fullmatch(label)
    if found and (int(found["year"]) + 1 - int(found["next"])) % 100 == 0:
        return Period("period", int(full_year(int(found["year"]))) * 12, 12)
    return None


def are_events(periods: Sequence[Period]) -> bool:
    """Whether these are the dates of events, rather than dates that stand for periods."""
    return len({p.day for p in periods if p.kind == "date" and p.day and not p.ends_month}) > 1


def last_month(label: str) -> int | None:
    """The last month that is over by the end of a period or date."""
    period = read_periods([label])[0]
    if period is None or period.kind == "count":
        return None
    if period.kind == "date":
        return period.place - (not period.ends_month)
    return period.place + period.months - 1


def period_label(start: int, months: int) -> str:
    year, month = divmod(start, 12)
    if months == 12:
        return f"{year}/{(year + 1) % 100:02}" if month else str(year)
    if months in (3, 6) and month % months == 0:
        return f"{year} {'Q' if months == 3 else 'H'}{month // months + 1}"
    return f"{year}-{month + 1:02}"


def step_of(places: Sequence[int]) -> int | None:
    """The even spacing of places, of which a few may be absent; None if there is none."""
    gaps = np.diff(np.unique(places))
    if not len(gaps):
        return 0
    step = int(gaps.min())
    return (
        step
        if not (gaps % step).any() and (gaps == step).mean() > 0.5 - (step == 1) * 0.2
        else None
    )
