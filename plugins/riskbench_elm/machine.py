"""Fits the output weights of an extreme learning machine (Huang, Zhu and Siew 2006).

They minimise mean deviance + penalty × Σ weight², on the task's link, by Newton's method: each step
is a weighted ridge regression, and for squared error the first is exact.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from riskbench import (
    Block,
    Chart,
    Floats,
    Inputs,
    Ints,
    Link,
    Note,
    Rows,
    Series,
    Train,
    chances,
    events,
    reliance_chart,
    thinned,
)
from riskbench_elm.layer import Arrays, Layer
from riskbench_elm.options import ElmOptions

PENALTIES = np.geomspace(1e3, 1e-6, 28)
MOST_STEPS = 25


@dataclass(frozen=True)
class FittedElm:
    layer: Layer
    weights: Floats
    limits: tuple[float, float]  # Of the output: a little beyond those of the training rows.
    link: Link
    penalty: float
    curve: Floats  # The share of inner held-out squared error removed, at each of PENALTIES.

    def predict(self, rows: Rows) -> Floats:
        arrays = self.layer.inputs.columns.arrays(rows)
        outputs = self.layer.outputs(arrays, np.arange(len(rows)), self.weights)
        return self.link.rates(outputs.clip(*self.limits))

    def explain(self, train: Train) -> Iterator[Block]:
        yield Note(
            f"{len(self.weights):,} random hidden units, with a ridge penalty of "
            f"{self.penalty:.3g} on their output weights."
        )
        yield from reliance_chart({"": self}, train)
        if len(self.curve):
            shown = self.curve > -max(self.curve.max(), 0.01)
            yield Chart(
                "Choice of penalty",
                [
                    Series("Inner held-out rows", PENALTIES[shown], self.curve[shown]),
                    Series(
                        "Chosen", [self.penalty], [self.curve.max()], kind="points", actual=True
                    ),
                ],
                x_label="Ridge penalty",
                y_label="Squared error explained",
                y_format=".1%",
                log_x=True,
                caption="To the left of the peak the network fits noise; to the right it is flat.",
            )


@dataclass(frozen=True)
class Sample:
    """The rows that the output weights are fitted to. The last weight is the intercept."""

    train: Train
    layer: Layer
    arrays: Arrays
    link: Link  # Gives the mean at an output of zero.

    def moments(self, index: Ints, weight: Floats, outputs: Floats) -> Floats:
        """Σ w a aᵀ for a = (hidden units, 1, working residual), with Fisher's weights w."""
        size = len(self.layer.biases)
        fisher, residual = self.working(index, weight, outputs)
        moments, root = np.zeros((size + 2, size + 2)), np.sqrt(fisher)
        for part, hidden in self.layer.batches(self.arrays, index):
            lines = np.vstack([hidden.T, np.ones(len(hidden)), residual[part]])
            lines *= root[part]
            moments += lines @ lines.T
        return moments

    def working(self, index: Ints, weight: Floats, outputs: Floats) -> tuple[Floats, Floats]:
        task, rates = self.train.task, self.link.rates(outputs)
        slope = self.link.slope(rates)
        fisher = rates ** (2 - task.power) if task.per_unit else slope
        return weight * fisher, (self.train.rate[index] - rates) / slope

    def outputs(self, index: Ints, weights: Floats) -> Floats:
        return self.layer.outputs(self.arrays, index, weights[:-1]) + float(weights[-1])


def fit_elm(train: Train, options: ElmOptions, seed: int) -> FittedElm:
    inputs, arrays = Inputs.learn(train, seed)
    size = options.hidden or int(np.clip(8 * np.sqrt(events(train)), 40, 256))
    layer = Layer.draw(inputs, arrays, len(train), size, options.activation, seed)
    sample = Sample(train, layer, arrays, Link.centred(train))
    index, weight = thinned(train, chances(train, 3), seed)
    sampled = np.zeros(len(train))
    sampled[index] = weight
    checks = (check[sampled[check] > 0] for _, check in train.folds(5, seed))
    folds = [sample.moments(rows, sampled[rows], np.zeros(len(rows))) for rows in checks]
    penalty, curve = options.penalty, np.empty(0)
    if penalty is None:
        curve = _explained(folds)
        penalty = float(PENALTIES[curve.argmax()])
    weights = _newton(sample, index, weight, np.sum(folds, axis=0), penalty)
    outputs = layer.outputs(arrays, np.arange(len(train)), weights[:-1])
    margin = 0.1 * np.ptp(outputs)
    limits = (float(outputs.min() - margin), float(outputs.max() + margin))
    link = Link(train.task.family).balanced(outputs, train.weight, train.mean)
    return FittedElm(layer, weights[:-1], limits, link, penalty, curve)


def _ridge(moments: Floats, strengths: Floats, start: Floats | None = None) -> Floats:
    """For each strength, the step that minimises squared error + strength × |start + step|²."""
    mass, means = moments[-2, -2], moments[-2] / moments[-2, -2]
    centred = moments - mass * np.outer(means, means)
    values, vectors = np.linalg.eigh(centred[:-2, :-2])
    pull = centred[:-2, -1:] - (0 if start is None else start[:-1, None] * strengths)
    curvature = values[:, None] + strengths
    # Directions with no curvature are left at zero, which at no penalty is the pseudoinverse.
    curvature[curvature <= 1e-12 * max(values[-1], mass)] = np.inf
    slopes = vectors @ (vectors.T @ pull / curvature)
    return np.vstack([slopes, means[-1] - means[:-2] @ slopes])


def _explained(folds: list[Floats]) -> Floats:
    """Cross-validates the first Newton step at every penalty, from the folds' moments alone."""
    whole, errors = np.sum(folds, axis=0), np.zeros(len(PENALTIES))
    for fold in folds:
        if (mass := whole[-2, -2] - fold[-2, -2]) > 0:
            lines = np.vstack([_ridge(whole - fold, PENALTIES * mass), -np.ones(len(PENALTIES))])
            errors += np.sum(lines * (fold @ lines), axis=0)
    return 1 - errors / errors[0] if errors[0] > 0 else np.zeros(len(PENALTIES))


def _newton(sample: Sample, index: Ints, weight: Floats, moments: Floats, penalty: float) -> Floats:
    task, rate, strength = sample.train.task, sample.train.rate[index], penalty * moments[-2, -2]
    weights, outputs = np.zeros(len(moments) - 1), np.zeros(len(index))
    if task.family == "gaussian":
        return _ridge(moments, np.array([strength]))[:, 0]

    def loss(weights: Floats, outputs: Floats) -> float:
        deviance = weight @ task.deviance(rate, sample.link.rates(outputs))
        return float(deviance + strength * weights[:-1] @ weights[:-1])

    first = last = loss(weights, outputs)
    for _ in range(MOST_STEPS):
        step = _ridge(moments, np.array([strength]), weights)[:, 0]
        change = sample.outputs(index, step)
        shares = 0.5 ** np.arange(12)
        share = next(
            (s for s in shares if loss(weights + s * step, outputs + s * change) < last), 0
        )
        weights, outputs = weights + share * step, outputs + share * change
        before, last = last, loss(weights, outputs)
        if before - last <= 0.005 * (first - last):
            break
        moments = sample.moments(index, weight, outputs)
    return weights
