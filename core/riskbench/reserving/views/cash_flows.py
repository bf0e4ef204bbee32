"""When the reserve will be paid, and what it is worth today."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from pydantic import Field

from riskbench.arrays import Floats, Ints
from riskbench.blocks import Block, Chart, Note, Series, Table
from riskbench.reserving.development import latest_of
from riskbench.reserving.leaderboard import money
from riskbench.reserving.reserves import Entry, Reserves
from riskbench.reserving.views.choosing import MethodOptions, suiting, with_total

YEARS = 24


class CashFlowOptions(MethodOptions):
    discount: float = Field(
        0, gt=-0.1, le=0.25, title="Discount rate", description="Yearly: 0.03 is 3%."
    )


def payments(reserves: Reserves, entry: Entry, at: Ints) -> Floats:
    """Expected payments by (origin, period after the valuation). Any overdue fall in the first."""
    triangles, completed = reserves.triangles, entry.projection.completed[at]
    ages = np.arange(1, completed.shape[2])
    ahead = ages > latest_of(triangles.paid[at])[1][..., None]
    moves = np.where(ahead, np.diff(completed, axis=2), 0).sum(axis=0)
    period = np.maximum(triangles.calendar[:, :1] + ages - triangles.valuation - 1, 0)
    flows = np.zeros((len(moves), period.max(initial=0) + 1))
    np.add.at(flows, (np.arange(len(moves))[:, None], period), moves)
    return flows


def cash_flows(reserves: Reserves, options: CashFlowOptions) -> Iterator[Block]:
    if not reserves.finishers:
        return
    if reserves.triangles.basis != "paid":
        yield Note("Cash flows need paid amounts, and these triangles hold incurred ones.")
        return
    entry = reserves.entry(options.method)

    def view(at: Ints) -> Iterator[Block]:
        flows = {e.label: payments(reserves, e, at) for e in suiting(reserves, at)}
        if entry.label not in flows:
            yield Note(f"{entry.label} does not suit this triangle. Choose another method.")
            return
        spec = money(flows[entry.label].sum())
        yield from _by_year(reserves, entry, flows[entry.label].sum(axis=0), options.discount)
        columns = {label: [*own[:, 0], own[:, 0].sum()] for label, own in flows.items()}
        yield Table(
            "Next diagonal",
            pd.DataFrame({"Origin": [*reserves.triangles.origins, "Total"], **columns}),
            caption="The payments that each method expects in the next development period.",
            formats=dict.fromkeys(columns, spec),
            total_row=True,
        )

    yield from with_total(reserves, options, view)


def _by_year(reserves: Reserves, entry: Entry, flows: Floats, rate: float) -> Iterator[Block]:
    times = (np.arange(len(flows)) + 0.5) * reserves.triangles.months_per_age / 12
    # A tail's long trickle is gathered into one last row.
    paid = np.cumsum(np.abs(flows))
    last = min(int(times[np.searchsorted(paid, 0.999 * paid[-1])]) + 1, YEARS)
    years, spec = np.minimum(times.astype(int), last), money(flows.sum())
    columns = {"Payments": np.bincount(years, flows)}
    if rate:
        columns[f"Discounted at {rate:.2%}"] = np.bincount(years, flows * (1 + rate) ** -times)
    x = np.arange(years.max() + 1)
    names = [str(year + 1) + "+" * (year == last) for year in x.tolist()]
    yield Chart(
        f"Expected payments: {entry.label}",
        [
            Series(
                name,
                x,
                y,
                kind="points" if number else "bars",
                model=entry.label,
                actual=bool(number),
            )
            for number, (name, y) in enumerate(columns.items())
        ],
        x_label="Year after the valuation",
        y_label="Payments",
        caption="Payments fall mid-period. A constant tail is paid one period after the last age.",
        categories=names,
        y_format=spec,
    )
    yield Table(
        f"Cash flows: {entry.label}",
        pd.DataFrame({"Year": [*names, "Total"], **{k: [*y, y.sum()] for k, y in columns.items()}}),
        formats=dict.fromkeys(columns, spec),
        total_row=True,
    )
