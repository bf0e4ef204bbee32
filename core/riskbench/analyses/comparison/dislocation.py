"""Two models head to head: which is right where they differ, and how far prices would move."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from pydantic import Field

from riskbench.analyses.comparison.common import actual, equal_weight, expected, means, rivals
from riskbench.arrays import Floats
from riskbench.blocks import Block, Chart, Choice, Series
from riskbench.comparing.results import Entry, Results
from riskbench.options import ModelName, Options

CHANGES = np.array([-0.5, -0.3, -0.2, -0.1, -0.05, 0.05, 0.1, 0.2, 0.3, 0.5])


class Pair(Options):
    model: ModelName | None = Field(
        None, description="The model to set against each of the others. By default, the leader."
    )


def disagreement(results: Results, options: Pair) -> Iterator[Block]:
    entries = rivals(results)
    if len(entries) < 2:
        return
    new = results.priced(options.model) if options.model else entries[0]
    # The furthest rival has most to show, so it is the one that the report prints.
    others = [entry for entry in reversed(entries) if entry is not new]
    yield Choice(
        "Against", {old.label: list(_pair(results, new, old)) for old in others}, printed=1
    )


def _pair(results: Results, new: Entry, old: Entry) -> Iterator[Block]:
    held = results.outcomes
    positive = min(new.predicted.min(), old.predicted.min()) > 0
    change = new.predicted / old.predicted - 1 if positive else new.predicted - old.predicted
    group = equal_weight(change, held.weight)
    typical = means(group, change, held.weight)
    yield Chart(
        f"Double lift: {new.label} against {old.label}",
        [expected(results, new, group), expected(results, old, group), actual(results, group)],
        categories=[format(value, "+z.0%" if positive else "+z.3g") for value in typical],
        x_label=f"{new.label} relative to {old.label}, in groups of equal weight",
        y_label=results.rate_label,
        caption="They disagree most at the two ends. The better one follows the points there.",
    )
    if positive:
        yield change_chart(
            f"Dislocation from {old.label} to {new.label}", change, held.weight,
            held.task.weight_label, new.label,
        )  # fmt: skip


def change_chart(
    title: str, change: Floats, weight: Floats, weight_label: str, model: str
) -> Chart:
    """How a book's weight is spread over relative changes in price."""
    share = np.bincount(np.searchsorted(CHANGES, change), weight, len(CHANGES) + 1) / weight.sum()
    edges = [f"{edge:+.0%}".replace("-", "−") for edge in CHANGES]
    inner = [f"{low.rstrip('%')} to {high}" for low, high in pairwise(edges)]
    return Chart(
        title,
        [Series("", np.arange(len(share)), share, kind="bars", model=model)],
        categories=[f"Below {edges[0]}", *inner, f"Over {edges[-1]}"],
        x_label="Change in price",
        y_label=f"Share of {weight_label.lower()}",
        y_format=".0%",
        caption=f"{share[CHANGES.searchsorted(0.1) + 1 :].sum():.0%} would rise by more than 10%, "
        f"and {share[: CHANGES.searchsorted(-0.1) + 1].sum():.0%} would fall by 10% or more.",
    )
