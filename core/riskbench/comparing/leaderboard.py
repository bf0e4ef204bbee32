"""Scores the contenders, says how sure the ranking is, and puts that in words."""

import math
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from riskbench.blocks import Table
from riskbench.errors import listed
from riskbench.formats import significant
from riskbench.intervals import ratio_interval
from riskbench.plugins.contracts import Metric
from riskbench.plugins.registry import registry

if TYPE_CHECKING:
    from riskbench.comparing.results import Entry, Results

GAP = ("gap", "gap_low", "gap_high")
TRAINING = ("train_deviance", "train_balance", "aic", "bic")


def metrics_for(results: "Results") -> list[Metric]:
    return [m for m in registry().metrics.values() if results.book.task.id in m.tasks]


def scores(results: "Results") -> pd.DataFrame:
    """A row for each contender, best first. `gap` is the share of its deviance the leader saves."""
    metrics, ranked = metrics_for(results), {entry.name: entry for entry in results.ranked}
    leader = results.losses(results.ranked[0]) if ranked else np.empty(0)
    rows = []
    for entry in (ranked | results.entries).values():
        row: dict[str, object] = {"model": entry.name, "seconds": entry.seconds}
        row |= {"status": "failed" if entry.failure else "ok", "reason": entry.failure}
        if not entry.failure:
            row |= {metric.id: _score(metric, results, entry) for metric in metrics}
            row |= entry.training
        if entry.name in ranked:
            own = results.losses(entry)
            gap = ratio_interval(own - leader, own, results.clusters)
            row |= zip(GAP, np.minimum(gap, 1), strict=True)  # No more than all can be saved.
        rows.append(row)
    columns = ["model", "status", *(m.id for m in metrics), *GAP, *TRAINING, "seconds", "reason"]
    return pd.DataFrame(rows, columns=columns)


def _score(metric: Metric, results: "Results", entry: "Entry") -> float:
    if entry.ranks_only and not metric.order_only:
        return np.nan
    flat = metric.order_only and results.is_flat(entry)
    predicted = entry.predicted * 0 if flat else entry.predicted
    try:
        return float(metric.score(results.outcomes, predicted))
    except Exception:  # A plugin's metric must not cost the others theirs.
        return np.nan


def verdict(results: "Results") -> str:
    if len(results.ranked) < 2:
        alone = (
            f"Only {results.ranked[0].label} gave prices" if results.ranked else "No model finished"
        )
        return f"{alone}, so there is nothing to compare."
    board = results.leaderboard.set_index("model")
    leader, *others = results.ranked
    level = [entry for entry in others if not board["gap_low"][entry.name] > 0]
    behind = [entry for entry in others if board["gap_low"][entry.name] > 0]

    def margin(entry: "Entry") -> str:
        gap, low, high = (100 * board[part][entry.name] for part in GAP)
        if not math.isfinite(low):
            return f"{entry.label} on too few rows to give an interval"
        spec = f"z.{_decimals(high - low)}f"
        interval = f"95% interval {low:{spec}} to {high:{spec}}"
        return f"{entry.label} by {gap:{spec}}% of deviance ({interval})"

    if not level:
        return f"{leader.label} beats {margin(behind[0])}."
    if leader.contender.baseline or any(entry.contender.baseline for entry in level):
        if leader.contender.baseline:
            return f"No model beats the mean: {leader.label} leads {margin(others[0])}."
        mean = next(entry for entry in level if entry.contender.baseline)
        return f"No model clearly beats the mean: {leader.label} leads {margin(mean)}."
    tied = [entry.label for entry in (leader, *level)]
    words = f"No clear winner {'between' if len(tied) == 2 else 'among'} {listed(tied)}."
    return f"{words} {leader.label} beats {margin(behind[0])}." if behind else words


def standings(results: "Results") -> Table:
    board, task = results.leaderboard, results.book.task
    metrics = {metric.id: metric for metric in metrics_for(results)}
    shown = ["explained", "balance", {"claim": "auc", "regression": "rmse"}.get(task.id, "gini")]
    scale = 100 if task.family in ("poisson", "binomial") and board["deviance"].max() < 10 else 1
    deviance = f"Deviance per {task.row_label}" + (" × 100" if scale > 1 else "")
    intervals = [
        f"{low:z.2%} to {high:z.2%}" if math.isfinite(low) and rank else ""
        for rank, (low, high) in enumerate(zip(board["gap_low"], board["gap_high"], strict=True))
    ]
    frame = pd.DataFrame(
        {
            "Model": board["model"].map(results.labels),
            deviance: board["deviance"] * scale,
            "Gap to leader": board["gap"].where(board.index > 0),
            "95% interval": intervals,
            **{metrics[id].label: board[id] for id in shown},
            "Seconds": board["seconds"],
        }
    )
    if results.failures:
        frame["Status"] = board["status"].map({"ok": "", "failed": "Failed"})
    return Table(
        "Leaderboard",
        frame,
        caption=f"Ranked by {task.family.capitalize()} deviance on held-out rows; lower is better. "
        "An interval that includes zero means that the data cannot tell a model from the leader.",
        formats={
            deviance: significant(frame[deviance].min(), 5),
            "Gap to leader": ".2%",
            "Seconds": ".1f",
            **{metrics[id].label: metrics[id].format for id in shown},
        },
        help={
            deviance: metrics["deviance"].help,
            "Gap to leader": "The share of this model's deviance that the leader saves.",
            "95% interval": "Of the gap, from the two models' paired errors on the same rows.",
            "Seconds": "Spent fitting and predicting, over all folds.",
            **{metrics[id].label: metrics[id].help for id in shown},
        },
        model_column="Model",
    )


def _decimals(width: float) -> int:
    return 1 if width >= 0.5 else 2 if width >= 0.05 else 3
