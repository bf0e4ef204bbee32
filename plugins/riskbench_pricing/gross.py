"""From the net risk premium to what the customer pays."""

from collections.abc import Iterator, Mapping
from typing import Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from riskbench import (
    Block,
    Chart,
    Floats,
    ModelName,
    Note,
    Options,
    Results,
    Series,
    Table,
    show,
    significant,
)
from riskbench_pricing.dislocation import dislocation


class Loadings(Options):
    model: ModelName | None = Field(
        None, description="The model to price with. By default, the leader."
    )
    trend: float = Field(0, gt=-1, le=1, description="Yearly growth in claim costs, such as 0.04.")
    trend_years: float = Field(1, ge=0, description="Years from the experience to the new prices.")
    reinsurance: float = Field(
        0, ge=0, le=1, description="Its net cost, as a share of trended claims."
    )
    fixed_expense: float = Field(0, ge=0, description="An amount for each unit of exposure.")
    variable_expense: float = Field(0, ge=0, lt=1, description="A share of the gross premium.")
    commission: float = Field(0, ge=0, lt=1, description="A share of the gross premium.")
    profit: float = Field(0, gt=-1, lt=1, description="A share of the gross premium.")
    per_policy: bool = Field(False, description="Also list every policy's premium.")

    @model_validator(mode="after")
    def _leaves_something_for_claims(self) -> Self:
        if (taken := self.variable_expense + self.commission + self.profit) >= 1:
            raise ValueError(
                f"variable expense, commission and profit must sum below 1, but sum to {taken:g}."
            )
        return self


def load(net: Floats, exposure: Floats, loadings: Loadings) -> dict[str, Floats]:
    """What each loading adds to each policy's net premium.

    Gross = (net × trend × (1 + reinsurance) + fixed) / (1 − variable − commission − profit).
    """
    trended = net * (1 + loadings.trend) ** loadings.trend_years
    costs = {
        "Trend": trended - net,
        "Reinsurance": trended * loadings.reinsurance,
        "Fixed expense": exposure * loadings.fixed_expense,
    }
    shares = {
        "Variable expense": loadings.variable_expense,
        "Commission": loadings.commission,
        "Profit": loadings.profit,
    }
    gross = (net + sum(costs.values())) / (1 - sum(shares.values()))
    return costs | {name: gross * share for name, share in shares.items()}


def gross_premium(results: Results, loadings: Loadings) -> Iterator[Block]:
    book = results.book
    if book.task.id != "pure-premium" or not results.ranked:
        return
    entry = results.priced(loadings.model)
    fitted, rows = results.model(entry.name), results.schema.rows(book.frame)
    rates = getattr(fitted, "breakdown", lambda rows: {"Claims": fitted.predict(rows)})(rows)
    covers = {name: rate * book.weight for name, rate in rates.items()}
    net = np.sum(list(covers.values()), axis=0)
    loads = load(net, book.weight, loadings)
    gross, losses = net + sum(loads.values()), book.numbers(book.roles.target).sum()
    loaded = any(map(np.any, loads.values()))
    yield Note(
        f"{entry.label} gives a net risk premium of {show(net.sum())}, which is "
        f"{net.sum() / losses:.1%} of the book's losses of {show(losses)}. "
        + (f"The gross premium is {show(gross.sum())}." if loaded else "No loadings are set."),
        tone="verdict",
    )
    steps = _steps(covers, loads)
    if len(steps) > 2:
        yield _waterfall(steps, book.weight.sum(), entry.label)
        yield _build_up(steps, book.weight.sum())
    if book.roles.premium:
        yield from dislocation(book, gross, entry.label, loaded)
    if loadings.per_policy:
        columns = {**covers, "Net risk premium": net, **loads, "Gross premium": gross}
        yield Table(
            "Premium by policy", book.listing(columns), formats=dict.fromkeys(columns, ",.2f")
        )


def _steps(covers: Mapping[str, Floats], loads: Mapping[str, Floats]) -> pd.DataFrame:
    """Each step's total, and the level it starts from."""
    steps, level = [], 0.0
    for parts, subtotal in (
        (covers if len(covers) > 1 else {}, "Net risk premium"),
        (loads, "Gross premium"),
    ):
        for name, values in parts.items():
            if amount := float(values.sum()):
                steps.append((name, level, amount, False))
                level += amount
        level = level or float(sum(values.sum() for values in covers.values()))
        steps.append((subtotal, 0.0, level, True))
    return pd.DataFrame(steps, columns=["name", "start", "amount", "subtotal"])


def _waterfall(steps: pd.DataFrame, exposure: float, model: str) -> Chart:
    parts, subtotals = steps[~steps["subtotal"]], steps[steps["subtotal"]]
    return Chart(
        "From net to gross premium",
        [
            Series("", parts.index, (parts["start"] + parts["amount"]) / exposure, kind="bars",
                   base=parts["start"] / exposure, model=model),
            Series("", subtotals.index, subtotals["amount"] / exposure, kind="bars", actual=True),
        ],
        categories=list(steps["name"]),
        x_label="Step",
        y_label="Amount per unit of exposure",
        y_format=significant(steps["amount"].iloc[-1] / exposure, 4),
    )  # fmt: skip


def _build_up(steps: pd.DataFrame, exposure: float) -> Table:
    amount = steps["amount"]
    frame = pd.DataFrame(
        {
            "Step": steps["name"],
            "Whole book": amount,
            "Per unit of exposure": amount / exposure,
            "Share of gross": amount / amount.iloc[-1],
        }
    )
    formats = {
        "Whole book": ",.0f",
        "Per unit of exposure": significant(amount.iloc[-1] / exposure, 5),
        "Share of gross": ".1%",
    }
    return Table("Premium build-up", frame, formats=formats, total_row=True)
