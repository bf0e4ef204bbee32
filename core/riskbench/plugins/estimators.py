"""Makes a model of any scikit-learn estimator."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from riskbench.arrays import Floats
from riskbench.comparing.memory import require_free
from riskbench.learning.inputs import Inputs
from riskbench.learning.link import Link
from riskbench.plugins.context import Context
from riskbench.plugins.contracts import Model, OptionsT
from riskbench.rows import Rows, Train
from riskbench.tasks import Task

FLOOR = 0.01  # Of the mean. A rate of zero would make the deviance infinite.


@dataclass(frozen=True)
class FittedEstimator:
    inputs: Inputs
    estimator: Any
    limits: tuple[float, float]
    link: Link

    def predict(self, rows: Rows) -> Floats:
        return self.link.rates(
            self.scores(self.inputs.matrix(self.inputs.columns.arrays(rows), np.arange(len(rows))))
        )

    def scores(self, matrix: Floats) -> Floats:
        if hasattr(self.estimator, "predict_proba"):
            rates = self.estimator.predict_proba(matrix)[:, 1]
        else:
            rates = self.estimator.predict(matrix)
        return Link(self.link.family).scores(np.clip(np.asarray(rates, dtype=float), *self.limits))


class Estimator(Model[OptionsT]):
    """The estimator is given standardised numbers with no blanks, and must take `sample_weight`.

    Its predictions are kept inside the task's domain and balanced on the training rows.
    """

    @abstractmethod
    def estimator(self, task: Task, options: OptionsT, context: Context) -> Any:
        """A new, unfitted regressor, or for the claim task a classifier."""

    def fit(self, train: Train, options: OptionsT, context: Context) -> FittedEstimator:
        inputs, arrays = Inputs.learn(train, context.seed)
        cells = len(train) * len(inputs.owners)
        require_free(16 * cells, "Its matrix of inputs", "Filter the rows, or use fewer features.")
        matrix, family = inputs.matrix(arrays, np.arange(len(train))), train.task.family
        estimator = self.estimator(train.task, options, context)
        estimator.fit(matrix, train.rate, sample_weight=train.weight / train.weight.mean())
        low = -np.inf if family == "gaussian" else FLOOR * train.mean
        high = 1 - FLOOR * (1 - train.mean) if family == "binomial" else np.inf
        fitted = FittedEstimator(inputs, estimator, (low, high), Link(family))
        return replace(
            fitted, link=fitted.link.balanced(fitted.scores(matrix), train.weight, train.mean)
        )
