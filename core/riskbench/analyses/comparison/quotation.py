"""A quote for one new risk, as the window and the report show it."""

from collections.abc import Iterator, Mapping

import pandas as pd
from pydantic import Field

from riskbench.blocks import Block, Chart, Note, Series, Table
from riskbench.comparing.quoting import as_row, quote, spelled
from riskbench.comparing.results import Results
from riskbench.errors import listed
from riskbench.formats import show, significant
from riskbench.options import NONE, Options


class Quote(Options):
    risk: dict[str, float | str] = Field(
        default_factory=dict,
        description="The new risk's features. Any left out take the book's typical value.",
        json_schema_extra={"form": "risk"},
    )
    offered: float | None = Field(
        None,
        title="Offered price",
        json_schema_extra=NONE,
        description="The price on offer, per unit of exposure.",
    )
    level: float = Field(0.9, ge=0.5, le=0.99, description="The chance that the range covers.")


def quotation(results: Results, options: Quote) -> Iterator[Block]:
    if not options.risk or not results.ranked:
        return
    quotes = quote(results, options.risk, options.offered, options.level)
    labels, best = quotes["model"].map(results.labels), quotes.iloc[0]
    spec, reach = significant(quotes["price"].abs().min(), 3), f"{options.level:.0%} range"
    price, low, high = (show(best[part], spec) for part in ("price", "low", "high"))
    words = f"{labels[0]} prices this risk at {price}" + (
        f" ({reach} {low} to {high})."
        if results.book.task.family in ("gaussian", "gamma")
        else f". Held-out risks priced alike put the average cost at {low} to {high} ({reach})."
    )
    if options.offered is not None:
        words += f" The offer of {options.offered:,g} is {best['offer']} that range."
    yield Note(words, tone="verdict")
    row, risk = as_row(results, options.risk), spelled(results, options.risk)
    if unused := risk.keys() - {*results.schema.features, *results.schema.extras}:
        yield Note(f"The models do not use {listed(sorted(unused))}.", tone="warning")
    outside = results.schema.outside(results.schema.rows(row))
    if unfamiliar := [name for name, flags in outside.items() if flags[0]]:
        yield Note(
            f"The models saw nothing like this risk's {listed(unfamiliar)}, "
            "so the true range may be wider.",
            title="Outside experience",
            tone="warning",
        )
    yield _chart(results, quotes, options.offered)
    table = {
        "Model": labels,
        "Price": quotes["price"],
        "Low": quotes["low"],
        "High": quotes["high"],
    }
    yield Table(
        "Quotes",
        pd.DataFrame(
            table if options.offered is None else table | {"The offer is": quotes["offer"]}
        ),
        caption=f"Best model first. Each {reach} comes from held-out errors on risks priced alike.",
        formats=dict.fromkeys(("Price", "Low", "High"), spec),
        model_column="Model",
    )
    yield _risk_table(results, row, risk)


def _chart(results: Results, quotes: pd.DataFrame, offered: float | None) -> Chart:
    labels = [results.labels[name] for name in quotes["model"]]
    series = [
        Series("", [k], [quotes["price"][k]], kind="points", model=label,
               low=[quotes["low"][k]], high=[quotes["high"][k]])
        for k, label in enumerate(labels)
    ]  # fmt: skip
    if offered is not None:
        series.append(Series("Offer", [-0.5, len(labels) - 0.5], [offered] * 2, kind="guide"))
    return Chart(
        "Each model's price and range",
        series,
        categories=labels,
        horizontal=True,
        x_label="Model",
        y_label=results.rate_label,
    )


def _risk_table(results: Results, row: pd.DataFrame, given: Mapping[str, object]) -> Table:
    schema = results.schema
    lines = [
        (
            name,
            row[name][0] if name in schema.levels else schema.written(name, row[name][0]),
            "Entered" if name in given else "Typical of the book",
            schema.experience(name),
        )
        for name in schema.features
    ]
    return Table(
        "The risk", pd.DataFrame(lines, columns=["Feature", "Value", "Source", "Experience"])
    )
