"""The GLM against glum on one design: fremtpl2 with every numeric feature in bands.

Both are handed the same factors, and both fit and predict on one thread, as a worker does.
Riskbench also gives standard errors, tests and AIC. The gap is how far their predictions differ.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from glum import GeneralizedLinearRegressor, TweedieDistribution
from threadpoolctl import threadpool_limits
from timing import SHARED, best_of, ratio

from riskbench import TASKS, Context, Train

FEATURES = [
    "Area",
    "BonusMalus",
    "Density",
    "DrivAge",
    "Region",
    "VehAge",
    "VehBrand",
    "VehGas",
    "VehPower",
]
BANDS = {"numeric": "bands", "pieces": 20, "balance": False, "thin": 0}
TARGETS = {
    "frequency": ("ClaimNb", "Exposure"),
    "severity": ("ClaimTotal", "ClaimNb"),
    "pure-premium": ("ClaimTotal", "Exposure"),
}


def book(task):
    target, weight = TARGETS[task]
    frame = pd.read_parquet(SHARED / "policies" / "fremtpl2.parquet")
    frame = frame[frame[weight] > 0].reset_index(drop=True)
    kinds = {name: float if frame[name].dtype.kind in "fiu" else "category" for name in FEATURES}
    weights = frame[weight].to_numpy(float)
    return Train(
        features=frame[FEATURES].astype(kinds),
        weight=weights,
        rate=frame[target].to_numpy(float) / weights,
        task=TASKS[task],
    )


def factors(fitted, train):
    """The fitted model's own bands and levels, as glum's input."""
    axes = [term.grid[0] for term in fitted.rating.terms]
    return pd.DataFrame(
        {axis.feature: pd.Categorical(axis.locate(train)).rename_categories(str) for axis in axes}
    )


def peer_fit(task, frame, train, **settings):
    family = TweedieDistribution(task.power) if task.family == "tweedie" else task.family
    model = GeneralizedLinearRegressor(family=family, link="log", drop_first=True, **settings)
    return model.fit(frame, train.rate, sample_weight=train.weight)


def compare(task):
    train, context = book(task), Context()
    fitted = context.fit("glm", train, BANDS)
    frame = factors(fitted, train)
    train = replace(train, features=frame)
    fitted = context.fit("glm", train, BANDS)
    exact = peer_fit(train.task, frame, train, gradient_tol=1e-7)
    gap = np.abs(exact.predict(frame) / fitted.predict(train) - 1).max()
    print(f"{train.task.label}: {len(train):,} rows, {len(exact.coef_) + 1} columns, gap {gap:.0e}")
    ours = best_of(lambda: context.fit("glm", train, BANDS))
    ratio("  one fit", ours, "glum", best_of(lambda: peer_fit(train.task, frame, train)))

    folds = [
        (train.take(learn), train.take(check), frame.take(learn), frame.take(check))
        for learn, check in train.folds(5, 0)
    ]
    ours = best_of(lambda: [context.fit("glm", a, BANDS).predict(b) for a, b, _, _ in folds])
    peer = best_of(lambda: [peer_fit(train.task, x, a).predict(z) for a, _, x, z in folds])
    ratio("  five folds", ours, "glum", peer)


if __name__ == "__main__":
    with threadpool_limits(1):
        for task in TARGETS:
            compare(task)
