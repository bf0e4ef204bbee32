"""Random forests, single trees and model trees, all from one tree grower."""

from typing import Any

from riskbench import Context, Fitted, Model, Train, hook
from riskbench_forest.options import ForestOptions


class Forest(Model[ForestOptions]):
    id = "forest"
    label = "Random forest"
    summary = "The average of many deep trees, each grown on a resample. Needs little tuning."
    options = ForestOptions
    default = True

    def fit(self, train: Train, options: ForestOptions, context: Context) -> Fitted:
        from riskbench_forest.forest import plant

        return plant(train, options, context.seed)


@hook
def riskbench_models() -> list[Model[Any]]:
    return [Forest()]
