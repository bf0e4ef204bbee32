"""How much better the loss ratio gets when each model's worst risks are declined."""

from collections.abc import Iterator
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import Field

from riskbench import (
    Block,
    Chart,
    Choice,
    ColumnName,
    Floats,
    Note,
    Options,
    Results,
    Series,
    Table,
    UserError,
)
from riskbench_underwriting.declining import Curve, by_fold, selection_curve, standing


class Selection(Options):
    share: float = Field(
        0.07,
        ge=0.01,
        le=0.5,
        title="Share declined",
        description="The share of policies to decline.",
    )
    by: Literal["loss ratio", "prediction"] | None = Field(
        None,
        title="Rank by",
        description="The prediction over the premium, or the predicted loss or claim chance "
        "itself. By default the loss ratio, except in a claim task. Scores rank as they are.",
    )
    losses: ColumnName | None = Field(
        None, description="The claim amounts. By default the target, where that is an amount."
    )


def risk_selection(results: Results, options: Selection) -> Iterator[Block]:
    book = results.book
    amounts = options.losses or (book.roles.target if _target_is_an_amount(results) else None)
    entries = [entry for entry in results.finishers if not entry.contender.baseline]
    if not (book.roles.premium and amounts and entries) or book.task.id == "severity":
        return
    losses, premium = results.amounts(amounts), results.amounts(book.roles.premium)
    if losses.sum() <= 0 or premium.sum() <= 0:
        raise UserError("Risk selection needs losses and premium on the held-out rows.")
    shares = np.union1d(np.arange(max(31, round(options.share * 100) + 6)) / 100, options.share)
    by = options.by or ("prediction" if book.task.id == "claim" else "loss ratio")
    curves, folds, seed = {}, {}, results.study.seed
    for entry in entries:
        score = entry.predicted if entry.ranks_only else results.outcomes.totals(entry.predicted)
        if by == "loss ratio" and not entry.ranks_only:
            score = np.divide(score, premium, out=np.full(len(score), np.inf), where=premium > 0)
        worst = standing(score, results.fold, seed)
        curves[entry.label] = selection_curve(
            worst, losses, premium, results.clusters, shares, seed
        )
        folds[entry.label] = by_fold(worst > options.share, losses, premium, results.fold)
    table = _table(curves, options.share, float(losses.sum() / premium.sum()))
    # The leader by deviance, since the best improvement on these rows would flatter itself.
    first = next((entry for entry in results.ranked if entry.label in curves), entries[0]).label
    yield Note(_verdict(first, curves[first], options.share), tone="verdict")
    order = dict.fromkeys([first, *curves])
    yield Choice(
        "Interval for",
        {label: [_chart(curves, label, options.share)] for label in order},
        printed=1,
    )
    if 1 < len(results.baselines) <= 30:
        yield _fold_chart(folds, len(results.baselines))
    yield table


def _target_is_an_amount(results: Results) -> bool:
    book = results.book
    if book.task.id == "claim":  # Its target may be a flag or a count, which has few values.
        return book.frame[book.roles.target].nunique() > 20
    return book.task.id == "pure-premium"


def _verdict(label: str, curve: Curve, share: float) -> str:
    at = int(np.searchsorted(curve.shares, share))
    figures = (
        f"{curve.improvement[at]:z.1%} (95% interval {curve.low[at]:z.1%} to {curve.high[at]:z.1%})"
    )
    finding = (
        f"improves the loss ratio by {figures}"
        if curve.low[at] > 0
        else f"gives no significant improvement in the loss ratio: {figures}"
    )
    return (
        f"Declining the worst {share * 100:g}% of policies by {label} {finding}. "
        f"It gives up {curve.premium_declined[at]:.1%} of the premium."
    )


def _chart(curves: dict[str, Curve], banded: str, share: float) -> Chart:
    series = [
        Series(label, c.shares, c.improvement, model=label,
               low=c.low if label == banded else None, high=c.high if label == banded else None)
        for label, c in curves.items()
    ]  # fmt: skip
    curve = curves[banded]
    chosen = Series(
        "Chosen", [share], curve.improvement[curve.shares == share], kind="points", actual=True
    )
    return Chart(
        "Loss-ratio improvement against share declined",
        [Series("", curve.shares[[0, -1]], [0, 0], kind="guide"), *series, chosen],
        x_label="Share of policies declined",
        y_label="Improvement in the loss ratio",
        x_format=".0%",
        y_format="z.0%",
        caption=f"On held-out rows. The band is the 95% interval for {banded}.",
    )


def _table(curves: dict[str, Curve], share: float, loss_ratio: float) -> Table:
    lines = []
    for label, c in curves.items():
        at = int(np.searchsorted(c.shares, share))
        gain = c.improvement[at]
        lines.append(
            (label, gain, c.low[at], c.high[at], loss_ratio * (1 - gain), c.premium_declined[at])
        )
    columns = ["Model", "Improvement", "95% low", "95% high", "Loss ratio kept", "Premium given up"]
    return Table(
        f"Declining the worst {share * 100:g}%",
        pd.DataFrame(lines, columns=columns),
        caption=f"With nothing declined the loss ratio is {loss_ratio:.1%}.",
        formats=dict.fromkeys(columns[1:], "z.1%"),
        model_column="Model",
    )


def _fold_chart(improvements: dict[str, Floats], count: int) -> Chart:
    folds = np.arange(count)
    series = [
        Series(label, folds, y, kind="points", model=label) for label, y in improvements.items()
    ]
    return Chart(
        "Improvement by fold",
        [Series("", [-0.5, folds[-1] + 0.5], [0, 0], kind="guide"), *series],
        categories=[str(number + 1) for number in folds],
        x_label="Fold",
        y_label="Improvement in the loss ratio",
        y_format="z.0%",
        caption="One large claim can move a fold a long way.",
    )
