"""Observed experience by one column at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from pydantic import Field

from riskbench.analyses.exploration.columns import MOST_VIEWS
from riskbench.arrays import Floats
from riskbench.banding import bands
from riskbench.blocks import Block, Chart, Choice, Series, Table
from riskbench.data.book import Book
from riskbench.data.guessing import guess_roles
from riskbench.errors import require
from riskbench.formats import significant
from riskbench.intervals import group_ratios
from riskbench.options import ColumnName, Options


class OneWayOptions(Options):
    bands: int = Field(12, ge=2, le=50, description="The most bands or levels to show.")
    amount: ColumnName | None = Field(
        None,
        description="Claim amounts, for severity and loss ratio beside a frequency.",
        json_schema_extra={"blank": "None"},
    )


@dataclass(frozen=True)
class Measure:
    """A ratio of two sums."""

    name: str
    axis: str
    top: Floats
    bottom: Floats
    bottom_name: str
    format: str = ""
    of_claims: bool = True  # Whether `top` is zero but for claims.

    @cached_property
    def overall(self) -> float:
        return float(self.top.sum() / self.bottom.sum())


def measures(book: Book, amount: str | None = None) -> list[Measure]:
    """The task's own rate first, then whichever others the book's columns allow."""
    roles, task = book.roles, book.task
    target, weight = book.numbers(roles.target), book.weight
    if task.id == "regression":
        label = "Weight" if roles.exposure else "Rows"
        name = f"Mean {roles.target}"
        return [Measure(name, roles.target, target * weight, weight, label, of_claims=False)]
    if task.id == "claim":
        return [Measure(task.label, task.rate_label, book.rate, weight, "Policies", ".1%")]
    counts = book.numbers(roles.counts) if roles.counts else None
    amounts: Floats | None = target
    if task.id == "frequency":
        if amount is None and (guess := guess_roles(book.frame, "severity")[1]):
            amount = guess["target"] if guess.get("counts") == roles.target else None
        counts, amounts = target, _known(book, amount) if amount else None
    if task.id == "severity":
        return [Measure("Severity", task.rate_label, target, weight, "Claims")]
    found, per = {}, "unit of exposure" if roles.exposure else "policy"
    exposure = "Exposure" if roles.exposure else "Policies"
    if counts is not None:
        found["frequency"] = Measure("Frequency", f"Claims per {per}", counts, weight, exposure)
    if amounts is not None:
        if counts is not None:
            found["severity"] = Measure(
                "Severity",
                f"Severity ({amount or roles.target} per claim)",
                amounts,
                counts,
                "Claims",
            )
        found["pure-premium"] = Measure(
            "Pure premium", f"Pure premium (per {per})", amounts, weight, exposure
        )
        if roles.premium:
            premium = _known(book, roles.premium)
            priced = amounts * (premium != 0)
            found["ratio"] = Measure(
                "Loss ratio", "Losses over premium", priced, premium, "Premium", ".0%"
            )
    return [found.pop(task.id), *found.values()]


def _known(book: Book, name: str) -> Floats:
    column = book.frame[require(name, list(book.frame.columns), "column")]
    return column.fillna(0).to_numpy() if column.dtype.kind == "f" else book.amounts(name)


def one_ways(book: Book, options: OneWayOptions) -> Iterator[Block]:
    shown = measures(book, options.amount)
    views: dict[str, list[Block]] = {}
    strength: dict[str, float] = {}
    for name in book.roles.features[:MOST_VIEWS]:
        codes, labels = bands(book.frame[name], book.weight, options.bands)
        table = pd.DataFrame({"Rows": np.bincount(codes, minlength=len(labels))})
        formats, charts = {}, []
        for measure in shown:
            ratio, half, bottom = group_ratios(
                codes, len(labels), measure.top, measure.bottom, measure.of_claims
            )
            table[measure.bottom_name], table[measure.name] = bottom, ratio
            formats[measure.name] = measure.format or _decimals(ratio)
            formats[measure.bottom_name] = _decimals(bottom) if (bottom % 1).any() else ",.0f"
            charts.append(_chart(name, labels, measure, ratio, half, bottom))
            strength.setdefault(name, np.nansum(bottom * (ratio - measure.overall) ** 2))
        table.insert(0, f"{name} " if name in table else name, labels)
        views[name] = [*charts, Table(f"Experience by {name}", table, formats=formats)]
    if views:  # The report prints the factors that matter most.
        ranked = sorted(views, key=lambda name: -strength[name])
        yield Choice(
            "Factor", {name: views[name] for name in ranked}, printed=4 if len(shown) < 2 else 2
        )


def _decimals(values: Floats) -> str:
    """One format for a whole column, with four figures in its largest value."""
    return significant(np.nanmax(np.abs(values), initial=0) or 1, 4)


def _chart(
    name: str, labels: list[str], measure: Measure, ratio: Floats, half: Floats, bottom: Floats
) -> Chart:
    x, overall = np.arange(len(labels)), measure.overall
    low = np.maximum(ratio - half, 0 if measure.top.min() >= 0 else -np.inf)
    return Chart(
        f"{measure.name} by {name}",
        [
            Series("Observed", x, ratio, kind="points", actual=True, low=low, high=ratio + half),
            Series("Whole book", [0, len(labels) - 1], [overall] * 2, kind="guide"),
        ],
        x_label=name,
        y_label=measure.axis,
        y_format=measure.format,
        categories=labels,
        exposure=Series(measure.bottom_name, x, bottom, kind="bars"),
        caption="Whiskers are 95% intervals. Other factors are not allowed for.",
    )
