"""The views of a reserving run."""

from functools import partial

from riskbench.options import Options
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
    view = partial(
        Analysis, subject=Reserves, needs="a method that finished and suits the triangle"
    )
    tested = "a back-test, and so a triangle with diagonals to hold out"
    compare = partial(view, step="compare")
    explain = partial(view, step="explain", options=SegmentOptions)
    decide = partial(view, step="decide", options=SegmentOptions)
    return [
        compare("reserves", "Reserves by origin", amounts.by_origin, options=SegmentOptions),
        compare(
            "triangle-reserves",
            "Reserves by triangle",
            amounts.by_triangle,
            needs="two triangles or more",
        ),
        compare("back-tests", "Back-test", back_test.back_test, needs=tested),
        compare(
            "last-diagonal",
            "Last diagonal",
            back_test.last_diagonal,
            options=SegmentOptions,
            needs=tested,
        ),
        compare(
            "outcomes",
            "Later outcomes",
            back_test.outcomes,
            needs="amounts later than the valuation date",
        ),
        compare("suitability", "Suitability", projected.suitability),
        explain(
            "projection", "Projected development", projected.development, options=MethodOptions
        ),
        explain(
            "link-residuals",
            "Residuals",
            diagnostics.residuals,
            needs="link ratios that are in use",
        ),
        explain("workings", "Inside each method", projected.workings),
        decide(
            "reserve-range",
            "Range of the reserve",
            ranges.distribution,
            options=ranges.RangeOptions,
            needs="a method that gives a range, such as Mack or the bootstrap",
        ),
        decide(
            "cash-flows", "Cash flows", cash_flows.cash_flows, options=cash_flows.CashFlowOptions
        ),
        decide("factors", "Link ratios and factors", overrides.factors),
        decide("tail-sensitivity", "Tail", diagnostics.tails),
        decide("priors", "Priors", overrides.priors),
        decide(
            "overrides",
            "Overrides",
            overrides.record,
            options=Options,
        ),
    ]
