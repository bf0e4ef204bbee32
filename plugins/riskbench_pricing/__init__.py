"""From claims by cover to a net risk premium, and on to the gross premium."""

from typing import Any

from riskbench import Analysis, Model, Results, hook
from riskbench_pricing.frequency_severity import FrequencySeverity
from riskbench_pricing.gross import gross_premium
from riskbench_pricing.loadings import Loadings


@hook
def riskbench_models() -> list[Model[Any]]:
    return [FrequencySeverity()]


@hook
def riskbench_analyses() -> list[Analysis]:
    return [
        Analysis(
            "gross-premium",
            "Gross premium",
            gross_premium,
            step="decide",
            subject=Results,
            options=Loadings,
            needs="the pure-premium task",
            order=10,
        )
    ]
