"""Gradient-boosted trees, grown by LightGBM."""

from typing import Any

from riskbench import Context, Fitted, Model, Train, hook
from riskbench_boosting.options import BoostingOptions


class Boosting(Model[BoostingOptions]):
    id = "boosting"
    label = "Boosting"
    summary = "Many small trees, each correcting the last. Often the most accurate on large books."
    options = BoostingOptions
    default = True

    def fit(self, train: Train, options: BoostingOptions, context: Context) -> Fitted:
        from riskbench_boosting.training import boost

        return boost(train, options, context)


@hook
def riskbench_models() -> list[Model[Any]]:
    return [Boosting()]
