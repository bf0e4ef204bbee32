"""Who would pay more and who less than today."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from riskbench import Block, Book, Chart, Choice, Floats, Note, Series, Table, bands, change_chart


def dislocation(book: Book, new: Floats, model: str, loaded: bool) -> Iterator[Block]:
    """A premium with no loadings is compared only at today's total, or all would seem to fall."""
    current = book.numbers(str(book.roles.premium))
    count = int((current > 0).sum())
    if not count:
        return
    priced = slice(None) if count == len(book) else current > 0  # A slice copies nothing.
    new, current, weight = new[priced], current[priced], book.weight[priced]
    if not loaded:
        new = new * (current.sum() / new.sum())
    level = new.sum() / current.sum()
    lead = f"With the book's premium changed by {level - 1:+.1%}" if loaded else "At today's total"
    left_out = f" {len(book) - count:,} policies with no current premium are left out."
    yield Note(
        f"{lead}, {np.mean(new > current):.0%} of policies would pay more."
        + left_out * (count < len(book)),
        title="Against the current premium",
    )
    levels = {"Change to the gross premium": 1.0} if loaded else {}
    for title, base in (levels | {"Change at the same total premium": level}).items():
        yield change_chart(title, new / current / base - 1, weight, "Exposure", model)
    losses = book.numbers(book.roles.target)[priced]
    amounts = {"Exposure": weight, "Losses": losses, "Current premium": current, "New premium": new}
    segments = {
        name: _by_segment(amounts, book.frame[name].iloc[priced], level)
        for name in book.roles.features
    }
    moved = {
        name: (s["Change at the same total"].abs() * s["Current premium"]).sum()
        for name, s in segments.items()
    }
    order = sorted(segments, key=moved.__getitem__, reverse=True)
    if order:
        yield Choice(
            "Segment", {name: _views(name, segments[name], model) for name in order}, printed=2
        )


def _by_segment(
    amounts: Mapping[str, Floats], column: "pd.Series[float]", level: float
) -> pd.DataFrame:
    codes, labels = bands(column, amounts["Exposure"], most=12)
    sums = {name: np.bincount(codes, values, len(labels)) for name, values in amounts.items()}
    totals = pd.DataFrame(sums, labels)
    ratio = totals["New premium"] / totals["Current premium"]
    if not np.isclose(level, 1):
        totals["Change"] = ratio - 1
    totals["Change at the same total"] = ratio / level - 1
    totals["Current loss ratio"] = totals["Losses"] / totals["Current premium"]
    totals["New loss ratio"] = totals.pop("Losses") / totals["New premium"]
    return totals


def _views(name: str, totals: pd.DataFrame, model: str) -> list[Block]:
    places = np.arange(len(totals))
    chart = Chart(
        f"Who pays more, by {name}",
        [Series("", places, totals["Change at the same total"], kind="bars", model=model)],
        categories=list(totals.index),
        x_label=name,
        y_label="Change at the same total premium",
        y_format="+z.0%",
    )
    table = Table(
        f"Dislocation by {name}",
        totals.rename_axis("Segment").reset_index(),
        formats={
            column: "+z.1%" if "Change" in column else ".1%" if "ratio" in column else ",.0f"
            for column in totals.columns
        },
    )
    return [chart, table]
