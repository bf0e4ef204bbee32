"""Methods that read case reserves: the chain ladder on incurred amounts, and Munich."""

from typing import Literal

import numpy as np
from pydantic import Field

from riskbench import (
    Averaging,
    Exhibit,
    Floats,
    Options,
    Pattern,
    Projection,
    ReservingContext,
    ReservingMethod,
    Triangles,
    divide,
)
from riskbench_chainladder.chain_ladder import factor_exhibit
from riskbench_chainladder.mack import mack_errors
from riskbench_chainladder.suiting import NO_INCURRED


class IncurredChainLadder(ReservingMethod[Averaging]):
    id = "incurred-chain-ladder"
    label = "Incurred chain ladder"
    summary = "The chain ladder on paid amounts plus case reserves."
    options = Averaging

    def lacks(self, triangles: Triangles, options: Averaging) -> str:
        return NO_INCURRED if triangles.incurred is None else ""

    def project(
        self, triangles: Triangles, options: Averaging, context: ReservingContext
    ) -> Projection:
        incurred = context.pattern(options, triangles.incurred)
        paid = context.pattern().paid_towards(incurred.completed)
        # One further age pays off the case reserves that are still open at the last.
        completed = np.concatenate([paid, incurred.completed[..., -1:]], axis=2)
        own, total_se = mack_errors(incurred)
        se = np.concatenate([np.full(paid.shape, np.nan), own[..., -1:]], axis=2)
        return Projection(
            completed,
            se=se,
            total_se=total_se,
            unsuitable=incurred.refusals(triangles) | _unpaired(triangles),
            exhibits=[factor_exhibit(incurred, triangles)],
        )


class MunichOptions(Options):
    last_sigma: Literal["mack", "log-linear"] = Field(
        "log-linear", description="How sigma is carried on to ages with one link ratio."
    )


class Munich(ReservingMethod[MunichOptions]):
    """Quarg and Mack (2004). Each factor moves with the origin's paid-to-incurred ratio:

    P[k+1] = f P[k] + λ σ / ρ × (I[k] − q P[k]), where q is the age's usual I / P; I likewise.
    """

    id = "munich"
    label = "Munich chain ladder"
    summary = "Projects paid and incurred together, so that their ultimates draw near each other."
    options = MunichOptions

    def lacks(self, triangles: Triangles, options: MunichOptions) -> str:
        return NO_INCURRED if triangles.incurred is None else ""

    def project(
        self, triangles: Triangles, options: MunichOptions, context: ReservingContext
    ) -> Projection:
        averaging = Averaging(last_sigma=options.last_sigma)
        paid, incurred = context.pattern(averaging), context.pattern(averaging, triangles.incurred)
        pair, ages = (paid, incurred), len(triangles.ages)
        usual, pull = np.stack([_pull(paid, incurred), _pull(incurred, paid)], axis=1)
        factors = np.stack([side.factors[:, : ages - 1] for side in pair])
        both = np.stack([side.completed[..., :ages] for side in pair])
        ahead = np.stack([side.ahead for side in pair])
        for step in range(ages - 1):
            now = both[..., step]
            gap = now[::-1] - usual[..., step, None] * now
            then = factors[..., step, None] * now + pull[..., step, None] * gap
            both[..., step + 1] = np.where(ahead[..., step], then, both[..., step + 1])
        ultimates = both[..., -1]
        negative = ((ultimates[0] < 0) & (paid.latest > 0)).any(axis=1)
        unstable = "Paid and incurred amounts move too erratically: an ultimate turns negative."
        exhibit = Exhibit(
            "Paid and incurred at the last age",
            "Origin",
            triangles.origins,
            {
                "Paid": ultimates[0],
                "Incurred": ultimates[1],
                "Ratio": divide(ultimates[0], ultimates[1], np.nan),
            },
            caption="The reserve comes from the paid projection.",
            formats={"Ratio": ".1%"},
        )
        return Projection(
            both[0],
            unsuitable=dict.fromkeys(np.flatnonzero(negative).tolist(), unstable)
            | incurred.refusals(triangles)
            | paid.refusals(triangles)
            | _unpaired(triangles),
            exhibits=[exhibit],
        )


def _pull(own: Pattern, other: Pattern) -> Floats:
    """q and λ σ / ρ by (segment, step). λ is the slope of link residuals on ratio residuals."""
    usable = ((own.values > 0) & (other.values > 0))[..., :-1]
    base, top = (np.where(usable, side.values[..., :-1], 0) for side in (own, other))
    usual = divide(top.sum(axis=1), base.sum(axis=1))
    apart = np.sqrt(base) * (divide(top, base) - usual[:, None])
    rho = np.sqrt(divide((apart**2).sum(axis=1), np.maximum(usable.sum(axis=1) - 1, 0)))
    rho, sigma = np.where(rho > 1e-9, rho, 0), np.sqrt(np.nan_to_num(own.variances))
    paired = usable & own.used
    paired &= ((paired.sum(axis=1) > 1) & (sigma > 0))[:, None]
    x, y = divide(apart, rho[:, None]) * paired, divide(own.deviations, sigma[:, None])
    slope = divide((x * y).sum(axis=(1, 2)), (x * x).sum(axis=(1, 2)))
    return np.stack([usual, slope[:, None] * divide(sigma, rho)])


def _unpaired(triangles: Triangles) -> dict[int, str]:
    assert triangles.incurred is not None
    missing = np.isnan(triangles.incurred).all(axis=2) & ~np.isnan(triangles.paid).all(axis=2)
    return {
        segment: f"Origin {triangles.origins[origin]} has paid amounts but no incurred ones."
        for segment, origin in np.argwhere(missing).tolist()
    }
