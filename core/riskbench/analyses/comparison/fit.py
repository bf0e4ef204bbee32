"""Held-out experience against what the models expected."""

from collections.abc import Iterator

import numpy as np

from riskbench.analyses.comparison.common import (
    actual,
    equal_weight,
    expected,
    exposure,
    means,
    rivals,
)
from riskbench.banding import bands
from riskbench.blocks import Block, Chart, Choice, Series
from riskbench.comparing.results import Entry, Results
from riskbench.learning.sampling import drawn
from riskbench.options import Options

MOST_POINTS, MOST_FACTORS = 1_500, 60


def calibration(results: Results, options: Options) -> Iterator[Block]:
    if not (entries := rivals(results)):
        return
    held, series = results.outcomes, []
    for entry in entries:
        group = equal_weight(entry.predicted, held.weight)
        x, y = (means(group, rate, held.weight) for rate in (entry.predicted, held.rate))
        series.append(Series(entry.label, x, y, model=entry.label))
    ends = [
        np.nanmin([np.nanmin(s.x) for s in series]),
        np.nanmax([np.nanmax(s.x) for s in series]),
    ]
    yield Chart(
        "Calibration",
        [Series("", ends, ends, kind="guide"), *series],
        x_label=f"Predicted {_lower(results)}",
        y_label=f"Actual {_lower(results)}",
        caption="Rows are grouped by prediction. Above the diagonal a model predicts too little.",
    )
    if held.task.family in ("gaussian", "gamma"):  # Elsewhere most rows are zero.
        yield Choice("Model", {e.label: [_scatter(results, e)] for e in entries}, printed=1)


def _lower(results: Results) -> str:
    label = results.rate_label
    return label if results.book.task.family == "gaussian" else label.lower()


def _scatter(results: Results, entry: Entry) -> Chart:
    rate = results.outcomes.rate
    shown = drawn(len(rate), MOST_POINTS, results.study.seed)
    ends, skewed = [entry.predicted.min(), entry.predicted.max()], results.book.task.per_unit
    sampled = (
        f" A random {len(shown):,} of {len(rate):,} are drawn." if len(shown) < len(rate) else ""
    )
    return Chart(
        f"Actual against predicted: {entry.label}",
        [
            Series("", entry.predicted[shown], rate[shown], kind="points", model=entry.label),
            Series("", ends, ends, kind="guide"),
        ],
        x_label=f"Predicted {_lower(results)}",
        y_label=f"Actual {_lower(results)}",
        log_x=skewed,
        log_y=skewed,
        caption=f"Each point is a held-out row.{sampled}",
    )


def by_factor(results: Results, options: Options) -> Iterator[Block]:
    """The factors across which the leader's predictions move most come first."""
    held, entries, charts = results.outcomes, rivals(results) or results.ranked, {}
    for name in results.book.roles.features if entries else ():
        column = results.column(name)
        group, labels = bands(column, held.weight, most=int(np.clip(len(column) // 15, 4, 24)))
        spread = np.cov(
            means(group, entries[0].predicted, held.weight)[group], aweights=held.weight, ddof=0
        )
        joined = column.dtype.kind in "fM"
        charts[-float(spread), name] = Chart(
            f"Actual and expected by {name}",
            [
                *(expected(results, entry, group, joined) for entry in entries),
                actual(results, group),
            ],
            categories=labels,
            exposure=exposure(results, group),
            x_label=name,
            y_label=results.rate_label,
            caption="Held-out rows. A model outside the 95% whiskers is missing something there.",
        )
    if charts:
        yield Choice("Factor", {key[1]: [charts[key]] for key in sorted(charts)[:MOST_FACTORS]})
