"""Trains a network on each of several inner samples, stops them together, and averages them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from riskbench import (
    Block,
    Floats,
    Inputs,
    Ints,
    Learning,
    Link,
    Note,
    Rows,
    Train,
    chances,
    events,
    inner_splits,
    reliance_chart,
    thinned,
)
from riskbench_mlp import kernels
from riskbench_mlp.options import MlpOptions

BATCH = 16_384  # Rows turned into inputs at a time.
MOST_ROWS = 500_000  # Inputs are held in memory, and one layer gains little from more.
MOST_LOOKS, LEAST_STEPS = 200, 12


@dataclass(frozen=True)
class FittedMlp:
    inputs: Inputs
    networks: kernels.Singles
    unit: float  # Of the networks' outputs.
    link: Link
    learning: Learning

    def scores(self, arrays: list[NDArray[Any]], index: Ints) -> Floats:
        scores = np.zeros(len(index))
        for first in range(0, len(index), BATCH):
            lines = _lines(self.inputs, arrays, index[first : first + BATCH])
            for network in self.networks:
                scores[first : first + BATCH] += kernels.outputs(
                    network, lines, np.arange(len(lines))
                )
        return scores * self.unit / max(len(self.networks), 1)

    def predict(self, rows: Rows) -> Floats:
        return self.link.rates(self.scores(self.inputs.columns.arrays(rows), np.arange(len(rows))))

    def explain(self, train: Train) -> Iterator[Block]:
        if not self.learning.kept:
            yield Note(
                "Training never improved on the mean, so every risk gets the same prediction."
            )
            return
        yield Note(
            f"Networks averaged: {len(self.networks)}, each with {self.networks.shape[2]} hidden "
            f"units and trained for {self.learning.kept:,} epochs."
        )
        yield from reliance_chart({"": self}, train)
        yield from self.learning.chart("Epochs")


class Run:
    """One network, learning from some of the sampled rows and watching the others."""

    def __init__(
        self, lesson: "Lesson", split: tuple[Ints, Ints], rng: np.random.Generator
    ) -> None:
        self.lesson, self.rng, self.steps = lesson, rng, 0
        self.learn, self.check = split
        width = lesson.lines.shape[1]
        self.state = np.zeros((4, width + 3, lesson.hidden), dtype=np.float32)
        # Output weights start at zero, so that an untrained network predicts the mean.
        self.state[:2, : width + 1] = rng.normal(0, lesson.spread, (width + 1, lesson.hidden))

    def train(self, epochs: int) -> None:
        lesson = self.lesson
        order = self.rng.permuted(np.tile(self.learn, (epochs, 1)), axis=1).ravel()
        self.steps = kernels.descend(
            self.state, lesson.lines, lesson.rate, lesson.weight, order, lesson.batch, self.steps,
            lesson.loss, lesson.pace,
        )  # fmt: skip

    def held_out(self) -> Floats:
        return kernels.outputs(self.state[1], self.lesson.lines, self.check)


class Lesson:
    """What the runs share: the sampled rows, on a standard scale, and the pace of learning."""

    def __init__(
        self, train: Train, lines: kernels.Singles, index: Ints, weight: Floats, options: MlpOptions
    ) -> None:
        task, rate = train.task, train.rate[index]
        self.lines, self.weight, self.unit = lines, weight / weight.mean(), 1.0
        if task.family == "gaussian":
            self.unit = float(train.rate.std()) or 1.0
            self.rate, self.loss = (rate - train.mean) / self.unit, (kernels.IDENTITY, 0.0, 0.0)
        elif task.per_unit:
            self.rate, self.loss = rate / train.mean, (kernels.LOG, float(task.power), 0.0)
        else:
            self.rate, self.loss = rate, (kernels.LOGIT, 0.0, Link.centred(train).shift)
        self.hidden = options.hidden or (16 if events(train) < 500 else 32)
        self.spread = 1 / np.sqrt(train.features.shape[1] + 1)
        self.batch = int(np.clip(len(index) // 16, min(len(index), 32), 256))
        steps = len(index) / self.batch
        self.stride = int(np.ceil(LEAST_STEPS / steps))  # Epochs between looks.
        self.pace = (options.learning_rate, options.decay, max(5.0, steps))


def fit_mlp(train: Train, options: MlpOptions, seed: int) -> FittedMlp:
    inputs, arrays = Inputs.learn(train, seed)
    rng = np.random.default_rng(seed)
    index, weight = thinned(train, chances(train, 3, MOST_ROWS), seed)
    parts = np.array_split(index, len(index) // BATCH + 1)
    lines = np.vstack([_lines(inputs, arrays, part) for part in parts])
    lesson = Lesson(train, lines, index, weight, options)
    if options.epochs:
        runs = [Run(lesson, (np.arange(len(index)), np.arange(0)), rng)]
        for _ in range(options.epochs):
            runs[0].train(1)
        networks, learning = np.array([runs[0].state[1]]), Learning.fixed(options.epochs)
    else:
        splits = inner_splits(train, seed, holdouts=3, parts=10)
        within = [
            [np.flatnonzero(np.isin(index, rows, kind="table")) for rows in s] for s in splits
        ]
        runs = [Run(lesson, (learn, check), rng) for learn, check in within]
        networks, learning = _stopped_early(runs, train, index, weight, lesson)
    fitted = FittedMlp(inputs, networks, lesson.unit, Link(train.task.family), learning)
    scores = fitted.scores(arrays, np.arange(len(train)))
    return replace(fitted, link=fitted.link.balanced(scores, train.weight, train.mean))


def _stopped_early(
    runs: list[Run], train: Train, index: Ints, weight: Floats, lesson: Lesson
) -> tuple[kernels.Singles, Learning]:
    history = [np.array([run.state[1] for run in runs])]
    if not runs:
        return history[0], Learning.fixed(0)

    def advance() -> Floats:
        for run in runs:
            run.train(lesson.stride)
        history.append(np.array([run.state[1] for run in runs]))
        return lesson.unit * np.concatenate([run.held_out() for run in runs])

    check = np.concatenate([run.check for run in runs])
    rate = train.rate[index[check]]
    learning = Learning.watch(
        train.task, rate, weight[check], advance, lesson.stride, MOST_LOOKS, patience=6
    )
    return history[learning.kept // lesson.stride], learning


def _lines(inputs: Inputs, arrays: list[NDArray[Any]], index: Ints) -> kernels.Singles:
    return inputs.matrix(arrays, index).astype(np.float32)
