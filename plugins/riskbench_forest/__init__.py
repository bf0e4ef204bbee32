"""Random forests, single trees and model trees, all from one tree grower."""

from typing import Any

from riskbench import Analysis, Context, Fitted, Model, Train, hook
from riskbench_forest.options import ForestOptions, ModelTreeOptions, TreeOptions


class Forest(Model[ForestOptions]):
    id = "forest"
    label = "Random forest"
    summary = "The average of many deep trees, each grown on a resample. Needs little tuning."
    options = ForestOptions
    default = True

    def fit(self, train: Train, options: ForestOptions, context: Context) -> Fitted:
        from riskbench_forest.forest import plant

        return plant(train, options, context.seed, context.threads)


class SingleTree(Model[TreeOptions]):
    id = "tree"
    label = "Regression tree"
    summary = "One small tree that anyone can read: a few segments, each with its own rate."
    options = TreeOptions

    def fit(self, train: Train, options: TreeOptions, context: Context) -> Fitted:
        from riskbench_forest.single import fit_tree

        return fit_tree(train, options, context.seed)


class ModelTree(Model[ModelTreeOptions]):
    id = "m5"
    label = "M5 model tree"
    summary = "A tree with a linear model in each leaf, printed as rules."
    options = ModelTreeOptions

    def fit(self, train: Train, options: ModelTreeOptions, context: Context) -> Fitted:
        from riskbench_forest.m5 import fit_model_tree

        return fit_model_tree(train, options, context.seed)


@hook
def riskbench_models() -> list[Model[Any]]:
    return [Forest(), SingleTree(), ModelTree()]


@hook
def riskbench_analyses() -> list[Analysis]:
    from riskbench_forest.analyses import ANALYSES

    return ANALYSES
