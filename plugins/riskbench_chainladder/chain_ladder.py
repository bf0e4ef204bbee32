"""The chain ladder on paid amounts."""

import numpy as np

from riskbench import (
    Averaging,
    Exhibit,
    Floats,
    Pattern,
    Projection,
    ReservingContext,
    ReservingMethod,
    Triangles,
)
from riskbench_chainladder.assumptions import assumption_tests
from riskbench_chainladder.mack import mack_errors, one_year_errors
from riskbench_chainladder.suiting import warnings


class ChainLadder(ReservingMethod[Averaging]):
    id = "chain-ladder"
    label = "Chain ladder"
    summary = "Each origin develops as the earlier ones did, with Mack's standard error."
    options = Averaging
    default = True

    def project(
        self, triangles: Triangles, options: Averaging, context: ReservingContext
    ) -> Projection:
        pattern = context.pattern(options)
        se, total_se = mack_errors(pattern)
        exhibits = []
        if not context.brief and len(triangles.ages) > 1:
            exhibits.append(factor_exhibit(pattern, triangles))
            if not pattern.simple:
                exhibits.append(_one_year(pattern, triangles, se[..., -1], total_se))
            exhibits.append(assumption_tests(pattern, triangles.calendar))
        return Projection(
            pattern.completed,
            se=se,
            total_se=total_se,
            unsuitable=pattern.refusals(triangles),
            notes=[] if context.brief else warnings(pattern, triangles),
            exhibits=exhibits,
        )


def factor_exhibit(pattern: Pattern, triangles: Triangles) -> Exhibit:
    steps = len(triangles.ages) - 1
    return Exhibit(
        "Development factors",
        "From age",
        triangles.ages[:-1],
        {
            "Factor": pattern.factors[:, :steps],
            "To ultimate": pattern.to_ultimate[:, :steps],
            "Sigma": np.sqrt(pattern.variances),
            "Link ratios": pattern.used.sum(axis=1).astype(float),
        },
        caption="Sigma is Mack's measure of how far the link ratios scatter round their factor.",
        formats={"Factor": ".4f", "To ultimate": ".4f", "Sigma": ",.3f"},
    )


def _one_year(pattern: Pattern, triangles: Triangles, se: Floats, total_se: Floats) -> Exhibit:
    diagonals = max(1, 12 // triangles.months_per_age)
    return Exhibit(
        "One-year and ultimate standard errors",
        "Origin",
        [*triangles.origins, "Total"],
        {
            "Over one year": np.column_stack(one_year_errors(pattern, diagonals)),
            "To ultimate": np.column_stack([se, total_se]),
        },
        caption="How far the estimate may move in the next year (Merz and Wüthrich), beside how "
        "far the outcome may lie from it (Mack).",
        total_row=True,
    )
