"""The extreme learning machine: a network whose hidden layer is drawn at random and left alone."""

from typing import Any

from riskbench import Context, Fitted, Model, Train, hook
from riskbench_elm.options import ElmOptions


class Elm(Model[ElmOptions]):
    id = "elm"
    label = "ELM"
    summary = "Extreme learning machine: a quick network with a random hidden layer."
    options = ElmOptions
    default = True

    def fit(self, train: Train, options: ElmOptions, context: Context) -> Fitted:
        from riskbench_elm.machine import fit_elm

        return fit_elm(train, options, context.seed)


@hook
def riskbench_models() -> list[Model[Any]]:
    return [Elm()]
