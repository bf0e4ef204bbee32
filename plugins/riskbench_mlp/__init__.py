"""A neural network with one hidden layer, trained by back-propagation."""

from typing import Any

from riskbench import Context, Fitted, Model, Train, hook
from riskbench_mlp.options import MlpOptions


class Mlp(Model[MlpOptions]):
    id = "mlp"
    label = "Neural network"
    summary = "One hidden layer trained by back-propagation: smooth curves and interactions."
    options = MlpOptions

    def fit(self, train: Train, options: MlpOptions, context: Context) -> Fitted:
        from riskbench_mlp.training import fit_mlp

        return fit_mlp(train, options, context.seed)


@hook
def riskbench_models() -> list[Model[Any]]:
    return [Mlp()]
