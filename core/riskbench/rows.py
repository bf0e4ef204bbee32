"""What a model sees: features and a weight, and when it is learning, a rate too."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from riskbench.arrays import Bools, Floats, Ints
from riskbench.splits import deal
from riskbench.tasks import Task


@dataclass(frozen=True, kw_only=True)
class Rows:
    """Risks to predict.

    `features` has the training rows' columns, sorted by name. A numeric one is float64, with NaN
    for a missing value. A factor is categorical with the training rows' levels: a blank is the
    level "(missing)", and NaN (code -1) is a level that training never saw.
    """

    features: pd.DataFrame
    weight: Floats
    extras: Mapping[str, Floats] = field(default_factory=dict)  # See `Model.columns`.

    def __len__(self) -> int:
        return len(self.weight)

    @property
    def factors(self) -> list[str]:
        return [str(name) for name, kind in self.features.dtypes.items() if kind == "category"]

    def take(self, index: Ints) -> Self:
        """The rows at `index`. Factors keep all their levels, so some may then be empty."""
        return replace(
            self,
            features=self.features.take(index).reset_index(drop=True),
            weight=self.weight[index],
            extras={name: values[index] for name, values in self.extras.items()},
        )


@dataclass(frozen=True, kw_only=True)
class Train(Rows):
    """Risks to learn from. Every weight is positive."""

    task: Task
    rate: Floats
    counts: Floats | None = None  # Claims on each row, where the study names them.
    covers: Mapping[str, tuple[Floats, Floats]] = field(default_factory=dict)  # Amounts, counts.
    groups: Ints | None = None  # Rows of one group belong on one side of any split.

    @cached_property
    def mean(self) -> float:
        return float(np.average(self.rate, weights=self.weight))

    def take(self, index: Ints) -> Self:
        return replace(
            super().take(index),
            rate=self.rate[index],
            counts=None if self.counts is None else self.counts[index],
            covers={name: (a[index], n[index]) for name, (a, n) in self.covers.items()},
            groups=None if self.groups is None else self.groups[index],
        )

    def rows(self) -> Rows:
        """The same risks without their outcomes, as `predict` takes them."""
        return Rows(features=self.features, weight=self.weight, extras=self.extras)

    def deviance(self, predicted: Floats | float) -> float:
        return float(self.weight @ self.task.deviance(self.rate, predicted))

    def folds(self, count: int, seed: int) -> Iterator[tuple[Ints, Ints]]:
        """Inner folds as (learn, check) positions, with groups whole and claims spread evenly."""
        claims: Bools | None = None if self.task.family == "gaussian" else self.rate > 0
        fold = deal(len(self), count, np.random.default_rng(seed), self.groups, claims)
        for number in range(int(fold.max()) + 1):
            yield np.flatnonzero(fold != number), np.flatnonzero(fold == number)
