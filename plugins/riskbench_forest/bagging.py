"""Which rows each tree learns from and which it misses. Both follow from the seed alone."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from riskbench import Floats, Ints, Train, chances, thinned
from riskbench_forest import kernels

QUIET_PER_CLAIM = 2


def units(train: Train) -> Ints:
    """What is resampled: groups if there are any, or else rows."""
    return np.arange(len(train)) if train.groups is None else train.groups.astype(np.int64)


@dataclass(frozen=True)
class Jury:
    """Training rows, or a weighted sample of a large book's, that judge the trees they missed."""

    codes: Ints
    rate: Floats
    weight: Floats
    units: Ints
    seed: int

    @classmethod
    def of(cls, train: Train, codes: Ints, seed: int, most: int) -> Self:
        chance = chances(train, QUIET_PER_CLAIM, most, codes)
        index, weight = thinned(train, chance, seed)
        return cls(codes.take(index, axis=1), train.rate[index], weight, units(train)[index], seed)

    def out_of_bag(self, tree: int) -> Ints:
        return kernels.out_of_bag(kernels.key(self.seed, tree), self.units)
