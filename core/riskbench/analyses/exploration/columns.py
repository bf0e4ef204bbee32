"""Each column by itself: summaries, histograms and level counts."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from riskbench.banding import bands
from riskbench.blocks import Block, Chart, Choice, Series, Table
from riskbench.data.book import Book
from riskbench.options import Options

BINS = 40
MOST_VIEWS = 100


def shown(book: Book) -> list[str]:
    """The target, the other roles, then the features."""
    roles = book.roles
    names = [roles.target, roles.exposure, roles.counts, roles.premium, *roles.features]
    return list(dict.fromkeys(filter(None, names)))


def summaries(book: Book, _: Options) -> Iterator[Block]:
    kinds: dict[str, list[dict[str, object]]] = {"Numbers": [], "Dates": [], "Factors": []}
    for name in shown(book):
        column = book.frame[name]
        known, row = column.dropna(), dict[str, object](Column=name)
        if column.dtype.kind == "f":
            low, median, high = known.quantile([0.25, 0.5, 0.75])
            row |= {"Mean": known.mean(), "Std. dev.": known.std(), "Least": known.min()}
            row |= {"25%": low, "Median": median, "75%": high, "Greatest": known.max()}
        elif column.dtype.kind == "M":
            row |= {"Earliest": str(known.min())[:10], "Latest": str(known.max())[:10]}
        elif len(counts := known.value_counts().loc[lambda counts: counts > 0]):
            row |= {"Levels": len(counts), "Largest level": str(counts.index[0])}
            row |= {"Its share": counts.iloc[0] / len(column), "Rows in smallest": counts.iloc[-1]}
        kind = {"f": "Numbers", "M": "Dates"}.get(column.dtype.kind, "Factors")
        kinds[kind].append(row | {"Blank": len(column) - len(known)})
    for title, rows in kinds.items():
        if rows:
            yield Table(title, pd.DataFrame(rows), formats={"Its share": ".1%"})


def distributions(book: Book, _: Options) -> Iterator[Block]:
    views = {name: [_distribution(book.frame[name])] for name in shown(book)[:MOST_VIEWS]}
    yield Choice("Column", views, printed=4)


def _distribution(column: "pd.Series[Any]") -> Chart:
    name = str(column.name)
    if column.dtype.kind == "M":
        column = column.dt.year + (column.dt.day_of_year - 1) / 366
    if column.dtype.kind == "f" and column.nunique() > 15:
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
    if not (values % 1).any():  # Each bin must hold as many whole numbers as the next.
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
        y_format=",.0f",
        caption="Rows in bins of equal width."
        + f" Not shown: {' and '.join(omitted)}." * bool(omitted),
    )
