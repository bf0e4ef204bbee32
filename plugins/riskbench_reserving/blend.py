"""A weighted mean of methods, with weights and a range that back-tests have earned."""

from collections.abc import Sequence

import numpy as np
from pydantic import Field

from riskbench import (
    Exhibit,
    Floats,
    ModelName,
    Options,
    Projection,
    ReservingContext,
    ReservingMethod,
    Triangles,
)
from riskbench_reserving.calibration import skewed, standard_quantiles
from riskbench_reserving.record import Forecasts, Trial
from riskbench_reserving.weighting import weights_from

MEMBERS = (
    "chain-ladder",
    "incurred-chain-ladder",
    "cape-cod",
    "level-cape-cod",
    "munich",
    "settlement-rate",
    "pooled",
)
TRIALS = 5


class BlendOptions(Options):
    members: tuple[ModelName, ...] = Field(
        MEMBERS,
        min_length=1,
        description="The methods to blend. Any that lack their data drop out.",
    )


class Blend(ReservingMethod[BlendOptions]):
    id = "blend"
    label = "Blend"
    summary = "Weights the methods by their back-tests, which also set the width of its range."
    options = BlendOptions
    default = True

    def members(self, options: BlendOptions, rivals: Sequence[str]) -> Sequence[str]:
        return list(dict.fromkeys(options.members))

    def project(
        self, triangles: Triangles, options: BlendOptions, context: ReservingContext
    ) -> Projection:
        if not context.members:
            nowhere = dict.fromkeys(range(len(triangles)), "None of its members gave a projection.")
            return Projection(triangles.paid, unsuitable=nowhere)
        forecasts = Forecasts.of(context)
        weights, standard, tests = _learn(context, forecasts)
        payments = forecasts.blended(weights)
        last = forecasts.ahead & (np.arange(len(triangles.ages)) == len(triangles.ages) - 1)
        reserve, scale = payments[..., -1].sum(axis=1), forecasts.total_scale(weights, last)
        quantiles = skewed(standard, reserve, scale)
        stretch = standard.std() * forecasts.drift(weights, last)
        first = context.project(context.members[0]).unsuitable
        exhibit = Exhibit(
            "The blend's members",
            "Method",
            [context.label(name) for name in context.members],
            {
                "Weight": forecasts.shares(weights).T,
                "Reserve": forecasts.payments[..., -1].sum(axis=2).T,
            },
            caption=f"Weights come from {tests} back-tests inside the known data, shrunk "
            "towards equal. Reserves are to the last age, before any tail.",
            formats={"Weight": ".0%"},
        )
        return Projection(
            forecasts.latest[..., None] + payments,
            se=forecasts.cell_scale(weights) * stretch[:, None, None],
            total_se=quantiles.std(axis=1),
            quantiles=quantiles,
            unsuitable={
                at: f"None of its members suits this triangle. {first[at]}"
                for at in np.flatnonzero(~forecasts.suited.any(axis=0)).tolist()
            },
            exhibits=[exhibit],
        )


def _learn(context: ReservingContext, now: Forecasts) -> tuple[Floats, Floats, int]:
    """The weights, the quantiles of a standard error, and the number of back-tests behind them."""
    shape, triangles = (len(context.members), len(context.triangles)), context.triangles
    cuts = [cut for back in range(TRIALS) if (cut := context.earlier(back + 1))]
    forecasts = [Forecasts.of(cut) for cut in cuts]
    trials = [Trial.of(earlier, triangles.paid) for earlier in forecasts]
    # Weights are never judged on the cells that chose them. A triangle cut to half its origins is
    # another problem, and one too small for a member has its scale from other errors.
    fair = [
        (
            trial,
            weights_from([Trial.of(f, cut.triangles.paid) for f in forecasts[at + 1 :]], *shape),
        )
        for at, (cut, trial) in enumerate(zip(cuts, trials, strict=True))
        if 2 * len(cut.triangles.origins) > len(triangles.origins)
        and trial.forecasts.sources >= now.sources
    ]
    return weights_from(trials, *shape), standard_quantiles(fair), len(trials)
