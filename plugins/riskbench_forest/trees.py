"""One regression tree, and the training rows in the form that trees grow on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from riskbench import Bins, Bools, Floats, Ints, Train
from riskbench_forest import growing, kernels


@dataclass(frozen=True)
class Tree:
    """See `kernels` for the arrays."""

    feature: Ints
    left: Ints
    rule: Ints

    @classmethod
    def joined(cls, trees: Sequence[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*(tree.arrays for tree in trees), strict=True)))

    @property
    def arrays(self) -> kernels.Nodes:
        return self.feature, self.left, self.rule

    def leaves(self, codes: Ints, factors: Bools) -> Ints:
        leaves = np.empty(codes.shape[1], dtype=np.int32)
        kernels.route(self.arrays, codes, factors, np.arange(len(leaves), dtype=np.int32), leaves)
        return leaves


@dataclass(frozen=True)
class Grown:
    tree: Tree
    totals: Floats  # By node, as `kernels.ROWS` and its fellows index them.


@dataclass(frozen=True)
class Limits:
    tried: int  # Features per split.
    node_rows: float  # A node of this many rows or fewer is not split.
    leaf_rows: float
    depth: int = 10_000
    variance: float = 0.0  # Nor is a node with this variance or less.
    spread: bool = False  # Judge splits by standard deviation instead of squared error.


@dataclass(frozen=True)
class Ground:
    """Binned rows. Rates are held less their mean, and weights as multiples of theirs."""

    bins: Bins
    codes: Ints
    factors: Bools
    excess: Floats
    weight: Floats

    @classmethod
    def of(cls, train: Train, seed: int) -> Self:
        bins, codes = Bins.learn(train, seed)
        weight = train.weight / train.weight.mean()
        return cls(bins, codes, bins.factors, train.rate - train.mean, weight)

    def grow(self, rows: Ints, repeats: Floats, limits: Limits, seed: int = 0) -> Grown:
        """A tree on `rows`, each standing for `repeats` rows."""
        feature, left, rule, totals = growing.grow(
            self.codes, self.factors, self.excess, self.weight, rows.astype(np.int32, copy=False),
            repeats, limits.tried, float(limits.node_rows), float(limits.leaf_rows), limits.depth,
            limits.variance, limits.spread, seed,
        )  # fmt: skip
        return Grown(Tree(feature, left, rule), totals)
