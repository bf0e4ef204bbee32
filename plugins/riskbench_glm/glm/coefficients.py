"""Coefficients in their features' own units, with Wald tests."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pandas as pd

from riskbench import Floats, Table
from riskbench_glm.glm.columns import Column
from riskbench_glm.solver.algebra import solve

LEAST_P = 1e-300  # Much below this, a p-value rounds to zero.


@dataclass(frozen=True)
class Coefficients:
    factors: tuple[str, ...]
    levels: tuple[str, ...]
    estimates: Floats
    errors: Floats | None = None
    wald: dict[str, tuple[int, float]] = field(default_factory=dict)  # Coefficients and χ².

    @classmethod
    def of(
        cls, columns: Sequence[Column], estimates: Floats, covariance: Floats | None = None
    ) -> Self:
        """Lines are fitted centred and scaled; here the intercept is where they are all zero."""
        factors, levels = zip(*((column.factor, column.level) for column in columns), strict=True)
        scale = np.array([1 / column.unit for column in columns])
        origin = np.append(1, [-column.centre / column.unit for column in columns[1:]])
        natural = np.append(origin @ estimates, (estimates * scale)[1:])
        if covariance is None:
            return cls(factors, levels, natural)
        variances = np.append(origin @ covariance @ origin, (covariance.diagonal() * scale**2)[1:])
        wald, owners = {}, np.array(factors[1:])
        for factor in dict.fromkeys(factors[1:]):
            own = np.flatnonzero(owners == factor) + 1
            square = estimates[own] @ solve(covariance[own[:, None], own], estimates[own])
            wald[factor] = (len(own), float(square))
        return cls(factors, levels, natural, np.sqrt(variances), wald)

    def frame(self, freedom: float | None = None) -> pd.DataFrame:
        """The statistic is Student's t on `freedom` degrees, or with none given, normal."""
        frame = pd.DataFrame(
            {"Factor": self.factors, "Level": self.levels, "Coefficient": self.estimates}
        )
        if self.errors is not None:
            frame["Standard error"] = self.errors
            frame["Statistic"] = frame["Coefficient"] / frame["Standard error"]
            frame["p-value"] = _p_value(frame["Statistic"].to_numpy() ** 2, np.ones(1), freedom)
        return frame

    def tests(self, freedom: float | None = None) -> pd.DataFrame:
        """Whether each factor's coefficients could all be zero, strongest first."""
        rows = [(factor, *test) for factor, test in self.wald.items()]
        frame = pd.DataFrame(rows, columns=["Factor", "Coefficients", "Wald χ²"])
        squares, counts = (frame[name].to_numpy(float) for name in ("Wald χ²", "Coefficients"))
        frame["p-value"] = _p_value(squares, counts, freedom)
        return frame.sort_values(["p-value", "Wald χ²"], ascending=[True, False], ignore_index=True)


def tested(title: str, frame: pd.DataFrame, caption: str, formats: dict[str, str]) -> Table:
    """A table whose p-values never read as zero, yet stay numbers that sort and export."""
    if (frame["p-value"] < LEAST_P).any():
        frame = frame.assign(**{"p-value": frame["p-value"].clip(lower=LEAST_P)})
        caption += f" A p-value of {LEAST_P:g} means that or less."
    return Table(title, frame, caption=caption, formats=formats | {"p-value": ".2g"})


def _p_value(squares: Floats, counts: Floats, freedom: float | None) -> Floats:
    from scipy.special import chdtrc, fdtrc  # A fit has no need of it.

    if freedom is None:
        return np.asarray(chdtrc(counts, squares))
    return np.asarray(fdtrc(counts, freedom, squares / counts))
