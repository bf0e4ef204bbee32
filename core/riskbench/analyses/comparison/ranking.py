"""How well each model separates good risks from bad."""

from collections.abc import Iterator

import numpy as np

from riskbench.analyses.comparison.common import actual, equal_weight, expected, rivals
from riskbench.blocks import Block, Chart, Choice, Series
from riskbench.comparing.metrics import lorenz
from riskbench.comparing.results import Entry, Results
from riskbench.options import Options


def lift(results: Results, options: Options) -> Iterator[Block]:
    if entries := rivals(results):
        yield Choice("Model", {e.label: [_lift(results, e)] for e in entries}, printed=1)
    ordering = [entry for entry in results.finishers if not entry.contender.baseline]
    if ordering and results.outcomes.rate.min() >= 0:
        yield _lorenz(results, ordering)


def _lift(results: Results, entry: Entry) -> Chart:
    group = equal_weight(entry.predicted, results.outcomes.weight)
    weight = results.book.task.weight_label.lower()
    return Chart(
        f"Lift: {entry.label}",
        [expected(results, entry, group), actual(results, group)],
        categories=[str(number + 1) for number in range(group.max() + 1)],
        x_label=f"Groups of equal {weight}, lowest prediction first",
        y_label=results.rate_label,
        caption="A steeper rise separates risks better, and the points should follow the line. "
        "Whiskers are 95% intervals.",
    )


def _lorenz(results: Results, entries: list[Entry]) -> Chart:
    held, grid = results.outcomes, np.linspace(0, 1, 201)
    curves = [
        Series(entry.label, grid, np.interp(grid, *curve), model=entry.label)
        for entry in entries
        for curve in [lorenz(entry.predicted, held.weight, held.weight * held.rate)]
    ]
    return Chart(
        "Lorenz curves",
        [Series("", [0, 1], [0, 1], kind="guide"), *curves],
        x_label=f"Share of {held.task.weight_label.lower()}, lowest prediction first",
        y_label=f"Share of {results.book.roles.target}",
        x_format=".0%",
        y_format=".0%",
        caption="The further a curve sags below the diagonal, the better it orders risks.",
    )
