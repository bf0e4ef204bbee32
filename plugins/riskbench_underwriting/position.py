"""The arithmetic of underwriting, policy by policy."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from riskbench import Floats, Ints

GROUPS = ("Profitable", "At risk", "Onerous")
FIGURES = {
    "Adjusted premium": "premium",
    "Risk premium": "risk_premium",
    "Adjusted reserve": "adjusted_reserve",
    "Adequacy": "adequacy",
    "Total obligation": "obligation",
}


@dataclass(frozen=True)
class Position:
    cost: Floats  # Frequency × severity, at the prices of the experience.
    inflation: Floats
    reserve: Floats
    premium: Floats  # Charged, and already indexed.

    @property
    def risk_premium(self) -> Floats:
        return self.cost * (1 + self.inflation)

    @property
    def adjusted_reserve(self) -> Floats:
        return self.reserve * (1 + self.inflation)

    @property
    def adequacy(self) -> Floats:
        return self.premium - self.adjusted_reserve

    @property
    def obligation(self) -> Floats:
        return self.risk_premium + self.adjusted_reserve

    def amounts(self) -> dict[str, Floats]:
        return {name: getattr(self, figure) for name, figure in FIGURES.items()}

    def totals(self) -> dict[str, float]:
        return {name: getattr(self, figure).sum() for name, figure in FIGURES.items()}

    def band(self, limits: Sequence[float]) -> Ints:
        return band_of(self.risk_premium, limits)

    def group(self, expense_ratio: float, at_risk: float) -> Ints:
        """An index into `GROUPS`, from the expected combined ratio."""
        outgo = self.risk_premium + expense_ratio * self.premium
        return np.select([outgo > self.premium, outgo > at_risk * self.premium], [2, 1], 0)


def band_of(amount: Floats, limits: Sequence[float]) -> Ints:
    """A limit is the first amount of the band above it."""
    return np.searchsorted(limits, amount, side="right")


def default_limits(risk_premium: Floats) -> list[float]:
    return sorted({float(f"{limit:.2g}") for limit in np.quantile(risk_premium, [0.5, 0.8, 0.95])})


def band_names(limits: Sequence[float]) -> list[str]:
    lower = (
        ["Low", "Moderate", "High"]
        if len(limits) == 3
        else [f"Band {k + 1}" for k in range(len(limits))]
    )
    return [*lower, "Refer"]
