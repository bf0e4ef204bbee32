"""Tunes the features per split on a grid, by five-fold cross-validation of the training rows."""

from collections.abc import Iterator

import numpy as np

from riskbench import Action, Block, Chart, Note, Series, Train, ratio_interval, report_progress
from riskbench_forest.forest import plant, settled
from riskbench_forest.options import ForestOptions

GRID = 10


def tune(train: Train, name: str, options: ForestOptions, seed: int) -> Iterator[Block]:
    features, used = train.features.shape[1], settled(train, options).features_per_split or 1
    spacing = np.arange(1, features + 1) if features <= GRID else np.geomspace(1, features, GRID)
    grid = sorted({used, *map(round, spacing)})
    losses, folds = np.zeros((len(grid), len(train))), list(train.folds(5, seed))
    for number, (learn, check) in enumerate(folds):
        learning, held = train.take(learn), train.take(check)
        for k, tried in enumerate(grid):
            forest = plant(learning, options.model_copy(update={"features_per_split": tried}), seed)
            losses[k, check] = held.weight * train.task.deviance(held.rate, forest.predict(held))
            report_progress(number * len(grid) + k + 1, len(folds) * len(grid))
    at = int(losses.sum(axis=1).argmin())
    groups = None if train.groups is None else np.unique(train.groups, return_inverse=True)[1]
    gaps, low, high = np.transpose(
        [ratio_interval(x - losses[at], losses[at], groups) for x in losses]
    )
    if grid[at] == used:
        yield Note(f"The forest's {used} per split is already the best.", tone="verdict")
    else:
        now = grid.index(used)
        yield Note(
            f"Deviance is lowest at {grid[at]} per split. The forest's {used} is {gaps[now]:.2%} "
            f"worse (95% interval {low[now]:.2%} to {high[now]:.2%}).",
            tone="verdict",
            actions=[Action(f"Use {grid[at]}", ("models", name, "features_per_split"), grid[at])],
        )
    yield Chart(
        "Features per split",
        [Series("", grid, gaps, kind="points", low=low, high=high)],
        x_label="Features drawn for each split",
        y_label="Deviance above the best",
        y_format=".1%",
        caption="Five-fold cross-validation with paired 95% intervals. A setting chosen here has "
        "seen these rows, so its score on them is a little flattering.",
    )
