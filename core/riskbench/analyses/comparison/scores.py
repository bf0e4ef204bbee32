"""The leaderboard, and how far it can be trusted."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from riskbench.blocks import Block, Chart, Note, Series, Table
from riskbench.comparing.leaderboard import metrics_for
from riskbench.comparing.results import Results
from riskbench.formats import significant
from riskbench.options import Options
from riskbench.runs import Run

MOST_FOLDS_DRAWN = 30


def leaderboard(run: Run, options: Options) -> Iterator[Block]:
    yield Note(run.verdict(), tone="verdict")
    yield run.standings()
    for name, reason in run.failures.items():
        yield Note(reason, title=f"{run.labels[name]} failed", tone="warning")
    if isinstance(run, Results):
        yield from _certainty(run)
    else:  # A book's warnings stand with its data checks.
        yield from (Note(warning, tone="warning") for warning in run.warnings)


def validation(results: Results, options: Options) -> Iterator[Block]:
    book, study = results.book, results.study
    tested = np.count_nonzero(np.bincount(results.held_out))
    final = "all" if len(results.trained_on) == len(book) else "the"
    yield Note(
        f"The models were judged by {study.validation.describe(book.roles.group)}, on {tested:,} "
        f"of {len(book):,} rows. All met the same splits, and each learned its bands, penalties "
        "and weights from its training rows alone. The models that are explained and used to "
        f"predict were fitted to {final} {len(results.trained_on):,} "
        f"{'rows' if final == 'all' else 'training rows'}."
    )


def _certainty(results: Results) -> Iterator[Block]:
    if len(results.ranked) < 2:
        return
    board, leader = results.leaderboard, results.ranked[0]
    gaps = [
        Series("", [k], [board["gap"][k]], kind="points", model=entry.label,
               low=[board["gap_low"][k]], high=[board["gap_high"][k]])
        for k, entry in enumerate(results.ranked)
    ]  # fmt: skip
    yield Chart(
        "Gap to the leader",
        [Series("", [-0.5, len(gaps) - 0.5], [0, 0], kind="guide"), *gaps],
        categories=[entry.label for entry in results.ranked],
        horizontal=True,
        x_label="Model",
        y_label=f"Share of its deviance that {leader.label} saves",
        y_format="z.1%",
        caption="Whiskers are paired 95% intervals over the held-out rows. They allow for the "
        "luck of those rows, and not for that of the training rows.",
    )
    if 1 < len(results.baselines) <= MOST_FOLDS_DRAWN:
        yield _by_fold(results)


def _by_fold(results: Results) -> Chart:
    held = results.outcomes
    flat = np.bincount(results.fold, held.weight * held.task.deviance(held.rate, held.baseline))
    folds = np.arange(len(flat))
    with np.errstate(invalid="ignore", divide="ignore"):
        series = [
            Series(
                e.label,
                folds,
                1 - np.bincount(results.fold, results.losses(e)) / flat,
                model=e.label,
            )
            for e in results.ranked
        ]
    return Chart(
        "Score by fold",
        series,
        categories=[str(fold + 1) for fold in folds],
        x_label="Fold",
        y_label="Share of deviance explained",
        y_format="z.1%",
        caption="Higher is better. Lines that cross mean that the order depends on the fold.",
    )


def every_metric(results: Results, options: Options) -> Iterator[Block]:
    board = results.leaderboard.query("status == 'ok'")
    if board.empty:
        return
    metrics, labels = metrics_for(results), board["model"].map(results.labels)
    yield Table(
        "Held-out scores",
        pd.DataFrame({"Model": labels, **{metric.label: board[metric.id] for metric in metrics}}),
        caption=f"Deviance is per {results.book.task.row_label}. Errors are on the scale of "
        f"{results.book.roles.target}."
        + " The mean scores some R² and correlation from the rows' weights alone."
        * bool(results.book.task.per_unit and results.schema.weight),
        formats={m.label: m.format or significant(board[m.id].abs().min(), 5) for m in metrics},
        help={metric.label: metric.help for metric in metrics},
        model_column="Model",
    )
    columns = {
        "Training deviance": "train_deviance",
        "Held-out deviance": "deviance",
        "Training balance": "train_balance",
        "Held-out balance": "balance",
        **{id.upper(): id for id in ("aic", "bic") if board[id].notna().any()},
    }
    fixed = significant(board["deviance"].min(), 5)
    specs = (fixed, fixed, ".1%", ".1%", ",.1f", ",.1f")
    yield Table(
        "Training beside held-out",
        pd.DataFrame({"Model": labels, **{label: board[id] for label, id in columns.items()}}),
        caption="Set each model's change against the mean's. A training deviance far below the "
        "held-out one shows that the model has also learned noise.",
        formats=dict(zip(columns, specs, strict=False)),
        help={
            "AIC": "Akaike's criterion on the training rows. Lower is better.",
            "BIC": "The Bayesian criterion, which charges more for each parameter.",
        },
        model_column="Model",
    )
