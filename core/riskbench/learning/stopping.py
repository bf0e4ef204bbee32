"""Early stopping, for models that improve in steps."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from riskbench.arrays import Floats, Ints
from riskbench.blocks import Chart, Series
from riskbench.learning.link import Link
from riskbench.tasks import Task

LEAST_GAIN = 0.001  # Of the gain so far: less than this is not worth the time.


@dataclass(frozen=True)
class Learning:
    kept: int  # Steps, such as trees or epochs.
    steps: Ints
    explained: Floats  # The share of inner held-out deviance removed after each of `steps`.

    @classmethod
    def fixed(cls, kept: int) -> Self:
        return cls(kept, np.arange(0), np.empty(0))

    @classmethod
    def watch(
        cls,
        task: Task,
        rate: Floats,
        weight: Floats,
        advance: Callable[[], Floats],
        stride: int,
        most_looks: int,
        patience: int,
    ) -> Self:
        """`advance` takes `stride` steps and gives the held-out rows' scores on the task's link.

        Scores are balanced before they are judged, as the final model's will be: on heavy tails
        their level drifts down, which must not stop a model that still orders risks better.
        """
        link, mean = Link(task.family), float(np.average(rate, weights=weight))

        def deviance(scores: Floats) -> float:
            rates = link.balanced(scores, weight, mean).rates(scores)
            return float(weight @ task.deviance(rate, rates))

        losses, best = [deviance(np.zeros(len(rate)))], 0
        while len(losses) <= min(best + patience + best // 10, most_looks):
            losses.append(deviance(advance()))
            if losses[-1] < losses[best] - LEAST_GAIN * (losses[0] - losses[best]):
                best = len(losses) - 1
        explained = 1 - np.array(losses) / (losses[0] or 1)
        return cls(best * stride, stride * np.arange(len(losses)), explained)

    def chart(self, unit: str) -> Iterator[Chart]:
        if len(self.steps):
            kept = self.steps == self.kept
            yield Chart(
                "Learning curve",
                [
                    Series("Inner held-out rows", self.steps, self.explained),
                    Series(
                        "Kept", self.steps[kept], self.explained[kept], kind="points", actual=True
                    ),
                ],
                x_label=unit,
                y_label="Deviance explained",
                y_format=".1%",
                caption="Learning stops once it no longer helps on training rows kept aside.",
            )
