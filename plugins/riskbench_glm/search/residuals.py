"""What a fit leaves unexplained, row by row."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from riskbench import Floats, Train
from riskbench_glm.rating.links import information, variance
from riskbench_glm.solver.compiling import frozen
from riskbench_glm.solver.design import Design


@dataclass(frozen=True)
class Residuals:
    """Over any set of rows, Σ score / Σ information is the effect still wanting there."""

    score: Floats
    information: Floats
    noise: float  # The variance of a sum of scores, for each unit of information.

    @classmethod
    def of(cls, design: Design | Train, mean: Floats, parameters: float = 1) -> Self:
        task = design.task
        fisher = design.weight * information(task, mean)
        score = (design.rate - mean) * fisher
        if task.family != "gaussian":
            score /= mean if task.per_unit else variance(task, mean)
        # A fit to amounts spends its freedom on the rows with claims, which make the scatter.
        count = np.count_nonzero(design.rate) if task.family == "tweedie" else len(mean)
        noise = float(score @ score / fisher.sum()) / max(1 - parameters / count, 0.25)
        if task.family in ("poisson", "binomial"):
            noise = max(noise, 1.0)
        floor = 1e-10 * design.rate.var() * fisher.mean() if task.family == "gaussian" else 1e-10
        return cls(score, fisher, max(noise, float(floor), 1e-300))

    def less(self, effect: Floats) -> Self:
        """What would be left, to first order, after giving each row that effect."""
        return replace(self, score=self.score - self.information * effect)


def tamed(design: Design, mean: Floats) -> Floats:
    """The rates, with the few claims that pull hardest on a fit capped at the pull of the next."""
    rate = design.rate
    if design.task.family not in ("gamma", "tweedie"):
        return rate
    lever = design.weight * mean ** (1 - design.task.power)
    pulls = (lever * (rate - mean))[rate > 0]
    capped = int(np.sqrt(len(pulls)) / 2)
    most = np.partition(pulls, -capped - 1)[-capped - 1]
    return frozen(np.minimum(rate, mean + max(most, 0) / lever))
