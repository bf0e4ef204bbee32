"""What a forest's out-of-bag rows and the shape of its trees say about it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from riskbench import Bins, Floats, Ints, Task, Train
from riskbench_forest import kernels
from riskbench_forest.bagging import Jury
from riskbench_forest.forest import FittedForest
from riskbench_forest.trees import Tree

CELLS = 600_000  # Rows × features that are shuffled, which bounds the cost on a large book.


@dataclass(frozen=True)
class Accuracy:
    mse: float
    r2: float  # 1 − MSE / variance.
    explained: float  # The same in deviance.

    @classmethod
    def of(cls, task: Task, rate: Floats, weight: Floats, predicted: Floats, mean: float) -> Self:
        """Rows with no prediction are left out."""
        known = ~np.isnan(predicted)
        if not known.any():
            return cls(np.nan, np.nan, np.nan)
        rate, share, predicted = rate[known], weight[known] / weight[known].sum(), predicted[known]
        mse, deviance = share @ (rate - predicted) ** 2, share @ task.deviance(rate, predicted)
        variance, null = share @ (rate - mean) ** 2, share @ task.deviance(rate, mean)
        return cls(mse, 1 - mse / (variance or np.nan), 1 - deviance / (null or np.nan))


@dataclass(frozen=True)
class Diagnosis:
    accuracy: dict[int, Accuracy]  # Out of bag, by the number of trees.
    rises: Floats  # By tree and feature: the rise in out-of-bag MSE when it is shuffled.
    depths: Floats  # By feature: the mean depth of its first split.
    threshold: float  # The same, expected of a feature that is pure noise.
    sampled: bool  # Only a sample of the rows was judged.

    @property
    def final(self) -> Accuracy:
        return self.accuracy[max(self.accuracy)]

    @property
    def importance(self) -> Floats:
        return np.asarray(self.rises.mean(axis=0))

    @property
    def scaled(self) -> Floats:
        """Importance over its standard error across trees."""
        error = self.rises.std(axis=0) / np.sqrt(max(len(self.rises) - 1, 1))
        return np.asarray(self.importance / np.where(error > 0, error, np.inf))


def diagnose(forest: FittedForest, train: Train, looks: int = 1) -> Diagnosis:
    """`train` must be the forest's own rows. Accuracy is taken at up to `looks` tree counts."""
    codes = Bins.learn(train, forest.seed)[1]
    jury = Jury.of(train, codes, forest.seed, CELLS // (len(codes) + 1))
    marks = set(np.geomspace(len(forest), min(5, len(forest)), looks).round())
    rng, factors = np.random.default_rng(forest.seed), forest.bins.factors
    sums, votes = np.zeros(len(jury.rate)), np.zeros(len(jury.rate))
    accuracy, rises = {}, np.zeros((len(forest), len(codes)))
    for number, (tree, values) in enumerate(forest.trees()):
        rows = jury.out_of_bag(number)
        leaves = kernels.shuffled_leaves(
            tree.arrays, jury.codes.take(rows, axis=1), factors, rng.permutation(len(rows))
        )
        excess, weight = values.take(leaves), jury.weight[rows]
        errors = (forest.mean + excess - jury.rate[rows]) ** 2 @ weight / (weight.sum() or 1)
        rises[number] = errors[:-1] - errors[-1]
        sums[rows] += excess[-1]
        votes[rows] += 1
        if number + 1 in marks:
            rates = forest.rates(sums / np.where(votes > 0, votes, np.nan))
            accuracy[number + 1] = Accuracy.of(
                train.task, jury.rate, jury.weight, rates, forest.mean
            )
    depths, thresholds = zip(
        *(minimal_depths(t, len(codes)) for t, _ in forest.trees()), strict=True
    )
    sampled = len(jury.rate) < len(train)
    return Diagnosis(accuracy, rises, np.mean(depths, axis=0), float(np.mean(thresholds)), sampled)


def minimal_depths(tree: Tree, features: int) -> tuple[Ints, float]:
    """The depth of the first split on each feature, or the tree's own depth if there is none.

    Also the mean for a noise feature, which wins each split with chance 1 / p. It passes depth d
    with chance (1 − 1 / p) ** (splits down to d): Ishwaran et al. (2010), theorem 1.
    """
    depth, split = kernels.depths(tree.left), tree.feature >= 0
    first = np.full(features, depth[-1])
    np.minimum.at(first, tree.feature[split], depth[split])
    passing = (1 - 1 / max(features, 1)) ** np.bincount(depth[split]).cumsum()
    return first, float(passing.sum())
