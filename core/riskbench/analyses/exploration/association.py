"""How columns go together: correlations, Cramér's V and the analysis of variance."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd
from pydantic import Field

from riskbench.analyses.exploration.columns import shown
from riskbench.arrays import Floats, Ints
from riskbench.banding import bands
from riskbench.blocks import Block, Choice, HeatMap, Table
from riskbench.data.book import Book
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
    rows = np.random.default_rng(0).permutation(len(book))[:SAMPLE]
    sampled = f" From a random {SAMPLE:,} rows." * (len(book) > SAMPLE)
    frame = book.frame[shown(book)].take(np.sort(rows))
    numeric = [name for name in frame.columns if frame[name].dtype.kind == "f"][:MOST_COLUMNS]
    if len(numeric) > 1:
        yield HeatMap(
            "Correlation between numbers", frame[numeric].corr().to_numpy(), rows=numeric,
            columns=numeric, x_label="", y_label="", format="z.2f", centre=0,
            caption=f"Pearson's correlation: ±1 is a straight line, 0 no linear tie.{sampled}",
        )  # fmt: skip
    names = book.roles.features[:MOST_COLUMNS]
    if len(names) > 1:
        codes = [bands(frame[n], most=10 if frame[n].dtype.kind in "fM" else 100)[0] for n in names]
        values = np.eye(len(names))
        for a, b in combinations(range(len(names)), 2):
            values[a, b] = values[b, a] = cramers_v(codes[a], codes[b])
        yield HeatMap(
            "Association between features", values, rows=names, columns=names, x_label="",
            y_label="", format=".2f",
            caption="Cramér's V, with numbers in ten bands: near 1, two features say the same "
            f"thing.{sampled}",
        )  # fmt: skip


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
    factors = list(dict.fromkeys([*filter(None, [options.factor]), *roles.features[:MOST_COLUMNS]]))
    codes = {
        n: bands(frame[n], most=10 if frame[n].dtype.kind in "fM" else MOST_LEVELS)[0]
        for n in factors
    }
    ones = np.ones(len(book))
    own = roles.target if book.task.id == "regression" else book.task.label
    measures = {name: (book.numbers(name), ones) for name in filter(None, [options.measure])}
    measures[own] = book.rate, book.weight
    for name in [name for name in shown(book) if frame[name].dtype.kind == "f"][:MOST_COLUMNS]:
        measures.setdefault(name, (book.numbers(name), ones))
    views = {
        name: [_table(name, *measure, codes)]
        for name, measure in measures.items()
        if set(codes) - {name}
    }
    if views:
        yield Choice("Measure", views, printed=1)


def _table(measure: str, values: Floats, weight: Floats, codes: dict[str, Ints]) -> Table:
    known = slice(None) if not np.isnan(values).any() else ~np.isnan(values)
    values, weight = values[known], weight[known]
    centred = values - np.average(values, weights=weight) if len(values) else values
    weighted = centred * weight
    total = float(weighted @ centred)
    rows = [
        (name, *f_test(levels[known], weighted, weight, total))
        for name, levels in codes.items()
        if name != measure
    ]
    table = pd.DataFrame(rows, columns=["Factor", "Groups", "F", "p-value", "Variance explained"])
    return Table(
        f"Analysis of variance: {measure}",
        table.sort_values(["p-value", "F"], ascending=[True, False], ignore_index=True),
        caption="Each factor alone, with numbers in ten bands. A small p-value says that the "
        "groups' means differ; for skewed claims it is only a guide.",
        formats={"F": ",.2f", "p-value": ".2g", "Variance explained": ".2%"},
    )


def f_test(
    codes: Ints, weighted: Floats, weight: Floats, total: float
) -> tuple[int, float, float, float]:
    """Groups, F, its p-value and η², from weighted deviations and their total sum of squares."""
    from scipy.special import fdtrc

    sums, mass = np.bincount(codes, weighted), np.bincount(codes, weight)
    groups = int((mass > 0).sum())
    if groups < 2 or groups >= len(codes) or total <= 0:
        return groups, np.nan, np.nan, np.nan
    between = min(float((sums[mass > 0] ** 2 / mass[mass > 0]).sum()), total)
    within = (total - between) / (len(codes) - groups)
    f = between / (groups - 1) / within if within else np.inf
    return groups, f, float(fdtrc(groups - 1, len(codes) - groups, f)), between / total
