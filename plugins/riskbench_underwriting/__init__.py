"""Underwriting decisions: which risks to decline, how to band the rest, and what stress does."""

from functools import partial

from riskbench import Analysis, Results, hook
from riskbench_underwriting.options import Underwriting
from riskbench_underwriting.selection import Selection, risk_selection
from riskbench_underwriting.views import underwriting


@hook
def riskbench_analyses() -> list[Analysis]:
    decide = partial(Analysis, step="decide", subject=Results)
    return [
        decide(
            "risk-selection",
            "Risk selection",
            risk_selection,
            options=Selection,
            needs="a premium column, and claim amounts as the target or as Losses",
            order=20,
        ),
        decide(
            "underwriting",
            "Bands and stress tests",
            underwriting,
            options=Underwriting,
            order=30,
            on_request=True,
        ),
    ]
