"""Methods that start from an expected ultimate: Bornhuetter-Ferguson, Benktander and Cape Cod."""

from dataclasses import replace

import numpy as np
from pydantic import Field

from riskbench import (
    NONE,
    Averaging,
    Exhibit,
    Floats,
    Pattern,
    Projection,
    ReservingContext,
    ReservingMethod,
    Triangles,
    divide,
    listed,
)
from riskbench_chainladder.suiting import NO_PREMIUM

VANISHES = "A development factor is zero, so there is no share developed. Set that factor by hand."
NO_PRIOR = (
    "It needs a prior, and assumes none. Give positive premiums (and, for Bornhuetter-Ferguson, a "
    "loss_ratio), or set prior ultimates by hand."
)


class PriorOptions(Averaging):
    loss_ratio: float | None = Field(
        None,
        gt=0,
        description="The expected ultimate per unit of premium, such as 0.65.",
        examples=[0.65],
        json_schema_extra=NONE,
    )


class BenktanderOptions(PriorOptions):
    iterations: int = Field(
        2, ge=1, le=100, description="1 is Bornhuetter-Ferguson; many approach the chain ladder."
    )


class CapeCodOptions(Averaging):
    decay: float = Field(
        1, gt=0, le=1, description="The weight of an origin one year away, in each loss ratio."
    )
    trend: float = Field(0, gt=-0.5, lt=1, description="The yearly trend in loss ratios.")


class BornhuetterFerguson(ReservingMethod[PriorOptions]):
    """Reserve = prior × (1 − share developed) (Bornhuetter and Ferguson 1972)."""

    id = "bornhuetter-ferguson"
    label = "Bornhuetter-Ferguson"
    summary = "What is still to come follows your prior, whatever has been paid so far."
    options = PriorOptions

    def project(
        self, triangles: Triangles, options: PriorOptions, context: ReservingContext
    ) -> Projection:
        prior = _premium(triangles) * (options.loss_ratio or np.nan)
        return _from_prior(context.pattern(options), prior, context)


class Benktander(ReservingMethod[BenktanderOptions]):
    """Bornhuetter-Ferguson again, with its own ultimate as the prior (Mack 2000)."""

    id = "benktander"
    label = "Benktander"
    summary = "Moves from the prior to the chain ladder as an origin matures."
    options = BenktanderOptions

    def project(
        self, triangles: Triangles, options: BenktanderOptions, context: ReservingContext
    ) -> Projection:
        pattern = context.pattern(options)
        ratio = options.loss_ratio or _loss_ratios(pattern, triangles, CapeCodOptions())
        source = "" if options.loss_ratio else " With no loss ratio set, the prior is Cape Cod's."
        prior = _premium(triangles) * ratio
        return _from_prior(pattern, prior, context, options.iterations, source)


class CapeCod(ReservingMethod[CapeCodOptions]):
    """The prior loss ratio is Σ latest / Σ (premium × share developed), as Gluck (1997) weights."""

    id = "cape-cod"
    label = "Cape Cod"
    summary = "Bornhuetter-Ferguson with a loss ratio estimated from the triangle itself."
    options = CapeCodOptions

    def lacks(self, triangles: Triangles, options: CapeCodOptions) -> str:
        return NO_PREMIUM if triangles.premium is None else ""

    def project(
        self, triangles: Triangles, options: CapeCodOptions, context: ReservingContext
    ) -> Projection:
        pattern = context.pattern(options)
        prior = _premium(triangles) * _loss_ratios(pattern, triangles, options)
        return _from_prior(pattern, prior, context)


class LevelOptions(CapeCodOptions):
    decay: float = Field(
        0.3, gt=0, le=1, description="The weight of an origin one year away, in each prior."
    )


class LevelCapeCod(ReservingMethod[LevelOptions]):
    """Cape Cod with the same exposure in every origin, so that it needs no premium."""

    id = "level-cape-cod"
    label = "Level Cape Cod"
    summary = "Takes each origin's prior from its neighbours' ultimates, with no need of premium."
    options = LevelOptions

    def project(
        self, triangles: Triangles, options: LevelOptions, context: ReservingContext
    ) -> Projection:
        pattern, level = context.pattern(options), np.ones(triangles.paid.shape[:2])
        prior = _loss_ratios(pattern, replace(triangles, premium=level), options)
        return _from_prior(pattern, prior, context)


def _premium(triangles: Triangles) -> Floats:
    """NaN where it is unknown or negative."""
    if triangles.premium is None:
        return np.full(triangles.paid.shape[:2], np.nan)
    return np.where(triangles.premium >= 0, triangles.premium, np.nan)


def _developed(pattern: Pattern) -> tuple[Floats, Floats]:
    """The share of the ultimate at each age, and at each origin's latest."""
    shares = divide(np.ones(1), pattern.to_ultimate, np.nan)
    return shares, np.take_along_axis(shares, pattern.age, axis=1)


def _loss_ratios(pattern: Pattern, triangles: Triangles, options: CapeCodOptions) -> Floats:
    premium = _premium(triangles)
    counted = (premium > 0) & ~np.isnan(triangles.paid).all(axis=2)
    years = triangles.calendar[:, 0] * triangles.months_per_age / 12
    apart = years - years[:, None]
    weights = options.decay ** np.abs(apart)
    losses = np.where(counted, pattern.latest, 0) @ (weights * (1 + options.trend) ** apart)
    return divide(losses, np.where(counted, premium * _developed(pattern)[1], 0) @ weights, np.nan)


def _from_prior(
    pattern: Pattern,
    prior: Floats,
    context: ReservingContext,
    iterations: int = 1,
    source: str = "",
) -> Projection:
    triangles, by_hand = context.triangles, context.priors
    prior = np.where(np.isnan(by_hand), prior, by_hand)
    shares, developed = _developed(pattern)
    unknown = np.isnan(prior) | ((prior == 0) & (pattern.latest != 0) & np.isnan(by_hand))
    origins = np.array(triangles.origins)
    borrowed = unknown & (developed != 1) & (pattern.latest != 0)
    notes = [
        (at, f"With no prior or premium, {listed(origins[row].tolist())} follow the chain ladder.")
        for at, row in enumerate(borrowed)
        if row.any()
    ]
    start = prior = np.where(unknown, pattern.completed[..., -1], prior)
    for _ in range(iterations - 1):
        prior = pattern.latest + prior * (1 - developed)
    to_come = shares[:, None] - developed[..., None]
    columns = {"Prior ultimate": start, "Share developed": developed}
    if triangles.premium is not None:
        columns["Prior loss ratio"] = divide(start, triangles.premium, np.nan)
    exhibit = Exhibit(
        "Priors",
        "Origin",
        triangles.origins,
        columns,
        caption=f"The share not yet developed is taken from the prior.{source}",
        formats={"Share developed": ".1%", "Prior loss ratio": ".1%"},
    )
    return Projection(
        pattern.latest[..., None] + prior[..., None] * to_come,
        unsuitable=dict.fromkeys(np.flatnonzero(np.isnan(developed).any(axis=1)).tolist(), VANISHES)
        | pattern.refusals(triangles)
        | dict.fromkeys(np.flatnonzero(unknown.all(axis=1)).tolist(), NO_PRIOR),
        notes=notes,
        exhibits=[exhibit],
    )
