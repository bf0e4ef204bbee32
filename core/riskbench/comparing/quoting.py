"""Prices one new risk with every model, and sets an offered price beside their ranges."""

from collections.abc import Mapping
from datetime import date

import numpy as np
import pandas as pd

from riskbench.arrays import Floats
from riskbench.comparing.fitting import checked_rates
from riskbench.comparing.results import Entry, Results
from riskbench.errors import UserError, require
from riskbench.intervals import ratio_interval
from riskbench.schema import as_numbers

FEWEST_NEIGHBOURS = 200
TYPICAL_OF = 100_000  # Rows that a typical risk is drawn from.


def quote(
    results: Results,
    risk: Mapping[str, float | str],
    offered: float | None = None,
    level: float = 0.9,
) -> pd.DataFrame:
    """Each model's `price` per unit of exposure, `low` and `high`, and where the `offer` falls."""
    rows = results.schema.rows(as_row(results, risk))
    quotes = []
    for entry in filter(results.can_predict, results.ranked):
        price = float(checked_rates(results.model(entry.name), rows, results.book.task)[0])
        low, high = price_range(results, entry, price, level)
        place = "" if offered is None else _place(offered, low, high)
        quotes.append((entry.name, price, low, high, place))
    return pd.DataFrame(quotes, columns=["model", "price", "low", "high", "offer"])


def _place(offered: float, low: float, high: float) -> str:
    return "below" if offered < low else "above" if offered > high else "within"


def price_range(results: Results, entry: Entry, price: float, level: float) -> tuple[float, float]:
    """A range from the errors on the quarter of held-out rows that were priced most alike.

    For amounts it is a conformal range for the outcome (Lei et al. 2018), on errors as ratios
    where all are positive. Where most outcomes are zero, it is an interval for the true rate.
    """
    held = results.outcomes
    distance = np.abs(entry.predicted - price) * (not results.is_flat(entry))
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
    schema = results.schema
    rows = schema.rows(results.book.frame, results.sampled(TYPICAL_OF))
    typical: dict[str, float | str] = {
        name: float(np.nanmedian(values)) for name, values in rows.extras.items()
    }
    for name in schema.features:
        column = rows.features[name]
        typical[name] = (
            str(column.mode()[0]) if name in rows.factors else float(column.quantile(0.5, "lower"))
        )
    return typical | {name: schema.written(name, float(typical[name])) for name in schema.dates}


def spelled(results: Results, risk: Mapping[str, float | str]) -> dict[str, float | str]:
    """The risk under the book's own column names, whatever case it was typed in."""
    columns = results.book.frame.columns
    folded = {name.casefold(): name for name in columns}
    return {
        require(
            name if name in columns else folded.get(name.casefold(), name), columns, "column"
        ): value
        for name, value in risk.items()
    }


def as_row(results: Results, risk: Mapping[str, float | str]) -> pd.DataFrame:
    """One unit of exposure of the risk, with typical values for whatever it leaves out."""
    schema, values = results.schema, spelled(results, risk)
    wanted = [*schema.features, *schema.extras]
    if not values.keys() >= set(wanted):
        values = typical_risk(results) | values
    row = {
        name: _level(values[name], schema.levels[name])
        if name in schema.levels
        else _number(name, values[name], name in schema.dates)
        for name in wanted
    }
    return pd.DataFrame([({schema.weight: 1.0} if schema.weight else {}) | row])


def _level(value: float | str, levels: list[str]) -> str:
    text = value.strip() if isinstance(value, str) else f"{value:.15g}"
    return (
        text
        if text in levels
        else {level.casefold(): level for level in levels}.get(text.casefold(), text)
    )


def _number(name: str, value: float | str, dated: bool) -> float:
    try:
        if dated and isinstance(value, str):
            return float(as_numbers(pd.Series([pd.Timestamp(date.fromisoformat(value))]))[0])
        return float(value)
    except ValueError:
        kind = "a date such as 2026-01-31" if dated else "a number"
        raise UserError(f'{name} must be {kind}, but is "{value}".') from None
