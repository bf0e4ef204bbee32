"""Prices one new risk with every model, and sets an offered price beside their ranges."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
from pydantic import Field

from riskbench.arrays import Floats
from riskbench.blocks import Block, Chart, Note, Series, Table
from riskbench.errors import UserError, listed, require
from riskbench.fitting import checked_rates
from riskbench.formats import show, significant
from riskbench.intervals import ratio_interval
from riskbench.options import NONE, Options
from riskbench.results import Entry, Results

FEWEST_NEIGHBOURS = 200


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


def quote(
    results: Results,
    risk: Mapping[str, float | str],
    offered: float | None = None,
    level: float = 0.9,
) -> pd.DataFrame:
    """Each model's `price` per unit of exposure, `low` and `high`, and where the `offer` falls."""
    rows = results.schema.rows(_as_row(results, risk))
    quotes = []
    for entry in results.ranked:
        price = float(checked_rates(results.model(entry.name), rows, results.book.task)[0])
        low, high = price_range(results, entry, price, level)
        place = (
            ""
            if offered is None
            else "below"
            if offered < low
            else "above"
            if offered > high
            else "within"
        )
        quotes.append((entry.name, price, low, high, place))
    return pd.DataFrame(quotes, columns=["model", "price", "low", "high", "offer"])


def price_range(results: Results, entry: Entry, price: float, level: float) -> tuple[float, float]:
    """A range from the errors on the quarter of held-out rows that were priced most alike.

    For amounts it is a conformal range for the outcome (Lei et al. 2018), on errors as ratios
    where all are positive. Where most outcomes are zero, it is an interval for the true rate.
    """
    held = results.outcomes
    distance = np.abs(entry.predicted - price)
    count = min(len(distance), max(FEWEST_NEIGHBOURS, len(distance) // 4))
    near = distance <= np.partition(distance, count - 1)[count - 1]
    actual, predicted, weight = held.rate[near], entry.predicted[near], held.weight[near]
    if held.task.family not in ("gaussian", "gamma"):
        clusters = pd.factorize(results.clusters[near])[0]
        _, low, high = ratio_interval(weight * actual, weight * predicted, clusters, level)
        return price * max(low, 0), min(price * high, 1 if held.task.id == "claim" else np.inf)
    if min(actual.min(), predicted.min(), price) > 0:
        low, high = price * _tails(actual / predicted, level)
    else:
        low, high = price + _tails(actual - predicted, level)
    return low, high


def _tails(errors: Floats, level: float) -> Floats:
    return np.quantile(errors, [(1 - level) / 2, (1 + level) / 2], method="weibull")


def typical_risk(results: Results) -> dict[str, float | str]:
    """The median of each numeric feature and the commonest level of each factor."""
    rows = results.schema.rows(results.book.frame, results.trained_on)
    typical: dict[str, float | str] = {
        name: float(np.nanmedian(values)) for name, values in rows.extras.items()
    }
    for name in results.schema.features:
        column = rows.features[name]
        typical[name] = (
            str(column.mode()[0]) if name in rows.factors else float(column.quantile(0.5, "lower"))
        )
    return typical


def _as_row(results: Results, risk: Mapping[str, float | str]) -> pd.DataFrame:
    schema = results.schema
    known = [*schema.features, *schema.extras]
    for name in risk:
        require(name, known, "feature")
    values = dict(risk) if risk.keys() >= set(known) else typical_risk(results) | dict(risk)
    for name, value in values.items():
        values[name] = (
            _level(value, schema.levels[name]) if name in schema.levels else _number(name, value)
        )
    return pd.DataFrame(
        [values | ({schema.weight: 1.0} if schema.weight and schema.weight not in values else {})]
    )


def _level(value: float | str, levels: list[str]) -> str:
    text = value.strip() if isinstance(value, str) else f"{value:.15g}"
    return (
        text
        if text in levels
        else {level.casefold(): level for level in levels}.get(text.casefold(), text)
    )


def _number(name: str, value: float | str) -> float:
    try:
        return float(value)
    except ValueError:
        raise UserError(f'{name} must be a number, but is "{value}".') from None


def quotation(results: Results, options: Quote) -> Iterator[Block]:
    if not options.risk or not results.ranked:
        return
    quotes = quote(results, options.risk, options.offered, options.level)
    labels, best = quotes["model"].map(results.labels), quotes.iloc[0]
    spec, reach = significant(quotes["price"].abs().min(), 3), f"{options.level:.0%} range"
    words = (
        f"{labels[0]} prices this risk at {show(best['price'], spec)} "
        f"({reach} {show(best['low'], spec)} to {show(best['high'], spec)})."
    )
    if options.offered is not None:
        words += f" The offer of {options.offered:,g} is {best['offer']} that range."
    yield Note(words, tone="verdict")
    row = _as_row(results, options.risk)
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
    yield _risk_table(results, row, options.risk)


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
            value if isinstance(value := row[name][0], str) else f"{value:.10g}",
            "Entered" if name in given else "Typical of the book",
            "{:.10g} to {:.10g}".format(*schema.ranges[name])
            if name in schema.ranges
            else listed(schema.levels[name], most=4),
        )
        for name in schema.features
    ]
    return Table(
        "The risk", pd.DataFrame(lines, columns=["Feature", "Value", "Source", "Experience"])
    )
