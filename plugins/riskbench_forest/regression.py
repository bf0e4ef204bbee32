"""The forest beside a plain linear regression, each judged on rows that it did not see."""

from collections.abc import Callable, Iterable
from dataclasses import astuple
from itertools import count

import numpy as np
import pandas as pd

from riskbench import Context, Fitted, Ints, Table, Train, report_progress
from riskbench_forest.diagnostics import Accuracy, diagnose
from riskbench_forest.forest import plant
from riskbench_forest.options import ForestOptions

MOST_LEFT_OUT = 2_000


def beside_regression(train: Train, options: ForestOptions, resamples: int, seed: int) -> Table:
    every, rng = np.arange(len(train)), np.random.default_rng(seed)
    unit = every if train.groups is None else pd.factorize(train.groups)[0]
    units, folds = int(unit.max()) + 1, list(train.folds(10, seed))
    singles = range(units if units <= MOST_LEFT_OUT else 0)
    done, total = count(1), 2 * len(folds) + resamples + len(singles)

    def judged(fit: Callable[[Train], Fitted], splits: Iterable[tuple[Ints, Ints]]) -> Accuracy:
        """A row that is held out several times gets the mean of its predictions."""
        sums, votes = np.zeros(len(train)), np.zeros(len(train))
        for learn, check in splits:
            if len(learn) and len(check):
                sums[check] += fit(train.take(learn)).predict(train.rows().take(check))
                votes[check] += 1
            report_progress(next(done), total)
        rates = sums / np.where(votes > 0, votes, np.nan)
        return Accuracy.of(train.task, train.rate, train.weight, rates, train.mean)

    def forest(rows: Train) -> Fitted:
        return plant(rows, options, seed)

    def linear(rows: Train) -> Fitted:
        return Context(seed).fit("glm", rows, {"numeric": "linear"})

    draws = (
        np.bincount(rng.integers(units, size=units), minlength=units) for _ in range(resamples)
    )
    bags = ((every.repeat(drawn[unit]), every[drawn[unit] == 0]) for drawn in draws)
    rival = "Linear regression" if train.task.family == "gaussian" else "GLM with linear terms"
    found = {
        ("Random forest", "Out of bag"): diagnose(plant(train, options, seed), train).final,
        ("Random forest", "10-fold"): judged(forest, folds),
        (rival, "Out of bag"): judged(linear, bags),
        (rival, "10-fold"): judged(linear, folds),
    }
    if singles:
        left_out = ((every[unit != one], every[unit == one]) for one in singles)
        found[rival, "Leave-one-out"] = judged(linear, left_out)
    frame = pd.DataFrame(
        [(*key, *astuple(accuracy)) for key, accuracy in found.items()],
        columns=["Model", "Judged by", "MSE", "R²", "Deviance explained"],
    )
    return Table(
        "Forest against linear regression",
        frame.drop(columns="Deviance explained") if train.task.family == "gaussian" else frame,
        formats={"R²": ".3f", "Deviance explained": ".2%"},
        caption="The gap between the models is what curves and interactions add."
        + ("" if singles else f" Leave-one-out needs {MOST_LEFT_OUT:,} rows or groups at most."),
    )
