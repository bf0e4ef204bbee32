"""Boosts on several inner samples in step, stops them together, and averages them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from riskbench import (
    Bins,
    Context,
    Floats,
    Ints,
    Learning,
    Link,
    Train,
    chances,
    inner_splits,
    thinned,
)
from riskbench_boosting.fitted import FittedBoosting
from riskbench_boosting.library import Booster, Dataset
from riskbench_boosting.options import BoostingOptions
from riskbench_boosting.settings import settings
from riskbench_boosting.trees import Trees

STRIDE = 5  # Trees between looks at the held-out rows.
MOST_TREES = 2_000
QUIET_PER_CLAIM = 3


class Run:
    """One LightGBM model, learning from a sample of some rows and watching the others."""

    def __init__(
        self,
        train: Train,
        codes: Ints,
        chance: Floats,
        split: tuple[Ints, Ints],
        parameters: dict[str, Any],
    ) -> None:
        index, weight = thinned(train, chance, parameters["seed"])
        sampled = np.zeros(len(train))
        sampled[index] = weight / train.weight.mean()
        learn, check = (rows[sampled[rows] > 0] for rows in split)
        self.rate, self.weight = train.rate[check], sampled[check]
        centre, unit = _standard(train)
        start = Link(train.task.family).scores((train.mean - centre) / unit)
        dataset = Dataset(
            _matrix(codes, learn),
            (train.rate[learn] - centre) / unit,
            weight=sampled[learn],
            init_score=np.full(len(learn), start),
            params=parameters,
        )
        self.booster = Booster(parameters, dataset)
        self.watched, self.scores = _matrix(codes, check), np.full(len(check), start)

    def grow(self, trees: int) -> Floats:
        """Add trees, and give the scores of the rows being watched."""
        before = self.booster.current_iteration()
        for _ in range(trees):
            self.booster.update()
        if len(self.watched):
            threads = self.booster.params["num_threads"]
            self.scores += self.booster.predict(
                self.watched, before, raw_score=True, num_threads=threads
            )
        return self.scores


def boost(train: Train, options: BoostingOptions, context: Context) -> FittedBoosting:
    bins, codes = Bins.learn(train, context.seed)
    parameters = settings(train, bins, options) | {"num_threads": context.threads}
    chance = chances(train, QUIET_PER_CLAIM, codes=codes)
    runs = [
        Run(train, codes, chance, split, parameters | {"seed": (context.seed + number) % 2**31})
        for number, split in enumerate(_splits(train, codes, options, context.seed))
    ]
    unit = _standard(train)[1] if train.task.family == "gaussian" else 1
    learning = _learn(runs, train, options.trees, unit)
    boosters = [run.booster for run in runs if learning.kept]
    trees = Trees.parse(
        [booster.model_to_string(learning.kept) for booster in boosters],
        scale=unit / max(len(runs), 1),
        medians=np.median(codes[:, :: len(train) // 10_000 + 1], axis=1),
    )
    link = Link.centred(train)
    if options.balance:
        link = link.balanced(trees.scores(codes, bins.sizes), train.weight, train.mean)
    gains = [booster.feature_importance("gain", learning.kept) for booster in boosters]
    return FittedBoosting(bins, trees, link, len(runs), learning, sum(gains, np.zeros(len(codes))))


def _splits(
    train: Train, codes: Ints, options: BoostingOptions, seed: int
) -> list[tuple[Ints, Ints]]:
    if not (np.ptp(train.rate) and np.ptp(codes, axis=1).any()):
        return []
    if options.trees:
        return [(np.arange(len(train)), np.arange(0))]
    return inner_splits(train, seed, holdouts=3, parts=10)


def _learn(runs: list[Run], train: Train, trees: int | None, unit: float) -> Learning:
    if not runs:
        return Learning.fixed(0)
    if trees:
        runs[0].grow(trees)
        return Learning.fixed(trees)
    return Learning.watch(
        train.task,
        np.concatenate([run.rate for run in runs]),
        np.concatenate([run.weight for run in runs]),
        lambda: unit * np.concatenate([run.grow(STRIDE) for run in runs]),
        STRIDE,
        MOST_TREES // STRIDE,
        patience=3,
    )


def _matrix(codes: Ints, rows: Ints) -> NDArray[np.float32]:
    matrix = np.ascontiguousarray(codes.take(rows, axis=1).T, dtype=np.float32)
    matrix[matrix == 0] = np.nan
    return matrix


def _standard(train: Train) -> tuple[float, float]:
    """A centre and a unit for the rate, since LightGBM holds it in single precision."""
    if train.task.family == "gaussian":
        return train.mean, float(train.rate.std())
    return 0, train.mean if train.task.per_unit else 1
