"""From the net risk premium to what the customer pays."""

from collections.abc import Iterator, Mapping
from functools import reduce

import numpy as np
import pandas as pd

from riskbench import Block, Book, Chart, Floats, Note, Results, Series, Table, show, significant
from riskbench_pricing.dislocation import dislocation
from riskbench_pricing.loadings import Loadings, gross_of, load


def gross_premium(results: Results, loadings: Loadings) -> Iterator[Block]:
    book = results.book
    if book.task.id != "pure-premium" or not results.ranked:
        return
    entry = results.priced(loadings.model)
    covers = _by_cover(results, entry.name)
    totals = {name: float(amounts.sum()) for name, amounts in covers.items()}
    net, losses = sum(totals.values()), book.numbers(book.roles.target).sum()
    exposure = float(book.weight.sum())
    loads = load(net, exposure, loadings)
    gross, loaded = net + sum(loads.values()), any(loads.values())
    yield Note(
        f"{entry.label} gives a net risk premium of {show(net)}, which is "
        f"{net / losses:.1%} of the book's losses of {show(losses)}. "
        + (f"The gross premium is {show(gross)}." if loaded else "No loadings are set."),
        tone="verdict",
    )
    steps = _steps(totals, loads)
    if len(steps) > 2:
        yield _waterfall(steps, exposure, entry.label)
        yield _build_up(steps, exposure)
    if book.roles.premium:
        new = gross_of(reduce(np.add, covers.values()), book.weight, loadings)
        yield from dislocation(book, new, entry.label, loaded)
    if loadings.per_policy:
        yield _listing(book, covers, loadings)


def _by_cover(results: Results, name: str) -> dict[str, Floats]:
    """Each policy's net premium, in as many parts as the model tells apart."""
    fitted, rows = results.model(name), results.schema.rows(results.book.frame)
    rates = getattr(fitted, "breakdown", lambda rows: {"Claims": fitted.predict(rows)})(rows)
    return {cover: rate * results.book.weight for cover, rate in rates.items()}


def _listing(book: Book, covers: Mapping[str, Floats], loadings: Loadings) -> Table:
    net = reduce(np.add, covers.values())
    columns = {
        **covers,
        "Net risk premium": net,
        **load(net, book.weight, loadings),
        "Gross premium": gross_of(net, book.weight, loadings),
    }
    return Table("Premium by policy", book.listing(columns), formats=dict.fromkeys(columns, ",.2f"))


def _steps(covers: Mapping[str, float], loads: Mapping[str, float]) -> pd.DataFrame:
    """Each step's total, and the level it starts from."""
    steps, level = [], 0.0
    for parts, subtotal in (
        (covers if len(covers) > 1 else {}, "Net risk premium"),
        (loads, "Gross premium"),
    ):
        for name, amount in parts.items():
            if amount:
                steps.append((name, level, amount, False))
                level += amount
        level = level or sum(covers.values())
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
