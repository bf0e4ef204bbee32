"""Places each row of a table on the grid of origins and ages."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from riskbench.arrays import Bools, Ints
from riskbench.data import limits
from riskbench.data.dataset import Dataset
from riskbench.errors import UserError, listed
from riskbench.triangles.layout import MONTHS, Layout, choose
from riskbench.triangles.periods import (
    Kind,
    Period,
    are_events,
    date_periods,
    period_label,
    read_periods,
    step_of,
)


@dataclass(frozen=True)
class Side:
    """A column of periods."""

    name: str
    codes: Ints
    labels: list[str]
    periods: list[Period]  # Of each label; the place is -1 where it is not a period.
    kind: str

    @classmethod
    def of(cls, dataset: Dataset, name: str) -> "Side":
        codes, values = pd.factorize(dataset.column(name), use_na_sentinel=False)
        if values.dtype.kind == "M":  # A file of payments has thousands, and they are read already.
            days = np.asarray(values, dtype="M8[D]")
            labels, found = days.astype(str).tolist(), date_periods(days)
        else:
            labels = [str(value).removesuffix(".0") for value in values]
            found = read_periods(labels, dataset.source.dates)
        kinds = Counter(period.kind for period in found if period)
        kind: Kind = kinds.most_common(1)[0][0] if kinds else "count"
        periods = [p if p and p.kind == kind else Period(kind, -1) for p in found]
        labels = [  # A spreadsheet's count of days means nothing to a reader.
            f"{period_label(p.place, 1)}-{p.day:02}" if p.day and label.isdigit() else label
            for label, p in zip(labels, periods, strict=True)
        ]
        return cls(name, codes, labels, periods, kind)

    @property
    def places(self) -> Ints:
        return np.array([period.place for period in self.periods])[self.codes]

    @property
    def months(self) -> int:
        return max(period.months for period in self.periods)

    @property
    def daily(self) -> bool:
        return are_events(self.periods)

    def step(self) -> int:
        step = step_of([period.place for period in self.periods])
        if step is None:
            ordered = sorted(zip((p.place for p in self.periods), self.labels, strict=True))
            raise UserError(
                f"The periods in {self.name} must be evenly spaced, but are "
                f"{listed([label for _, label in ordered], most=30)}. Leave the odd ones out with "
                "source.filters or source.range."
            )
        return step


@dataclass(frozen=True)
class Placing:
    origin: Ints
    age: Ints  # Negative before the origin starts.
    origins: tuple[str, ...]
    ages: tuple[str, ...]
    ages_per_origin: int
    months_per_age: int
    first_valuation: int | None


def by_labels(origin: Side, development: Side, known: Bools, layout: Layout) -> Placing:
    """For rows that are already cells. `known` marks those that hold an amount other than zero."""
    step = origin.step() or origin.months or (1 if origin.kind == "count" else 12)
    span = 0 if origin.kind == "count" else origin.months or step
    first = int(origin.places.min())
    step = span or step
    row = (origin.places - first) // step
    spelt = dict(
        zip(((p.place - first) // step for p in origin.periods), origin.labels, strict=True)
    )
    if origin.kind == "date" and all(period.ends_month for period in origin.periods):
        first -= span - 1
    elif span == 12 and origin.kind == "period":
        first += layout.year_start - 1
    origins = tuple(
        spelt.get(n) or (period_label(first + n * span, span) if span else str(first + n * step))
        for n in range(_size(row))
    )
    if development.kind != "count":
        return _valued(development, row, origins, first, span, known, layout)
    lag, gap = development.places, development.step() or 1
    if not span and gap == step and _runs_by_calendar(origin.places[known], lag[known]):
        lag = lag - origin.places + 1
        lowest = 1
    else:
        lowest = int(lag.min())
    age = (lag - lowest) // gap
    months = gap * development.months if development.months else gap * (gap > 1)
    if layout.development_grain and not months:
        months = MONTHS[layout.development_grain]
    span = span or (MONTHS[layout.grain] if layout.grain else 0)
    per_origin = span // months if span and months else _slope(row[known], age[known])
    months = months or (span or 12) // per_origin
    _require_whole(span or months * per_origin, months)
    # An age in months is counted from the origin's start; a lag names the period it falls in.
    elapsed = lowest if gap == months and lowest and gap > 1 else months
    return Placing(
        row, age, origins, tuple(str(lowest + n * gap) for n in range(_size(age))), per_origin,
        months, None if origin.kind == "count" else first + elapsed - 1,
    )  # fmt: skip


def _valued(
    side: Side,
    row: Ints,
    origins: tuple[str, ...],
    first: int,
    span: int,
    known: Bools,
    layout: Layout,
) -> Placing:
    if not span:
        raise UserError(f"{side.name} holds dates or calendar periods, so the origins must too.")
    months = side.months or side.step() or span
    _require_whole(span, months)
    ends = side.places + max(side.months - 1, 0) + (layout.year_start - 1) * (side.months == 12)
    lag = ends - first - row * span
    if side.kind == "date" and all(period.day == 1 for period in side.periods):
        # The first of a month names either the period that it starts, or the end of the last one.
        shift = months - 1 if lag[known].min() == 0 else -1
        lag = lag + shift * (lag[known].min() % months == 0)
    lowest = int(lag[0] % months)
    age = (lag - lowest) // months
    skipped = max(int(age[known].min()), 0)
    lowest, age = lowest + skipped * months, age - skipped
    ages = tuple(str(lowest + 1 + n * months) for n in range(_size(age)))
    return Placing(row, age, origins, ages, span // months, months, first + lowest)


def by_dates(origin: Side, development: Side, layout: Layout) -> Placing:
    """For rows that are added up in periods of the layout's grain."""
    span = MONTHS[layout.grain] if layout.grain else origin.months or 12
    months = MONTHS[layout.development_grain] if layout.development_grain else span
    _require_whole(span, months)
    for side, length in ((origin, span), (development, months)):
        if side.months > length:
            raise UserError(f"The periods in {side.name} are longer than layout.grain asks for.")
    shift = layout.year_start - 1
    starts, ends = (s.places + shift * (s.months == 12) for s in (origin, development))
    first = int((starts.min() - shift) // span * span + shift)
    row = (starts - first) // span
    age = (ends - first - row * span) // months
    origins = tuple(period_label(first + n * span, span) for n in range(_size(row)))
    ages = tuple(str((n + 1) * months) for n in range((int(ends.max()) - first) // months + 1))
    return Placing(row, age, origins, ages, span // months, months, first + months - 1)


def _size(index: Ints) -> int:
    size = int(index.max()) + 1
    limits.within(size, limits.PERIODS, "origins or ages", "Look for a mistyped year.")
    return size


def _require_whole(span: int, months: int) -> None:
    if not months or span % months:
        raise UserError(
            f"An origin must last a whole number of development periods, but they last {span} and "
            f'{months} months. Set layout.grain (--grain) to "year" to group the origins.',
            [choose("Group by year", "grain", "year")],
        )


def _runs_by_calendar(origin: Ints, column: Ints) -> bool:
    """Whether numbered columns count calendar periods: each origin starts in its own."""
    starts = pd.Series(column).groupby(origin).min()
    return len(starts) > 2 and bool(
        (column >= origin).all() and (starts == starts.index).mean() > 0.6
    )


def _slope(row: Ints, age: Ints) -> int:
    """The development periods in an origin, from the steps of the staircase."""
    last = pd.Series(age).groupby(row).max()
    steps = -(last.diff() / last.index.to_series().diff()).dropna()
    steps = steps[steps > 0]
    usual = int(steps.median()) if len(steps) else 1
    return usual if usual in (2, 3, 4, 6, 12) and (steps == usual).mean() > 0.5 else 1
