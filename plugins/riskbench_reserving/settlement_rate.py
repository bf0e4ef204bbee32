"""The changing settlement rate model (Meyers 2019, CAS Monograph 8)."""

import numpy as np
from pydantic import Field

from riskbench import (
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
from riskbench_reserving.posterior import Sampler

PER_CHAIN = 40
CELL_DRAWS = 5_000_000  # The work that the automatic number of draws aims at.
WILDEST = 2.0  # The largest variance of a log ultimate that still gives a usable mean.


class SettlementOptions(Options):
    draws: int | None = Field(
        None,
        ge=100,
        le=100_000,
        description="Draws for each triangle. Left empty, 160 to 4,000 by the data's size.",
    )


class SettlementRate(ReservingMethod[SettlementOptions]):
    id = "settlement-rate"
    label = "Settlement rate"
    summary = "Meyers' Bayesian model, which lets claims settle faster or slower over the years."
    options = SettlementOptions

    def lacks(self, triangles: Triangles, options: SettlementOptions) -> str:
        small = len(triangles.origins) < 6 or len(triangles.ages) < 3
        return "It needs six origins and three ages, or its priors decide." if small else ""

    def project(
        self, triangles: Triangles, options: SettlementOptions, context: ReservingContext
    ) -> Projection:
        pattern = context.pattern()
        unsuitable = _refusals(pattern, triangles)
        draws = options.draws or int(np.clip(CELL_DRAWS // triangles.paid.size, 160, 4000))
        chains = max(2, draws // PER_CHAIN // (4 if context.brief else 1))
        suited = [at for at in range(len(triangles)) if at not in unsuitable]
        completed, se = np.full((2, *triangles.paid.shape), np.nan)
        totals, gamma = np.zeros((2, len(triangles), chains * PER_CHAIN))
        rng, batch = np.random.default_rng(context.seed), 60_000 // (chains * se[0].size) + 1
        for at in (suited[start : start + batch] for start in range(0, len(suited), batch)):
            completed[at], se[at], totals[at], gamma[at] = _simulate(
                pattern, triangles, at, chains, rng
            )
        wild = "The amounts are too erratic: an ultimate is uncertain by more than tenfold."
        spread = np.log1p(divide(se[..., -1], completed[..., -1]) ** 2)
        unsuitable |= dict.fromkeys(np.flatnonzero((spread > WILDEST).any(axis=1)).tolist(), wild)
        exhibit = Exhibit(
            "Change in the speed of settlement",
            "Posterior of γ",
            ["5%", "Median", "95%"],
            {"Each year": np.quantile(gamma, [0.05, 0.5, 0.95], axis=1).T},
            caption="Above zero, each year's claims are paid sooner than the last's, and the chain "
            "ladder overstates the reserve.",
            formats={"Each year": "+z.2%"},
        )
        return Projection(
            completed,
            se=se,
            total_se=totals.std(axis=1),
            quantiles=np.quantile(totals, Projection.LEVELS, axis=1).T,
            unsuitable=unsuitable,
            exhibits=[exhibit],
        )


def _refusals(pattern: Pattern, triangles: Triangles) -> dict[int, str]:
    positive, developing = triangles.paid > 0, pattern.age < len(triangles.ages) - 1
    found = {
        segment: f"It works on logarithms, and no amount at age {triangles.ages[age]} is positive."
        for segment, age in np.argwhere(~positive[..., 1:].any(axis=1)) + np.array([0, 1])
    }
    return found | {
        segment: "It works on logarithms, and the latest amount of origin "
        f"{triangles.origins[origin]} is not positive."
        for segment, origin in np.argwhere(developing & (pattern.latest <= 0)).tolist()
    }


def _simulate(
    pattern: Pattern, triangles: Triangles, at: list[int], chains: int, rng: np.random.Generator
) -> tuple[Floats, Floats, Floats, Floats]:
    """Each cell's mean and standard error, and each draw's total reserve and γ."""
    paid, latest = triangles.paid[at], pattern.latest[at]
    developing = pattern.age[at] < paid.shape[2] - 1
    size = np.ones(latest.shape)
    if triangles.premium is not None:
        premium = triangles.premium[at]
        size = np.where((premium > 0).all(axis=1, keepdims=True), premium, 1)
    # The vague prior of each origin's level is centred on its premium at the overall loss ratio.
    prior = np.log(size * (np.abs(latest).sum(axis=1) / size.sum(axis=1))[:, None])[..., None]
    logs = np.log(np.where(paid > 0, paid, np.nan)) - prior
    years = triangles.calendar[:, 0] * triangles.months_per_age / 12
    centre, square, ultimates, gammas = np.zeros(paid.shape), np.zeros(paid.shape), [], []
    shape = (len(at), chains, *paid.shape[1:])
    for draw in Sampler(np.repeat(logs, chains, axis=0), years, rng).draws(PER_CHAIN):
        centre += draw.centre.reshape(shape).mean(axis=1) / PER_CHAIN
        # E x² = E centre² + E (x − centre)², which spares the noise of their product.
        second = draw.centre**2 + (draw.mean - draw.centre) ** 2 + draw.variances[:, None]
        square += second.reshape(shape).mean(axis=1) / PER_CHAIN
        noise = np.sqrt(draw.variances[:, -1:]) * rng.normal(size=draw.mean.shape[:2])
        ultimates.append((draw.mean[..., -1] + noise).reshape(shape[:3]))
        gammas.append(draw.gamma.reshape(shape[:2]))
    variance = np.clip(square - centre**2, 0, 2 * WILDEST)
    mean = np.exp(prior + centre + variance / 2)
    reserves = np.exp(np.hstack(ultimates) + prior[:, None, :, 0]) - latest[:, None]
    totals = (reserves * developing[:, None]).sum(axis=2)
    return mean, mean * np.sqrt(np.expm1(variance)), totals, np.hstack(gammas)
