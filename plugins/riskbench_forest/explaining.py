"""What a fitted forest shows of itself."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from riskbench import Block, Chart, Note, Series, Table, Train, importance_chart, show, significant
from riskbench_forest.diagnostics import Diagnosis, diagnose
from riskbench_forest.forest import FittedForest


def explain(forest: FittedForest, train: Train) -> Iterator[Block]:
    if forest.nodes.feature.max() < 0:
        yield Note("No tree found a split, so every risk gets the same prediction.")
        return
    found, options = diagnose(forest, train, looks=40), forest.options
    deviance = f", and {found.final.explained:.2%} of deviance is explained"
    yield Note(
        f"Out of bag, R² is {found.final.r2:.3f} and mean squared error {show(found.final.mse)}"
        f"{deviance * (train.task.family != 'gaussian')}"
        f"{', on a weighted sample of the training rows' * found.sampled}. "
        f"Trees: {len(forest):,}. Features per split: {options.features_per_split}. "
        f"Node size: {options.node_size:,}. Shrinkage: {show(options.shrinkage)}."
        + f" Relativities are raised to the power {forest.stretch:g}."
        * (forest.stretch != 1)
    )
    yield Chart(
        "Out-of-bag error",
        [Series("", list(found.accuracy), [each.mse for each in found.accuracy.values()])],
        x_label="Trees",
        y_label="Mean squared error",
        caption="Each row is predicted by the trees that did not see it. Once the curve is flat, "
        "more trees add nothing.",
    )
    yield from _importances(found, forest.bins.columns.names)


def _importances(found: Diagnosis, names: tuple[str, ...]) -> Iterator[Block]:
    yield importance_chart(
        "Permutation importance",
        names,
        [Series("", [], found.importance, kind="bars")],
        y_label="Rise in a tree's out-of-bag mean squared error",
        caption="The harm done by shuffling one feature, averaged over the trees.",
    )
    yield importance_chart(
        "Minimal depth",
        names,
        [
            Series("", [], found.depths, kind="bars"),
            Series("Expected of noise", [], np.full(len(names), found.threshold), kind="guide"),
        ],
        y_label="Mean depth of the first split (the root is 0)",
        caption="Strong features split near the root. Bars short of the line are selected: a "
        "strict test when the features are few.",
        lowest_first=True,
    )
    frame = pd.DataFrame(
        {
            "Feature": names,
            "Permutation": found.importance,
            "Scaled": found.scaled,
            "Minimal depth": found.depths,
            "Selected by depth": np.where(found.depths <= found.threshold, "Yes", "No"),
        }
    )
    yield Table(
        "Importance of features",
        frame.sort_values("Permutation", ascending=False, ignore_index=True),
        formats={
            "Permutation": significant(found.importance.max(), 4),
            "Scaled": ".1f",
            "Minimal depth": ".2f",
        },
        help={"Scaled": "Permutation importance over its standard error across the trees."},
        caption=f"A feature is selected if its minimal depth is at most {found.threshold:.2f}.",
    )
