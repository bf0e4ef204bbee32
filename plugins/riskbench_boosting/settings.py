"""LightGBM's parameters, from the options and the size and noise of the data."""

from typing import Any

import numpy as np

from riskbench import Bins, Train, UserError, events, require
from riskbench_boosting.options import BoostingOptions

OBJECTIVES = {"gaussian": "regression", "binomial": "binary"}


def settings(train: Train, bins: Bins, options: BoostingOptions) -> dict[str, Any]:
    family, count = train.task.family, events(train)
    noise, features = _noise(train), max(train.features.shape[1], 1)
    return {
        "objective": OBJECTIVES.get(family, family),
        "tweedie_variance_power": train.task.power if family == "tweedie" else 1.5,
        # LightGBM about halves its Poisson steps, as a safeguard.
        "learning_rate": options.learning_rate or (0.2 if family == "poisson" else 0.1),
        "num_leaves": options.leaves or int(np.clip(np.sqrt(count) / 5, 4, 32)),
        "min_data_in_leaf": options.leaf_rows or int(np.clip(len(train) // 40, 2, 50)),
        "lambda_l2": 4 * noise,
        "cat_l2": 60 * noise,
        "cat_smooth": min(5 * len(train) / count, 200),
        "feature_fraction": options.feature_share or min(max(0.5, 4 / features), 1),
        "monotone_constraints": _directions(train, bins, options),
        "categorical_column": np.flatnonzero(bins.factors).tolist(),
        "min_data_per_group": int(np.clip(len(train) // 40, 2, 100)),
        "min_data_in_bin": 1,
        "bin_construct_sample_cnt": 50_000,
        "feature_pre_filter": False,
        "boost_from_average": False,
        "metric": "none",
        "deterministic": True,
        "force_row_wise": True,
        "verbosity": -1,
    }


def _noise(train: Train) -> float:
    """The curvature of the loss that holds as much information as one claim."""
    if not train.task.per_unit:
        return 0.1 if train.task.family == "gaussian" else 1.0
    relative = train.weight / train.weight.mean()
    return float(np.mean(relative * (train.rate / train.mean - 1) ** 2))


def _directions(train: Train, bins: Bins, options: BoostingOptions) -> list[int]:
    names = bins.columns.names
    for name in (*options.increasing, *options.decreasing):
        if require(name, names, "feature") in train.factors:
            raise UserError(
                f'Only a numeric feature can be made to rise or fall, but "{name}" is a factor. '
                "Remove it from the list, or read it as a number."
            )
        if name in options.increasing and name in options.decreasing:
            raise UserError(f'"{name}" is listed as both increasing and decreasing. Choose one.')
    directions = [(name in options.increasing) - (name in options.decreasing) for name in names]
    return directions if any(directions) else []
