"""The five things a table model can be asked to predict, and the deviance that ranks each."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from riskbench.arrays import Bools, Floats

TaskId = Literal["frequency", "severity", "pure-premium", "claim", "regression"]
Family = Literal["poisson", "gamma", "tweedie", "binomial", "gaussian"]


@dataclass(frozen=True)
class Task:
    id: TaskId
    label: str
    family: Family
    power: float  # Variance is proportional to mean ** power; the binomial does not use it.
    rate_label: str
    weight_label: str
    row_label: str  # The deviance's denominator.

    @property
    def per_unit(self) -> bool:
        """Whether the target is a total, so that rate = target / weight and the link is log."""
        return self.family in ("poisson", "gamma", "tweedie")

    def admits(self, predicted: Floats) -> Bools:
        """Where the deviance of a predicted rate is defined."""
        if self.family == "gaussian":
            return np.asarray(np.isfinite(predicted))
        return (predicted > 0) & (predicted < (1 if self.family == "binomial" else np.inf))

    def deviance(self, rate: Floats, predicted: Floats | float) -> Floats:
        """Each row's unit deviance, to be multiplied by its weight.

        McCullagh and Nelder (1989), section 2.3; Jørgensen (1997) for the Tweedie.
        """
        y, mu, p = rate, np.asarray(predicted), self.power
        match self.family:
            case "gaussian":
                half = (y - mu) ** 2 / 2
            case "poisson":
                half = _log_ratio(y, mu) - y + mu
            case "gamma":
                half = y / mu - np.log(y / mu) - 1
            case "binomial":
                half = _log_ratio(y, mu) + _log_ratio(1 - y, 1 - mu)
            case "tweedie":
                half = y ** (2 - p) / ((1 - p) * (2 - p)) - mu ** (1 - p) * (
                    y / (1 - p) - mu / (2 - p)
                )
        return np.asarray(2 * half, dtype=float)


def _log_ratio(y: Floats, mu: Floats) -> Floats:
    """y log(y / mu), which tends to 0 as y does."""
    ratio = y / mu
    return y * np.log(ratio, out=np.zeros_like(ratio), where=y > 0)


TASKS: dict[TaskId, Task] = {
    task.id: task
    for task in (
        Task("frequency", "Claim frequency", "poisson", 1, "Claims per unit of exposure",
             "Exposure", "policy"),
        Task("severity", "Claim severity", "gamma", 2, "Amount per claim",
             "Claims", "policy with claims"),
        Task("pure-premium", "Pure premium", "tweedie", 1.5, "Amount per unit of exposure",
             "Exposure", "policy"),
        Task("claim", "Chance of a claim", "binomial", 1, "Chance of a claim",
             "Policies", "policy"),
        Task("regression", "Regression", "gaussian", 0, "Target", "Weight", "row"),
    )
}  # fmt: skip
