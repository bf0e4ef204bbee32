"""The models inside a blend or stack, and what they predict for rows they did not see."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from riskbench import (
    Block,
    Context,
    Fitted,
    Floats,
    HeatMap,
    Ints,
    Link,
    Rows,
    Train,
    events,
    inner_splits,
    reliance_chart,
)

ENOUGH_EVENTS = 1_500  # To weigh a few members. Each further inner fold refits them all.
AMPLE_ROWS, AMPLE_EVENTS = 2_500_000, 50_000
TOLERANCE = 0.005  # An imbalance this small is left, so that a blend stays a plain average.


@dataclass(frozen=True)
class Members:
    labels: tuple[str, ...]
    models: tuple[Fitted, ...]

    @classmethod
    def fit(cls, train: Train, context: Context) -> Self:
        labels = tuple(context.label(name) for name in context.members)
        return cls(labels, tuple(context.fit(name, train) for name in context.members))

    @property
    def scores(self) -> list[bool]:
        """Which of them only rank risks."""
        return [bool(getattr(model, "ranks_only", False)) for model in self.models]

    def predict(self, rows: Rows) -> Floats:
        """A line for each member."""
        return np.array([model.predict(rows) for model in self.models], dtype=float)

    def explain(self, train: Train) -> Iterator[Block]:
        sample = train.rows().take(np.arange(0, len(train), len(train) // 20_000 + 1))
        predicted = self.predict(sample)
        predicted[np.ptp(predicted, axis=1) == 0] = np.nan
        yield HeatMap(
            "Correlation of the members",
            np.corrcoef(predicted),
            rows=self.labels,
            columns=self.labels,
            x_label="Member",
            y_label="Member",
            format=".2f",
            caption="Of their training predictions. A blend gains most from members that differ.",
        )
        yield from reliance_chart(dict(zip(self.labels, self.models, strict=True)), train)


def held_out(train: Train, context: Context) -> tuple[Train, Floats]:
    """Inner held-out rows, and each member's predictions for them from a fit to the others."""
    train = _ample_part(train)
    folds = math.ceil(5 * ENOUGH_EVENTS / events(train))
    checks: list[Ints] = [np.arange(0)]
    predicted = [np.empty((len(context.members), 0))]
    for learn, check in inner_splits(train, context.seed)[:folds]:
        checks.append(check)
        predicted.append(Members.fit(train.take(learn), context).predict(train.rows().take(check)))
    return train.take(np.concatenate(checks)), np.hstack(predicted)


def balancing(fitted: Fitted, train: Train) -> Link:
    """The link whose shift brings a model's predictions into line with the training experience."""
    plain, part = Link(train.task.family), _ample_part(train)
    rates = fitted.predict(part.rows())
    if abs(np.average(rates, weights=part.weight) - train.mean) <= TOLERANCE * abs(train.mean):
        return plain
    if part is not train:
        rates = fitted.predict(train.rows())
    return plain.balanced(plain.scores(rates), train.weight, train.mean)


def _ample_part(train: Train) -> Train:
    """A huge book's random part that is still ample for settling a few weights."""
    parts = min(len(train) // AMPLE_ROWS, events(train) // AMPLE_EVENTS)
    return train.take(next(train.folds(parts, 0))[1]) if parts > 1 else train
