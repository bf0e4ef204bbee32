"""Grows a random forest (Breiman 2001), shrunk towards the mean as far as its noise demands."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from riskbench import (
    Bins,
    Block,
    Floats,
    Ints,
    Link,
    Rows,
    Train,
    balanced_on_sample,
    chances,
    events,
    thinned,
)
from riskbench_forest import kernels
from riskbench_forest.options import ForestOptions
from riskbench_forest.trees import Ground, Grown, Limits, Tree

QUIET_PER_CLAIM = 2
JUDGED_ROWS = 100_000  # Enough to choose the shrinkage.


@dataclass(frozen=True)
class FittedForest:
    bins: Bins
    # All trees' nodes end to end, which stores far quicker than thousands of small arrays.
    nodes: Tree
    starts: Ints
    values: Floats  # By node, less the mean.
    mean: float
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
        total, factors = np.zeros(codes.shape[1]), self.bins.factors
        for tree, values in self.trees():
            total += values.take(tree.leaves(codes, factors))
        return total / len(self)

    def rates(self, excess: Floats) -> Floats:
        return self.link.rates(Link(self.link.family).scores(self.mean + excess))

    def predict(self, rows: Rows) -> Floats:
        return self.rates(self.excess(self.bins.codes(rows)))

    def explain(self, train: Train) -> Iterator[Block]:
        from riskbench_forest.explaining import explain

        return explain(self, train)


@dataclass(frozen=True)
class Jury:
    """Training rows, or a weighted sample of a large book's, that judge the trees they missed."""

    codes: Ints
    rate: Floats
    weight: Floats
    units: Ints
    seed: int

    @classmethod
    def of(cls, train: Train, codes: Ints, seed: int, most: int = JUDGED_ROWS) -> "Jury":
        chance = chances(train, QUIET_PER_CLAIM, most)
        index, weight = thinned(train, chance, np.random.default_rng(seed))
        return cls(codes.take(index, axis=1), train.rate[index], weight, _units(train)[index], seed)

    def out_of_bag(self, tree: int) -> Ints:
        missed = np.ones(len(self.units), dtype=bool)
        missed[_bag(self.seed, tree, self.units, np.ones(len(missed)))[0]] = False
        return np.flatnonzero(missed)


def plant(train: Train, options: ForestOptions, seed: int) -> FittedForest:
    ground, options = Ground.of(train, seed), settled(train, options)
    assert options.trees and options.features_per_split and options.node_size
    limits = Limits(options.features_per_split, options.node_size, max(1, options.node_size // 3))
    units, chance = _units(train), chances(train, QUIET_PER_CLAIM)
    grown = []
    for number in range(options.trees):
        rows, repeats = _bag(seed, number, units, chance)
        grown.append(ground.grow(rows, repeats / chance.take(rows), limits, _key(seed, number)))
    if options.shrinkage is None:
        options = options.model_copy(update={"shrinkage": _shrinkage(grown, ground, train, seed)})
    strength = np.array([options.shrinkage], dtype=float)
    trees = [one.tree for one in grown]
    forest = FittedForest(
        ground.bins,
        Tree(
            *(
                np.concatenate([getattr(t, part) for t in trees])
                for part in ("feature", "left", "rule")
            )
        ),
        np.cumsum([0, *(len(tree.left) for tree in trees)]),
        np.concatenate([kernels.shrink(g.tree.left, g.totals, strength)[:, 0] for g in grown]),
        train.mean,
        Link(train.task.family),
        options,
        seed,
    )

    def scores(index: Ints) -> Floats:
        return forest.link.scores(forest.mean + forest.excess(ground.codes.take(index, axis=1)))

    return replace(forest, link=balanced_on_sample(train, scores, seed))


def settled(train: Train, options: ForestOptions) -> ForestOptions:
    """The classic settings on small data. Large or sparse data gets larger nodes and fewer trees."""
    count, features = events(train), train.features.shape[1]
    sparse = count < len(train) / 2
    node_events = max(max(15, np.sqrt(count) / 5) if sparse else 5, count / 5_000)
    tried = options.features_per_split or math.ceil(features * (1 / 3 if count < 2_000 else 0.6))
    sampled = chances(train, QUIET_PER_CLAIM).sum()
    return ForestOptions(
        trees=options.trees or int(np.clip(1_400_000 // sampled, 100, 700)),
        features_per_split=max(1, min(features, tried)),
        node_size=options.node_size or round(node_events * len(train) / count),
        shrinkage=options.shrinkage,
    )


def _shrinkage(grown: list[Grown], ground: Ground, train: Train, seed: int) -> float:
    """The strength with the least out-of-bag deviance, from none to nearly total."""
    least = 0.3 * len(train) / events(train)
    strengths = np.geomspace(least, 30 * len(train), 16)
    if train.task.family == "gaussian":
        strengths[0] = 0
    jury = Jury.of(train, ground.codes, seed)
    sums, votes = np.zeros((len(jury.rate), len(strengths))), np.zeros(len(jury.rate))
    for number, one in enumerate(grown):
        rows = jury.out_of_bag(number)
        leaves = one.tree.leaves(jury.codes.take(rows, axis=1), ground.factors)
        kernels.add_values(sums, rows, kernels.shrink(one.tree.left, one.totals, strengths), leaves)
        votes[rows] += 1
    rates = train.mean + sums.T / np.maximum(votes, 1)
    losses = [jury.weight @ train.task.deviance(jury.rate, each) for each in rates]
    return float(strengths[np.argmin(losses)])


def _units(train: Train) -> Ints:
    return np.arange(len(train)) if train.groups is None else train.groups.astype(np.int64)


def _key(seed: int, tree: int) -> int:
    return seed << 20 | tree


def _bag(seed: int, tree: int, units: Ints, chance: Floats) -> tuple[Ints, Ints]:
    return kernels.draw(_key(seed, tree), units, chance)
