"""The over-dispersed Poisson bootstrap (England and Verrall 1999; England 2002)."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from pydantic import Field

from riskbench import (
    Bools,
    Exhibit,
    Floats,
    Ints,
    Options,
    Pattern,
    Projection,
    ReservingContext,
    ReservingMethod,
    Triangles,
    divide,
)

CELL_DRAWS = 30_000_000  # The work that the automatic number of draws aims at.
LEAST_BASE = 0.5  # A resampled factor's denominator keeps this share of its fitted size.
FIGURES = ("Simulated mean", "Simulation error of the mean", "Dispersion", "Draws")
WILDEST = 10  # Ultimates. A standard error past this comes from a few runaway draws.
ERRATIC = "The payments are too erratic: resampled triangles give no stable range."
TOO_FEW = "It has no more cells than parameters, so there are no residuals to resample."


class BootstrapOptions(Options):
    draws: int | None = Field(
        None,
        ge=100,
        le=200_000,
        description="Simulations of each triangle. Left empty, 1,000 to 10,000 by the data's size.",
    )


class Bootstrap(ReservingMethod[BootstrapOptions]):
    id = "bootstrap"
    label = "Bootstrap"
    summary = "The chain ladder's reserve, with a range simulated from its residuals."
    options = BootstrapOptions
    default = True

    def project(
        self, triangles: Triangles, options: BootstrapOptions, context: ReservingContext
    ) -> Projection:
        pattern, (count, _, ages) = context.pattern(), triangles.paid.shape
        draws = options.draws or int(np.clip(CELL_DRAWS // triangles.paid.size, 1000, 10_000))
        draws = max(draws // 5, 100) if context.brief else draws
        unsuitable = pattern.refusals(triangles)
        se, totals = np.zeros(triangles.paid.shape), np.zeros((count, draws))
        dispersion = np.zeros(count)
        for at in set(range(count)) - unsuitable.keys():
            if (fit := _Fit.of(pattern, at)) is None:
                unsuitable[at] = TOO_FEW
            else:
                se[at], totals[at] = fit.simulate(draws, np.random.default_rng([context.seed, at]))
                dispersion[at] = fit.dispersion
        total_se = totals.std(axis=1, ddof=1)
        erratic = total_se > WILDEST * np.abs(pattern.completed[..., ages - 1]).sum(axis=1)
        unsuitable |= dict.fromkeys(np.flatnonzero(erratic).tolist(), ERRATIC)
        figures = [totals.mean(axis=1), total_se / draws**0.5, dispersion, np.full(count, draws)]
        exhibit = Exhibit(
            "The simulation",
            "Figure",
            FIGURES,
            {"Value": np.column_stack(figures)},
            caption="Before any tail. The reserve shown elsewhere is the chain ladder's. A "
            "negative cell has the variance of its absolute value, and keeps its sign.",
        )
        return Projection(
            pattern.completed[..., :ages],
            se=se,
            total_se=total_se,
            quantiles=None if context.brief else np.quantile(totals, Projection.LEVELS, axis=1).T,
            unsuitable=unsuitable,
            exhibits=[exhibit],
        )


@dataclass(frozen=True)
class _Fit:
    """One triangle's fitted payments and residual pool."""

    expected: Floats  # By (origin, age); zero in the future.
    pool: Floats
    dispersion: float
    age: Ints
    used: Bools
    factors: Floats

    @classmethod
    def of(cls, pattern: Pattern, at: int) -> Self | None:
        values, age = pattern.values[at], pattern.age[at]
        ages = values.shape[1]
        shares = divide(np.ones(1), pattern.to_ultimate[at, :ages])
        fitted = np.diff(shares, prepend=0) * divide(pattern.latest[at], shares[age])[:, None]
        expected = np.where(np.arange(ages) <= age[:, None], fitted, 0)
        actual = np.diff(values, prepend=0)
        counted = ~np.isnan(actual) & (np.abs(expected) > 1e-9 * np.abs(expected).max())
        residuals = (actual - expected)[counted] / np.sqrt(np.abs(expected[counted]))
        spare = len(residuals) - counted.any(axis=0).sum() - counted.any(axis=1).sum() + 1
        if spare < 1 or not len(residuals):
            return None
        dispersion = float(residuals @ residuals / spare)
        # A cell alone in its row or column fits exactly, and says nothing about the scatter.
        alone = (counted.sum(axis=0) == 1) | (counted.sum(axis=1) == 1)[:, None]
        pool = residuals[~alone[counted]]
        pool = divide(pool - pool.mean(), pool.std()) * dispersion**0.5
        return cls(expected, pool, dispersion, age, pattern.used[at], pattern.factors[at])

    def simulate(self, draws: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """Each cell's standard error, and the total reserve of each draw.

        Process error is gamma with one scale, so it is added last: to a cell as its variance,
        dispersion × Σ |payment|, and to a total as one draw for the payments of each sign.
        """
        # With the oldest first, the origins that have reached an age are a slice.
        order = np.argsort(-self.age, kind="stable")
        expected, used = self.expected[order], self.used[order].astype(float)
        bases = (expected.cumsum(axis=1)[:, :-1] * used).sum(axis=0)
        level, paid = np.zeros((2, len(order), draws))
        scatter, volume = np.zeros((2, *expected.shape))
        turnover = np.zeros(draws)
        for age in range(expected.shape[1]):
            reached = int((self.age >= age).sum())
            pseudo = self._resampled(expected[:reached, age, None], draws, rng)
            if reached < len(order):
                growth = np.full(draws, self.factors[age - 1] - 1)
                if (base := bases[age - 1]) > 0:
                    pairs = used[:reached, age - 1]
                    growth = pairs @ pseudo / np.maximum(pairs @ level[:reached], LEAST_BASE * base)
                due = level[reached:] * growth
                level[reached:] += due
                paid[reached:] += due
                scatter[order[reached:], age] = paid[reached:].var(axis=1)
                sizes = np.abs(due)
                volume[order[reached:], age] = sizes.mean(axis=1)
                turnover += sizes.sum(axis=0)
            level[:reached] += pseudo
        total = paid.sum(axis=0)
        payments, recoveries = np.maximum([turnover + total, turnover - total], 0) / 2
        return (
            np.sqrt(scatter + self.dispersion * volume.cumsum(axis=1)),
            self._with_process_error(payments, rng) - self._with_process_error(recoveries, rng),
        )

    def _resampled(self, mean: Floats, draws: int, rng: np.random.Generator) -> Floats:
        pseudo = self.pool.take(rng.integers(len(self.pool), size=(len(mean), draws)))
        pseudo *= np.sqrt(np.abs(mean))
        pseudo += mean
        return np.asarray(pseudo)

    def _with_process_error(self, mean: Floats, rng: np.random.Generator) -> Floats:
        if self.dispersion < 1e-12:
            return mean
        return rng.gamma(mean / self.dispersion, self.dispersion)
