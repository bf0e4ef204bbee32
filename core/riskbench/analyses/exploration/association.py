"""How columns go together: correlations, Cramér's V and the analysis of variance."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any, Self

import numpy as np
import pandas as pd
from pydantic import Field

from riskbench.analyses.exploration.columns import shown
from riskbench.arrays import Bools, Floats, Ints
from riskbench.banding import bands
from riskbench.blocks import Block, Choice, HeatMap, Table
from riskbench.counting import summed
from riskbench.data.book import Book
from riskbench.data.dataset import numeric_columns
from riskbench.errors import UserError, require
from riskbench.options import ColumnName, Options

SAMPLE = 100_000
MOST_COLUMNS = 30
MOST_LEVELS = 1000


class AnovaOptions(Options):
    measure: ColumnName | None = Field(
        None, title="Further measure", description="A further column of numbers to analyse."
    )
    factor: ColumnName | None = Field(
        None, title="Further factor", description="A further column to compare it across."
    )


def correlations(book: Book, _: Options) -> Iterator[Block]:
    frame, sampled = book.frame[shown(book)], ""
    if len(book) > SAMPLE:
        rows = np.random.default_rng(0).choice(len(book), SAMPLE, replace=False)
        frame, sampled = frame.take(np.sort(rows)), f" From a random {SAMPLE:,} rows."
    numeric = numeric_columns(frame)[:MOST_COLUMNS]
    if len(numeric) > 1:
        yield HeatMap(
            "Correlation between numbers", frame[numeric].corr().to_numpy(), rows=numeric,
            columns=numeric, x_label="", y_label="", format="z.2f", centre=0,
            caption=f"Pearson's correlation: ±1 is a straight line, 0 no linear tie.{sampled}",
        )  # fmt: skip
    names = book.roles.features[:MOST_COLUMNS]
    if len(names) > 1:
        codes = [_groups(frame[name], 100) for name in names]
        values = np.eye(len(names))
        for a, b in combinations(range(len(names)), 2):
            values[a, b] = values[b, a] = cramers_v(codes[a], codes[b])
        yield HeatMap(
            "Association between features", values, rows=names, columns=names, x_label="",
            y_label="", format=".2f",
            caption="Cramér's V, with numbers in ten bands: near 1, two features say the same "
            f"thing.{sampled}",
        )  # fmt: skip


def _groups(column: "pd.Series[Any]", most_levels: int) -> Ints:
    return bands(column, most=10 if column.dtype.kind in "fM" else most_levels)[0]


def cramers_v(first: Ints, second: Ints) -> float:
    """V = √(χ² / (n (k − 1))), where k is the fewer of the two columns' levels (Cramér 1946)."""
    width = int(second.max()) + 1
    counts = np.bincount(first * width + second, minlength=(int(first.max()) + 1) * width)
    table = counts.reshape(-1, width).astype(float)
    table = table[table.any(axis=1)][:, table.any(axis=0)]
    if min(table.shape) < 2:
        return np.nan
    phi_squared = (table**2 / np.outer(table.sum(axis=1), table.sum(axis=0))).sum() - 1
    return float(np.sqrt(max(phi_squared, 0) / (min(table.shape) - 1)))


def anova(book: Book, options: AnovaOptions) -> Iterator[Block]:
    frame, roles = book.frame, book.roles
    for name in filter(None, [options.measure, options.factor]):
        require(name, list(frame.columns), "column")
    if options.measure and frame[options.measure].dtype.kind != "f":
        raise UserError(f'anova.measure must hold numbers, but "{options.measure}" does not.')
    own = roles.target if book.task.id == "regression" else book.task.label
    measures = {name: Spread.of(book.numbers(name)) for name in filter(None, [options.measure])}
    measures[own] = Spread.of(book.rate, book.weight)
    for name in numeric_columns(frame[shown(book)])[:MOST_COLUMNS]:
        if name not in measures:
            measures[name] = Spread.of(book.numbers(name))
    tests: dict[str, list[tuple[object, ...]]] = {name: [] for name in measures}
    for factor in dict.fromkeys([*filter(None, [options.factor]), *roles.features[:MOST_COLUMNS]]):
        codes = _groups(frame[factor], MOST_LEVELS)
        rows = np.bincount(codes)
        for name in measures.keys() - {factor}:
            tests[name].append((factor, *measures[name].f_test(codes, rows)))
    if views := {name: [_table(name, rows)] for name, rows in tests.items() if rows}:
        yield Choice("Measure", views, printed=1)


def _table(measure: str, rows: list[tuple[object, ...]]) -> Table:
    table = pd.DataFrame(rows, columns=["Factor", "Groups", "F", "p-value", "Variance explained"])
    return Table(
        f"Analysis of variance: {measure}",
        table.sort_values(["p-value", "F"], ascending=[True, False], ignore_index=True),
        caption="Each factor alone, with numbers in ten bands. A small p-value says that the "
        "groups' means differ; for skewed claims it is only a guide. None is shown below 1e-300.",
        formats={"F": ",.2f", "p-value": ".2g", "Variance explained": ".2%"},
    )


@dataclass(frozen=True)
class Spread:
    """How a measure varies over the rows that have it."""

    weighted: Floats  # Each value times its weight, or NaN.
    weight: Floats | None
    blank: Bools | None
    mean: float
    squares: float  # The weighted sum of squares about the mean.

    @classmethod
    def of(cls, values: Floats, weight: Floats | None = None) -> Self:
        """Only a measure with no blanks may have a weight."""
        blank = np.isnan(values)
        known, mean, squares = values[~blank], 0.0, 0.0
        if len(known) and known.min() < known.max():
            mean = float(np.average(known, weights=weight))
            known -= mean
            squares = float(known @ (known if weight is None else known * weight))
        weighted = values if weight is None else values * weight
        return cls(weighted, weight, blank if blank.any() else None, mean, squares)

    def f_test(self, codes: Ints, rows: Ints) -> tuple[int, float, float, float]:
        """Groups, F, its p-value and η², given each row's group and the rows in each group."""
        from scipy.special import fdtrc

        if self.blank is not None:
            codes = np.where(self.blank, -1, codes)
            rows = summed(codes, len(rows))
        held, count = rows > 0, int(rows.sum())
        groups = int(held.sum())
        if groups < 2 or groups >= count or not self.squares:
            return groups, np.nan, np.nan, np.nan
        mass = (rows if self.weight is None else summed(codes, len(rows), self.weight))[held]
        means = summed(codes, len(rows), self.weighted)[held] / mass
        between = min(float(mass @ (means - self.mean) ** 2), self.squares)
        within = (self.squares - between) / (count - groups)
        f = between / (groups - 1) / within if within else np.inf
        p = max(float(fdtrc(groups - 1, count - groups, f)), 1e-300)
        return groups, f, p, between / self.squares
