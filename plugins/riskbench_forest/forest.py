"""Grows a random forest (Breiman 2001), shrunk towards the mean as far as its noise demands."""

import math
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from riskbench import (
    Bins,
    Block,
    Floats,
    Ints,
    Link,
    Rows,
    Train,
    chances,
    events,
)
from riskbench_forest import bagging, kernels
from riskbench_forest.options import ForestOptions
from riskbench_forest.trees import Ground, Grown, Limits, Tree

STRETCHES = (1.0, 1.1, 1.2, 1.35)
JUDGED_ROWS = 100_000  # Enough to choose the shrinkage.


@dataclass(frozen=True)
class FittedForest:
    bins: Bins
    # All trees' nodes end to end, which stores far quicker than thousands of small arrays.
    nodes: Tree
    starts: Ints
    values: Floats  # By node, less the mean.
    mean: float
    stretch: float  # Of the average's distance from the mean, on the scale of the link.
    link: Link
    options: ForestOptions  # With nothing left to decide.
    seed: int

    def __len__(self) -> int:
        return len(self.starts) - 1

    def trees(self) -> Iterator[tuple[Tree, Floats]]:
        nodes = self.nodes
        for span in map(slice, self.starts[:-1], self.starts[1:]):
            yield Tree(nodes.feature[span], nodes.left[span], nodes.rule[span]), self.values[span]

    def excess(self, codes: Ints) -> Floats:
        total = kernels.total(self.nodes.arrays, self.starts, self.values, codes, self.bins.factors)
        return total / len(self)

    def scores(self, excess: Floats) -> Floats:
        return self.stretch * Link(self.link.family).scores(self.mean + excess)

    def rates(self, excess: Floats) -> Floats:
        return self.link.rates(self.scores(excess))

    def predict(self, rows: Rows) -> Floats:
        return self.rates(self.excess(self.bins.codes(rows)))

    def explain(self, train: Train) -> Iterator[Block]:
        from riskbench_forest.explaining import explain

        return explain(self, train)


def plant(train: Train, options: ForestOptions, seed: int, threads: int = 1) -> FittedForest:
    ground, options = Ground.of(train, seed), settled(train, options)
    grown = _grow(ground, train, options, seed, threads)
    nodes = Tree.joined([one.tree for one in grown])
    starts = np.cumsum([0, *(len(one.totals) for one in grown)])
    strength, stretch = options.shrinkage, 1.0
    if strength is None:
        whole = Grown(nodes, np.concatenate([one.totals for one in grown]))
        strength, stretch = _calibration(whole, starts, ground, train, seed)
    # With no shrinkage at all, a leaf with no claims would cost nothing.
    strengths = np.array([strength or 1e-3 * (train.task.family != "gaussian")], dtype=float)
    forest = FittedForest(
        ground.bins,
        nodes,
        starts,
        np.concatenate([kernels.shrink(g.tree.left, g.totals, strengths)[:, 0] for g in grown]),
        train.mean,
        stretch,
        Link(train.task.family),
        options.model_copy(update={"shrinkage": strength}),
        seed,
    )
    scores = forest.scores(forest.excess(ground.codes))
    link = forest.link.balanced(scores, train.weight, train.mean)
    return replace(forest, link=link)


def settled(train: Train, options: ForestOptions) -> ForestOptions:
    """The classic settings on small data. Large or sparse data gets fewer, coarser trees."""
    count, features = events(train), train.features.shape[1]
    sparse = count < len(train) / 2
    node_events = max(max(15, np.sqrt(count) / 3) if sparse else 5, count / 5_000)
    tried = options.features_per_split or math.ceil(features * (1 / 3 if count < 2_000 else 0.75))
    sampled = chances(train, bagging.QUIET_PER_CLAIM).sum()
    most = 700 if train.task.family == "gaussian" else 200  # Shrunken trees soon settle.
    return ForestOptions(
        trees=options.trees or int(np.clip(1_400_000 // sampled, 100, most)),
        features_per_split=max(1, min(features, tried)),
        node_size=options.node_size or round(node_events * len(train) / count),
        shrinkage=options.shrinkage,
    )


def _grow(
    ground: Ground, train: Train, options: ForestOptions, seed: int, threads: int
) -> list[Grown]:
    size, units = options.node_size or 1, bagging.units(train)
    limits = Limits(options.features_per_split or 1, size, max(1, size // 3))
    chance = chances(train, bagging.QUIET_PER_CLAIM, codes=ground.codes)

    def grow(number: int) -> Grown:
        key = kernels.key(seed, number)
        return ground.grow(*kernels.draw(key, units, chance), limits, key)

    with ThreadPoolExecutor(threads) as pool:
        return list((pool.map if threads > 1 else map)(grow, range(options.trees or 1)))


def _calibration(
    grown: Grown, starts: Ints, ground: Ground, train: Train, seed: int
) -> tuple[float, float]:
    """The shrinkage and the stretch with the least out-of-bag deviance.

    Risk factors multiply, which an average of shrunken trees understates; stretching restores it.
    A regression forest is left as Breiman defined it wherever no shrinkage does best.
    """
    task, link = train.task, Link(train.task.family)
    strengths = np.geomspace(0.3 * len(train) / events(train), 30 * len(train), 16)
    strengths[0] *= task.family != "gaussian"
    jury = bagging.Jury.of(train, ground.codes, seed, JUDGED_ROWS)
    excess = kernels.out_of_bag_means(
        grown.tree.arrays, starts, grown.totals, strengths, jury.codes, ground.factors, jury.units,
        seed,
    )  # fmt: skip
    scores = link.scores(train.mean + np.ascontiguousarray(excess.T))

    def deviance(choice: tuple[int, float]) -> float:
        stretched = choice[1] * scores[choice[0]]
        rates = link.balanced(stretched, jury.weight, train.mean).rates(stretched)
        return float(jury.weight @ task.deviance(jury.rate, rates))

    best, stretch = min(product(range(len(strengths)), [1.0]), key=deviance)
    if task.family != "gaussian" and events(train) >= 1_000:
        best, stretch = min(
            product(range(len(strengths))[best : best + 3], STRETCHES), key=deviance
        )
    return float(strengths[best]), stretch
