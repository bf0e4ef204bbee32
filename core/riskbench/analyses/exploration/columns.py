"""Each column by itself: summaries, histograms and level counts."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from riskbench.banding import bands
from riskbench.blocks import Block, Chart, Choice, Series, Table
from riskbench.counting import distinct, is_whole
from riskbench.data.book import Book
from riskbench.options import Options

BINS = 40
MOST_VIEWS = 100
YEARS = (1800, 2100)  # These read wrongly with a thousands mark.
QUARTILES = ("Least", "25%", "Median", "75%", "Greatest")
FORMATS = {
    "Numbers": {},
    "Years": {"Mean": ".1f", "Std. dev.": ".1f"} | dict.fromkeys(QUARTILES, ".0f"),
    "Dates": {},
    "Factors": {"Its share": ".1%"},
}


def shown(book: Book) -> list[str]:
    """The target, the other roles, then the features."""
    roles = book.roles
    names = [roles.target, roles.exposure, roles.counts, roles.premium, *roles.features]
    return list(dict.fromkeys(filter(None, names)))


def summaries(book: Book, _: Options) -> Iterator[Block]:
    tables: dict[str, list[dict[str, object]]] = {title: [] for title in FORMATS}
    for name in shown(book):
        column = book.frame[name]
        title, figures = _summary(column)
        tables[title].append({"Column": name, **figures, "Blank": len(column) - column.count()})
    for title, rows in tables.items():
        if rows:
            yield Table(title, pd.DataFrame(rows), formats=FORMATS[title])


def _summary(column: "pd.Series[Any]") -> tuple[str, dict[str, object]]:
    """The table that a column belongs in, and its figures."""
    if column.dtype.kind == "M":
        return "Dates", {"Earliest": str(column.min())[:10], "Latest": str(column.max())[:10]}
    if column.dtype.kind == "f":
        known = column.dropna()
        ends = np.quantile(known, np.linspace(0, 1, 5)) if len(known) else np.full(5, np.nan)
        figures = {"Mean": known.mean(), "Std. dev.": known.std()}
        return "Years" if _are_years(known) else "Numbers", figures | dict(
            zip(QUARTILES, ends, strict=True)
        )
    counts = column.value_counts().loc[lambda counts: counts > 0]
    if counts.empty:
        return "Factors", {"Levels": 0}
    return "Factors", {
        "Levels": len(counts),
        "Largest level": str(counts.index[0]),
        "Its share": counts.iloc[0] / len(column),
        "Rows in smallest": counts.iloc[-1],
    }


def _are_years(values: "pd.Series[float]") -> bool:
    return bool(YEARS[0] <= values.min() and values.max() <= YEARS[1] and is_whole(values))


def distributions(book: Book, _: Options) -> Iterator[Block]:
    views = {name: [_distribution(book.frame[name])] for name in shown(book)[:MOST_VIEWS]}
    yield Choice("Column", views, printed=4)


def _distribution(column: "pd.Series[Any]") -> Chart:
    name = str(column.name)
    if column.dtype.kind == "M":
        column = column.dt.year + (column.dt.day_of_year - 1) / 366
    if column.dtype.kind == "f" and (column.iloc[:1000].nunique() > 15 or distinct(column) > 15):
        return _histogram(name, column.dropna().to_numpy())
    codes, labels = bands(column, most=25)
    bars = Series(
        "", np.arange(len(labels)), np.bincount(codes, minlength=len(labels)), kind="bars"
    )
    return Chart(
        f"Rows by {name}", [bars], x_label=name, y_label="Rows", y_format=",.0f",
        categories=labels, horizontal=max(map(len, labels)) > 12,
    )  # fmt: skip


def _histogram(name: str, values: Any) -> Chart:
    """Zeros and far tails, which would flatten the rest, are counted in the caption instead."""
    omitted = []
    if (zeros := int((values == 0).sum())) > len(values) / 2:
        values = values[values != 0]
        omitted.append(f"{zeros:,} zeros")
    low, high = np.quantile(values, [0.005, 0.995])
    reach = (high - low) / 2 or np.inf
    low = low if values.min() < low - reach else values.min()
    high = high if values.max() > high + reach else values.max()
    edges = np.linspace(low, high, min(BINS, int(2 * len(values) ** 0.4) + 2) + 1)
    if is_whole(values):  # Each bin must hold as many whole numbers as the next.
        width = np.ceil(edges[1] - edges[0])
        edges = np.arange(np.floor(low) - 0.5, high + width, width)
    counts = np.histogram(values, edges)[0]
    if beyond := len(values) - int(counts.sum()):
        omitted.append(f"{beyond:,} rows in the far tails")
    return Chart(
        f"Distribution of {name}",
        [Series("", (edges[:-1] + edges[1:]) / 2, counts, kind="bars")],
        x_label=name,
        y_label="Rows",
        x_format=".0f" if YEARS[0] <= low < high <= YEARS[1] and high - low > 5 else "",
        y_format=",.0f",
        caption="Rows in bins of equal width."
        + f" Not shown: {' and '.join(omitted)}." * bool(omitted),
    )
