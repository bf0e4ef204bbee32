"""The M5 model tree (Quinlan 1992; Wang and Witten 1997).

Splits maximise the fall in standard deviation. Each node gets a linear model in the features
tested below it. A branch gives way to its node's model unless its estimated error is lower.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from riskbench import Bins, Block, Columns, Floats, Ints, Link, Rows, Table, Train, events
from riskbench_forest.kernels import ROWS
from riskbench_forest.options import ModelTreeOptions
from riskbench_forest.trees import Ground, Limits, Tree
from riskbench_forest.wording import Wording, number

LEAST_SPREAD = 0.05  # Of the whole standard deviation: a node this uniform is not split.
BATCH = 100_000  # Rows in memory at a time.
RIDGE = 1e-8  # Makes collinear features solvable.


@dataclass(frozen=True)
class FittedModelTree:
    bins: Bins
    tree: Tree
    columns: Columns  # Every factor enters the linear models as its levels' scores.
    means: Floats  # What a blank stands for.
    models: Floats  # By node: a slope for each feature, then the intercept.
    limits: tuple[float, float]
    link: Link

    def predict(self, rows: Rows) -> Floats:
        leaves = self.tree.leaves(self.bins.codes(rows), self.bins.factors).astype(np.intp)
        rates = self.models[:, -1].take(leaves)
        for at, values in enumerate(self.columns.arrays(rows)):
            known = np.where(np.isnan(values), self.means[at], values)
            rates += self.models[:, at].take(leaves) * known
        return self.link.rates(Link(self.link.family).scores(rates.clip(*self.limits)))

    def explain(self, train: Train) -> Iterator[Block]:
        reached = self.tree.leaves(self.bins.codes(train), self.bins.factors)
        counts = np.bincount(reached, minlength=len(self.models))
        leaves = list(Wording(self.tree, self.bins, train).leaves())
        lines = [(words, counts[leaf], self._formula(leaf)) for leaf, words in leaves]
        low, high = (number(limit, 4) for limit in self.limits)
        yield Table(
            "Rules",
            pd.DataFrame(lines, columns=["Conditions", "Rows", train.task.rate_label]),
            caption="Smoothing is included. A blank counts as the mean. Results are held "
            f"between {low} and {high}" + (", then balanced." if self.link.shift else "."),
        )
        used = np.abs(self.models[[leaf for leaf, _ in leaves]]).sum(axis=0)
        scores = [
            (name, level, score)
            for name, table in self.columns.scores.items()
            if used[self.columns.names.index(name)]
            for level, score in zip(train.features[name].cat.categories, table[1:], strict=True)
        ]
        if scores:
            yield Table(
                "Scores of levels",
                pd.DataFrame(scores, columns=["Factor", "Level", "Score"]),
                caption="A level's credible excess over the mean. An unseen level scores zero.",
            )

    def _formula(self, node: int) -> str:
        *slopes, intercept = self.models[node]
        terms = [
            f"{'−+'[int(slope > 0)]} {number(abs(slope), 6)} × {name}"
            + " score" * (name in self.columns.scores)
            for name, slope in zip(self.columns.names, slopes, strict=True)
            if slope
        ]
        return " ".join([number(intercept, 6), *terms])


def fit_model_tree(train: Train, options: ModelTreeOptions, seed: int) -> FittedModelTree:
    ground, gaussian = Ground.of(train, seed), train.task.family == "gaussian"
    # Claims are far noisier than the measurements that M5 was made for, so each counts for less.
    worth = 1 if gaussian else 25 * len(train) / events(train)
    leaf_rows = options.leaf_rows or max(2 * worth, len(train) / 500)
    floor = LEAST_SPREAD**2 * float(np.mean(ground.weight * ground.excess**2))
    limits = Limits(len(ground.codes), 1, leaf_rows, variance=floor, spread=True)
    grown = ground.grow(np.arange(len(train)), np.ones(len(train)), limits)
    columns, arrays = Columns.learn(train, seed, most_levels=0)
    means, spreads = np.reshape([_scale(values) for values in arrays], (-1, 2)).T
    counts = grown.totals[:, ROWS]
    moments = _moments(grown.tree, ground, arrays, means, spreads)
    tree, models = _fit_nodes(grown.tree, moments, counts, options.prune)
    models = _smoothed(tree, models, counts, options.smoothing * worth)
    models[:, :-1] /= spreads
    models[:, -1] += train.mean - models[:, :-1] @ means
    link = Link(train.task.family)
    fitted = FittedModelTree(ground.bins, tree, columns, means, models, _limits(train), link)
    if gaussian:
        return fitted
    scores = link.scores(fitted.predict(train))
    return replace(fitted, link=link.balanced(scores, train.weight, train.mean))


def _scale(values: Floats) -> tuple[float, float]:
    """The mean and standard deviation. A constant's is infinite, so that it stands at zero."""
    known = values[~np.isnan(values)]
    return (float(known.mean()), float(known.std()) or np.inf) if len(known) else (0, np.inf)


def _limits(train: Train) -> tuple[float, float]:
    """A straight line must not run past the outcomes seen, nor make a risk nearly free."""
    low, high = float(train.rate.min()), float(train.rate.max())
    if train.task.family == "binomial":
        return train.mean / 5, 1 - (1 - train.mean) / 5
    return (low if train.task.family == "gaussian" else low or train.mean / 5), high


def _moments(
    tree: Tree, ground: Ground, arrays: list[Floats], means: Floats, spreads: Floats
) -> Floats:
    """By node, Σ w a aᵀ over its rows, for a = (standardised features, 1, rate)."""
    leaves = tree.leaves(ground.codes, ground.factors)
    moments = np.zeros((len(tree.left), len(arrays) + 2, len(arrays) + 2))
    for first in range(0, len(leaves), BATCH):
        rows = first + np.argsort(leaves[first : first + BATCH], kind="stable")
        scaled = ((a[rows] - m) / s for a, m, s in zip(arrays, means, spreads, strict=True))
        lines = np.nan_to_num([*scaled, np.ones(len(rows)), ground.excess[rows]])
        lines *= np.sqrt(ground.weight[rows])
        met, starts = np.unique(leaves[rows], return_index=True)
        for leaf, part in zip(met, np.split(lines, starts[1:], axis=1), strict=True):
            moments[leaf] += part @ part.T
    for node in np.flatnonzero(tree.left)[::-1]:
        moments[node] = moments[tree.left[node]] + moments[tree.left[node] + 1]
    return moments


def _estimate(error: float, rows: float, parameters: int) -> float:
    """Root squared error, raised by (n + 2v) / (n − v) for v parameters fitted to n rows."""
    if rows <= parameters:
        return np.inf
    return float(max(error, 0) ** 0.5 * (rows + 2 * parameters) / (rows - parameters))


def _linear(moments: Floats, features: Ints, rows: float) -> tuple[Floats, float]:
    """Least squares, dropping the weakest feature while the estimated error does not rise."""
    mass, means = moments[-2, -2], moments[-2] / moments[-2, -2]
    centred = moments - mass * means[:, None] * means
    inverse = np.linalg.inv(centred[features][:, features] + RIDGE * mass * np.eye(len(features)))
    slopes = inverse @ centred[features, -1]
    error, live = centred[-1, -1] - slopes @ centred[features, -1], list(range(len(features)))
    while live:
        rises = slopes[live] ** 2 / inverse[live, live]
        if _estimate(error + rises.min(), rows, len(live)) > _estimate(error, rows, len(live) + 1):
            break
        weakest = live.pop(rises.argmin())
        share = inverse[weakest] / inverse[weakest, weakest]
        slopes, inverse = (
            slopes - share * slopes[weakest],
            inverse - share[:, None] * inverse[weakest],
        )
        error += rises.min()
    model = np.zeros(len(moments) - 1)
    model[features[live]] = slopes[live]
    model[-1] = means[-1] - model[:-1] @ means[:-2]
    return model, float(error)


def _fit_nodes(tree: Tree, moments: Floats, rows: Floats, prune: bool) -> tuple[Tree, Floats]:
    feature, models = tree.feature.copy(), np.zeros((len(rows), moments.shape[1] - 1))
    models[:, -1] = moments[:, -2, -1] / moments[:, -2, -2]
    errors, sizes = moments[:, -1, -1] - models[:, -1] * moments[:, -2, -1], np.ones(len(rows), int)
    tested = feature[:, None] == np.arange(models.shape[1] - 1)
    for node in np.flatnonzero(feature >= 0)[::-1]:
        left, right = tree.left[node], tree.left[node] + 1
        tested[node] |= tested[left] | tested[right]
        models[node], error = _linear(moments[node], np.flatnonzero(tested[node]), rows[node])
        size = 1 + int(np.count_nonzero(models[node, :-1]))
        errors[node], sizes[node] = errors[left] + errors[right], sizes[left] + sizes[right] + 1
        branch = _estimate(errors[node], rows[node], sizes[node])
        exact = error < 1e-6 * moments[node, -1, -1]
        if prune and (exact or _estimate(error, rows[node], size) <= branch):
            feature[node], errors[node], sizes[node] = -1, error, size
    return replace(tree, feature=feature), models


def _smoothed(tree: Tree, models: Floats, rows: Floats, constant: float) -> Floats:
    """Going up, a child's prediction p from n rows becomes (n p + k q) / (n + k) at a model q."""
    own, above = np.ones(len(rows)), np.zeros_like(models)
    for node in np.flatnonzero(tree.feature >= 0):
        for child in (tree.left[node], tree.left[node] + 1):
            own[child] = own[node] * rows[child] / (rows[child] + constant)
            above[child] = above[node] + (own[node] - own[child]) * models[node]
    return np.asarray(above + own[:, None] * models)
