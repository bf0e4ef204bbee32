"""From a score on the whole line to a rate in the task's domain."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from riskbench.arrays import Floats
from riskbench.rows import Train
from riskbench.tasks import Family

MOST_LOG, MOST_LOGIT = 200, 30  # Within these, a rate never rounds to the edge of its domain.


@dataclass(frozen=True)
class Link:
    """The identity for regression, the logit for a chance and otherwise the log, with a shift."""

    family: Family
    shift: float = 0.0

    @classmethod
    def centred(cls, train: Train) -> Self:
        """The link under which a score of zero is the training mean."""
        return cls(train.task.family, float(cls(train.task.family).scores(train.mean)))

    def rates(self, scores: Floats) -> Floats:
        shifted = scores + self.shift
        if self.family == "gaussian":
            return shifted
        if self.family == "binomial":
            return np.asarray(1 / (1 + np.exp(-shifted.clip(-MOST_LOGIT, MOST_LOGIT))))
        return np.asarray(np.exp(shifted.clip(-MOST_LOG, MOST_LOG)))

    def scores(self, rates: Floats | float) -> Floats:
        """The inverse of `rates`. A rate outside the domain is taken at its edge."""
        if self.family == "gaussian":
            return np.asarray(rates - self.shift)
        scores = np.log(np.maximum(rates, np.exp(-MOST_LOG)))
        if self.family == "binomial":
            scores = scores - np.log(np.maximum(1 - rates, np.exp(-MOST_LOGIT)))
        return np.asarray(scores - self.shift)

    def balanced(self, scores: Floats, weight: Floats, mean: float) -> Self:
        """The link under which the rates of `scores` average `mean`."""
        link = self
        for _ in range(50 if self.family == "binomial" else 1):
            level = float(weight @ link.rates(scores) / weight.sum())
            gap = float(self.scores(mean) - self.scores(level))
            link = replace(link, shift=link.shift + gap)
            if abs(gap) < 1e-9:
                break
        return link

    def slope(self, rates: Floats) -> Floats:
        """The change in a rate for a unit change in its score."""
        if self.family == "gaussian":
            return np.ones_like(rates)
        return rates * (1 - rates) if self.family == "binomial" else rates
