"""The members' projections at one cut-off, and how they turned out."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from riskbench import Bools, Floats, ReservingContext, divide

CORRELATION = 0.25  # Between origins. It sets only the shape of the scale; back-tests set its size.
REACH = 1.0  # As a multiple of the median reserve plus a typical origin's latest amount.


@dataclass(frozen=True)
class Forecasts:
    """Payments after the cut-off, by (member, segment, origin, age); NaN where one has none."""

    payments: Floats
    se: Floats  # The members' typical standard error, by (segment, origin, age).
    latest: Floats
    ahead: Bools  # The cells after each origin's latest.
    years_per_age: float
    sources: int = 0  # How many members are behind `se`.

    @classmethod
    def of(cls, context: ReservingContext) -> Self:
        pattern, ages = context.pattern(), len(context.triangles.ages)
        members = [context.project(name) for name in context.members]
        ahead = np.arange(ages) > pattern.age[..., None]
        completed = np.stack([member.completed[..., :ages] for member in members])
        errors = [member.se[..., :ages] for member in members if member.se is not None]
        given = np.stack([np.full(ahead.shape, np.nan), *errors])
        logs, count = np.log(np.where(given > 0, given, 1)).sum(axis=0), (given > 0).sum(axis=0)
        typical = np.where(
            np.isnan(given).all(axis=0), np.nan, np.exp(divide(logs, count, -np.inf))
        )
        return cls(
            np.where(ahead, completed - pattern.latest[..., None], completed[..., -1:] * 0),
            typical,
            pattern.latest,
            ahead,
            context.triangles.months_per_age / 12,
            int((given > 0).any(axis=(1, 2, 3)).sum()),
        )

    @property
    def suited(self) -> Bools:
        """By (member, segment)."""
        return np.asarray(~np.isnan(self.payments[..., 0, 0]))

    def shares(self, weights: Floats) -> Floats:
        """Weights by (member, segment), less what unsuitable and runaway members give up.

        A member far from the weighted median pulls no harder than one at the edge of `REACH`.
        """
        weights, reserves = weights * self.suited, np.nan_to_num(self.payments[..., -1].sum(axis=2))
        distances = np.abs(reserves[:, None] - reserves)
        central = (distances * weights).sum(axis=1).argmin(axis=0)
        median = np.take_along_axis(reserves, central[None], axis=0)
        reach = REACH * (np.abs(median) + np.abs(self.latest).mean(axis=1))
        weights = weights * divide(reach, np.maximum(np.abs(reserves - median), reach), 1)
        return divide(weights, weights.sum(axis=0))

    def blended(self, weights: Floats) -> Floats:
        return np.asarray(
            np.einsum("ms,msoa->soa", self.shares(weights), np.nan_to_num(self.payments))
        )

    def cell_scale(self, weights: Floats) -> Floats:
        """The members' own error with their disagreement. If none has one, it is the amount."""
        blended = self.blended(weights)
        apart = np.abs(np.nan_to_num(self.payments - blended))
        own = np.where(np.isnan(self.se), blended, self.se)
        return np.asarray(np.hypot(own, np.einsum("ms,msoa->soa", self.shares(weights), apart)))

    def total_scale(self, weights: Floats, cells: Bools) -> Floats:
        """The same for each segment's sum over `cells`."""
        each = self.cell_scale(weights) * cells
        independent, lockstep = (each**2).sum(axis=(1, 2)), each.sum(axis=(1, 2)) ** 2
        return np.asarray(
            np.sqrt(independent + CORRELATION * (lockstep - independent))
            * self.drift(weights, cells)
        )

    def drift(self, weights: Floats, cells: Bools) -> Floats:
        """√(mean years until the payments up to `cells`): patterns wander as a random walk does.

        This carries what short back-tests show on to a whole run-off.
        """
        within = self.ahead & (np.cumsum(cells[..., ::-1], axis=2)[..., ::-1] > 0)
        flows = np.abs(np.diff(self.blended(weights), axis=2, prepend=0)) * within
        years = np.cumsum(self.ahead, axis=2) * self.years_per_age
        return np.sqrt(
            np.maximum(divide((flows * years).sum(axis=(1, 2)), flows.sum(axis=(1, 2))), 1)
        )


@dataclass(frozen=True)
class Trial:
    """Forecasts from an earlier cut-off, beside the payments known at a later one."""

    forecasts: Forecasts
    paid: Floats  # Since the cut-off; zero where not `scored`.
    scored: Bools
    furthest: Bools  # Each origin's last scored cell. Their sum is the nearest thing to a reserve.

    @classmethod
    def of(cls, forecasts: Forecasts, known: Floats) -> Self:
        _, origins, ages = forecasts.ahead.shape
        paid = known[:, :origins, :ages] - forecasts.latest[..., None]
        scored = (
            forecasts.ahead & ~np.isnan(paid) & (forecasts.suited.sum(axis=0) > 0)[:, None, None]
        )
        furthest = scored & (np.cumsum(scored[..., ::-1], axis=2)[..., ::-1] == 1)
        return cls(forecasts, np.where(scored, paid, 0), scored, furthest)

    def total(self, payments: Floats) -> Floats:
        return np.asarray((payments * self.furthest).sum(axis=(-2, -1)))
