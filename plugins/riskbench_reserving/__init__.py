"""Reserving methods that learn: from a Bayesian model, from other triangles, from back-tests."""

from typing import Any

from riskbench import ReservingMethod, hook
from riskbench_reserving.blend import Blend
from riskbench_reserving.link_ratio_ml import LinkRatioLearning
from riskbench_reserving.pooled import Pooled
from riskbench_reserving.settlement_rate import SettlementRate


@hook
def riskbench_reserving_methods() -> list[ReservingMethod[Any]]:
    return [SettlementRate(), LinkRatioLearning(), Pooled(), Blend()]
