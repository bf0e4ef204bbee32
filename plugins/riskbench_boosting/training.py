"""Boosts on several inner samples in step, stops them together, and averages them."""

from typing import Any

import lightgbm
import numpy as np
from numpy.typing import NDArray

from riskbench import (
    Bins,
    Context,
    Floats,
    Ints,
    Link,
    Train,
    chances,
    inner_splits,
    thinned,
)
from riskbench_boosting.fitted import FittedBoosting
from riskbench_boosting.options import BoostingOptions
from riskbench_boosting.settings import X, settings
from riskbench_boosting.trees import Trees

STRIDE = 5  # Trees between looks at the held-out rows.
MOST_TREES = 2_000


class Run:
    """One LightGBM model, learning from a sample of some rows and watching the others."""

    def __init__(
        self, train: Train, codes: Ints, split: tuple[Ints, Ints], parameters: dict[str, Any]
    ) -> None:
        self.centre, self.unit = _standard(train)
        rng = np.random.default_rng(parameters["seed"])
        index, weight = thinned(train, chances(train, X["q"]), rng)
        sampled = np.zeros(len(train))
        sampled[index] = weight / train.weight.mean()
        learn, check = (rows[sampled[rows] > 0] for rows in split)
        self.rate, self.weight = train.rate[check], sampled[check]
        start = Link(train.task.family).scores((train.mean - self.centre) / self.unit)

        def dataset(rows: Ints, reference: lightgbm.Dataset | None) -> lightgbm.Dataset:
            return lightgbm.Dataset(
                _matrix(codes[:, rows]),
                (train.rate[rows] - self.centre) / self.unit,
                reference,
                weight=sampled[rows],
                init_score=np.full(len(rows), start),
                params=parameters,
            )

        learning = dataset(learn, None)
        self.booster = lightgbm.Booster(parameters, learning)
        if len(check):
            self.booster.add_valid(dataset(check, learning), "check")

    def grow(self, trees: int) -> None:
        for _ in range(trees):
            self.booster.update()

    def held_out(self) -> Floats:
        """The rates that the trees so far give to the rows being watched."""
        seen = [np.empty(0)]

        def look(predicted: Floats, _: lightgbm.Dataset) -> tuple[str, float, bool]:
            seen.append(self.centre + self.unit * predicted)
            return "", 0.0, False

        self.booster.eval_valid(look)
        return seen[-1]


def boost(train: Train, options: BoostingOptions, context: Context) -> FittedBoosting:
    bins, codes = Bins.learn(train, context.seed)
    parameters = settings(train, bins, options) | {"num_threads": context.threads}
    splits = inner_splits(train, context.seed, X["runs"], X["folds"])
    if options.trees:
        splits = [(np.arange(len(train)), np.arange(0))]
    if not (np.ptp(train.rate) and np.ptp(codes, axis=1).any()):
        splits = []
    runs = [
        Run(train, codes, split, parameters | {"seed": (context.seed + number) % 2**31})
        for number, split in enumerate(splits)
    ]
    rounds, curve = _grow(runs, train, options.trees) if runs else (0, np.empty(0))
    boosters = [run.booster for run in runs if rounds]
    gaussian = train.task.family == "gaussian"
    trees = Trees.parse(
        [booster.model_to_string(rounds) for booster in boosters],
        (_standard(train)[1] if gaussian else 1) / max(len(runs), 1),
        np.median(codes[:, :: len(train) // 10_000 + 1], axis=1),
    )
    link = Link(train.task.family, float(Link(train.task.family).scores(train.mean)))
    if options.balance:
        link = link.balanced(trees.scores(codes, bins.sizes), train.weight, train.mean)
    gains = sum((b.feature_importance("gain", rounds) for b in boosters), np.zeros(len(codes)))
    return FittedBoosting(bins, trees, link, len(runs), rounds, gains, curve)


def _grow(runs: list[Run], train: Train, trees: int | None) -> tuple[int, Floats]:
    """The number of trees to keep, and the share of held-out deviance removed at each look."""
    if trees:
        runs[0].grow(trees)
        return trees, np.empty(0)
    rate = np.concatenate([run.rate for run in runs])
    weight = np.concatenate([run.weight for run in runs])
    link, mean = Link(train.task.family), float(np.average(rate, weights=weight))

    def deviance() -> float:
        # The level drifts down on heavy tails. Balancing mends that, so it must not stop a run.
        scores = link.scores(np.concatenate([run.held_out() for run in runs]))
        rates = link.balanced(scores, weight, mean).rates(scores)
        return float(weight @ train.task.deviance(rate, rates))

    losses, best = [deviance()], 0
    while len(losses) - best <= 3 + best // 10 and len(losses) * STRIDE <= MOST_TREES:
        for run in runs:
            run.grow(STRIDE)
        losses.append(deviance())
        if losses[-1] < losses[best] - X["tol"] * (losses[0] - losses[best]):
            best = len(losses) - 1
    explained = 1 - np.array(losses) / (losses[0] or 1)
    counts = STRIDE * np.arange(len(losses))
    return best * STRIDE, np.interp(np.arange(counts[-1] + 1), counts, explained)


def _standard(train: Train) -> tuple[float, float]:
    """A centre and a unit for the rate, since LightGBM holds it in single precision."""
    if train.task.family == "gaussian":
        return train.mean, float(train.rate.std())
    return 0, train.mean if train.task.per_unit else 1


def _matrix(codes: Ints) -> NDArray[np.float32]:
    matrix = np.ascontiguousarray(codes.T, dtype=np.float32)
    matrix[matrix == 0] = np.nan
    return matrix
