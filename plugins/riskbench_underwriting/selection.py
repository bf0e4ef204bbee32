"""How much better the loss ratio gets when each model's worst risks are declined."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import Field

from riskbench import (
    Block,
    Bools,
    Chart,
    Choice,
    ColumnName,
    Floats,
    Ints,
    Note,
    Options,
    Results,
    Series,
    Table,
    UserError,
)

RESAMPLES, POOLS, SMALLEST_FOLD = 1_000, 2_000, 100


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


@dataclass(frozen=True)
class Curve:
    """Improvement = 1 − loss ratio kept / loss ratio of all, at each share declined."""

    shares: Floats
    improvement: Floats
    low: Floats
    high: Floats
    premium_declined: Floats  # As a share of all premium.


def standing(score: Floats, fold: Ints, seed: int) -> Floats:
    """The share of its fold that is as bad as each policy, or worse. Ties fall at random."""
    if len(fold) < SMALLEST_FOLD * (fold.max() + 1):
        fold = np.zeros_like(fold)
    shuffled = pd.Series(score).sample(frac=1, random_state=seed)
    ranks = shuffled.groupby(fold[shuffled.index]).rank(method="first", ascending=False, pct=True)
    return np.asarray(ranks.sort_index(), dtype=float)


def selection_curve(
    worst: Floats, losses: Floats, premium: Floats, clusters: Ints, shares: Floats, seed: int
) -> Curve:
    """The interval is a 95% bootstrap over clusters, since a few large claims dominate.

    Clusters are first dealt at random into pools, which makes resampling one matrix product.
    """
    rng = np.random.default_rng(seed)
    count = min(POOLS, int(clusters.max()) + 1)
    pool = (rng.permutation(int(clusters.max()) + 1) % count)[clusters]
    cell = pool * (len(shares) + 1) + np.searchsorted(shares, worst)
    draws = np.vstack(
        [np.ones(count), rng.multinomial(count, np.full(count, 1 / count), RESAMPLES)]
    )

    def share_kept(values: Floats) -> Floats:
        sums = np.bincount(cell, values, count * (len(shares) + 1)).reshape(count, -1)
        declined = (draws @ sums).cumsum(axis=1)
        return np.asarray(1 - declined[:, :-1] / declined[:, -1:])

    with np.errstate(invalid="ignore", divide="ignore"):
        kept = share_kept(premium)
        improvement = 1 - share_kept(losses) / kept
    low, high = np.nanquantile(improvement[1:], [0.025, 0.975], axis=0)
    return Curve(shares, improvement[0], low, high, 1 - kept[0])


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
    standings = {}
    for entry in entries:
        score = entry.predicted if entry.ranks_only else results.outcomes.totals(entry.predicted)
        by = options.by or ("prediction" if book.task.id == "claim" else "loss ratio")
        if by == "loss ratio" and not entry.ranks_only:
            score = np.divide(score, premium, out=np.full(len(score), np.inf), where=premium > 0)
        standings[entry.label] = standing(score, results.fold, results.study.seed)
    curves = {
        label: selection_curve(worst, losses, premium, results.clusters, shares, results.study.seed)
        for label, worst in standings.items()
    }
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
        yield _by_fold(standings, results.fold, losses, premium, options.share)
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


def _by_fold(
    standings: dict[str, Floats], fold: Ints, losses: Floats, premium: Floats, share: float
) -> Chart:
    def loss_ratio(kept: Bools) -> Floats:
        return np.asarray(np.bincount(fold, losses * kept) / np.bincount(fold, premium * kept))

    folds = np.arange(fold.max() + 1)
    with np.errstate(invalid="ignore", divide="ignore"):
        everything = loss_ratio(np.ones(len(fold), dtype=bool))
        series = [
            Series(
                label,
                folds,
                1 - loss_ratio(worst > share) / everything,
                kind="points",
                model=label,
            )
            for label, worst in standings.items()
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
