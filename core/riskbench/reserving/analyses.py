"""The views of a reserving run."""

from functools import partial

from riskbench.plugins.contracts import Analysis
from riskbench.plugins.hooks import hook
from riskbench.reserving.reserves import Reserves
from riskbench.reserving.views import (
    amounts,
    back_test,
    cash_flows,
    diagnostics,
    overrides,
    projected,
    ranges,
)
from riskbench.reserving.views.choosing import MethodOptions, SegmentOptions


@hook
def riskbench_analyses() -> list[Analysis]:
    compare = partial(Analysis, step="compare", subject=Reserves)
    explain = partial(Analysis, step="explain", subject=Reserves, options=SegmentOptions)
    decide = partial(Analysis, step="decide", subject=Reserves, options=SegmentOptions)
    return [
        compare("reserves", "Reserves by origin", amounts.by_origin, options=SegmentOptions),
        compare("triangle-reserves", "Reserves by triangle", amounts.by_triangle),
        compare("back-tests", "Back-test", back_test.back_test),
        compare("last-diagonal", "Last diagonal", back_test.last_diagonal, options=SegmentOptions),
        compare("outcomes", "Later outcomes", back_test.outcomes),
        compare("suitability", "Suitability", projected.suitability),
        explain(
            "projection", "Projected development", projected.development, options=MethodOptions
        ),
        explain("link-residuals", "Residuals", diagnostics.residuals),
        explain("workings", "Inside each method", projected.workings),
        decide(
            "reserve-range",
            "Range of the reserve",
            ranges.distribution,
            options=ranges.RangeOptions,
        ),
        decide(
            "cash-flows", "Cash flows", cash_flows.cash_flows, options=cash_flows.CashFlowOptions
        ),
        decide("factors", "Link ratios and factors", overrides.factors),
        decide("tail-sensitivity", "Tail", diagnostics.tails),
        decide("priors", "Priors", overrides.priors),
        decide("overrides", "Overrides", overrides.record),
    ]
