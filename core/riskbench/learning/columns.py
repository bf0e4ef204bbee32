"""Features as plain arrays, with each factor of too many levels turned into one number."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from riskbench.arrays import Floats, Ints
from riskbench.learning.sampling import events
from riskbench.rows import Rows, Train

Arrays = list[NDArray[Any]]
MOST_LEVELS = 63  # With the unseen level, a set of levels fits in one 64-bit word.


@dataclass(frozen=True)
class Columns:
    """A numeric feature stays as it is. A factor gives codes from 1, with 0 for an unseen level.

    A factor with more levels than the data can support gives each level's credibility score.
    """

    names: tuple[str, ...]
    levels: tuple[int, ...]  # How many each coded factor has; 0 where the column is a number.
    scores: dict[str, Floats]  # By code.

    @classmethod
    def learn(cls, train: Train, seed: int, most_levels: int = MOST_LEVELS) -> tuple[Self, Arrays]:
        """Also gives the training rows' arrays, in which no score has seen its own row."""
        most = min(most_levels, max(12, events(train) // 10))
        names, arrays = tuple(map(str, train.features)), _arrays(train)
        levels, scores = [0] * len(names), {}
        for name in train.factors:
            at, count = names.index(name), len(train.features[name].cat.categories)
            if count <= most:
                levels[at] = count
            else:
                scores[name], arrays[at] = _credibility(arrays[at], count + 1, train, seed)
        return cls(names, tuple(levels), scores), arrays

    def arrays(self, rows: Rows) -> Arrays:
        pairs = zip(self.names, _arrays(rows, self.names), strict=True)
        return [self.scores[name][a] if name in self.scores else a for name, a in pairs]


def _arrays(rows: Rows, names: tuple[str, ...] | None = None) -> Arrays:
    columns = (rows.features[name].array for name in (rows.features if names is None else names))
    return [c.codes + 1 if isinstance(c, pd.Categorical) else np.asarray(c) for c in columns]


def _credibility(codes: Ints, size: int, train: Train, seed: int) -> tuple[Floats, Floats]:
    """Each level's score Z × (its mean − the overall mean), and each row's from the other folds."""
    constant = _buhlmann_constant(codes, train)

    def scores(index: Ints) -> Floats:
        weight, rate = train.weight[index], train.rate[index]
        excess = weight * (rate - np.average(rate, weights=weight))
        mass = np.bincount(codes[index], weight, size)
        return np.asarray(np.bincount(codes[index], excess, size) / (mass + constant))

    crossed = np.zeros(len(train))
    for learn, check in train.folds(5, seed):
        if len(learn):
            crossed[check] = scores(learn)[codes[check]]
    return scores(np.arange(len(train))), crossed


def _buhlmann_constant(codes: Ints, train: Train) -> float:
    """k = variance within levels / variance between them, so that Z = weight / (weight + k)."""
    weight, excess = train.weight, train.rate - train.mean
    mass = np.bincount(codes, weight)
    sums, mass = np.bincount(codes, weight * excess)[mass > 0], mass[mass > 0]
    if not 1 < len(mass) < len(train):
        return np.inf
    explained = float(np.sum(sums**2 / mass))
    within = (weight @ excess**2 - explained) / (len(train) - len(mass))
    between = (explained - (len(mass) - 1) * within) / (mass.sum() - mass @ mass / mass.sum())
    return float(max(within / between, 1e-9 * weight.mean())) if between > 0 else np.inf
