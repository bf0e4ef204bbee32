"""Small simulated books for tests."""

import numpy as np
import pandas as pd

import riskbench
from riskbench.data.prepare import prepare_book
from riskbench.data.read import read_dataset
from riskbench.data.roles import Roles
from riskbench.data.source import Source
from riskbench.tasks import TASKS

FEATURES = ("Age", "Fuel", "Power", "Region")
ROLES = {
    "frequency": {"target": "Claims", "exposure": "Exposure"},
    "severity": {"target": "Amount", "counts": "Claims"},
    "pure-premium": {"target": "Amount", "exposure": "Exposure", "counts": "Claims"},
    "claim": {"target": "Claims"},
    "regression": {"target": "Premium"},
}


def policies(rows=2000, seed=0):
    """Frequency falls with Age and differs by Region; severity rises with Power; Fuel is noise."""
    rng = np.random.default_rng(seed)
    age, power = rng.integers(18, 85, rows), rng.integers(30, 150, rows)
    region = rng.choice(4, rows, p=[0.4, 0.3, 0.2, 0.1])
    exposure = rng.uniform(0.2, 1, rows).round(2)
    frequency = 0.4 * np.exp(-0.02 * (age - 50)) * np.array([1, 0.6, 1.5, 2.2])[region]
    severity = 1000 * np.exp(0.008 * (power - 90))
    claims = rng.poisson(frequency * exposure)
    return pd.DataFrame(
        {
            "Age": age,
            "Power": power,
            "Region": np.array(["North", "East", "South", "West"])[region],
            "Fuel": rng.choice(["Petrol", "Diesel"], rows),
            "Exposure": exposure,
            "Claims": claims,
            "Amount": rng.gamma(2 * claims, severity / 2).round(2),
            "Premium": (frequency * severity * exposure * rng.lognormal(0.2, 0.2, rows)).round(2),
        }
    )


def train_on(frame, task="frequency", **roles):
    """All of `frame` as training rows. With no roles given, those of `policies`."""
    roles = roles or {**ROLES[task], "features": FEATURES}
    book = prepare_book(read_dataset(Source(), frame), TASKS[task], Roles(**roles))
    index = np.arange(len(book))
    return book.train(index, book.schema(index))


def compared(task="frequency", models="glm", frame=None, **more):
    """A comparison on `policies`, by three folds unless another split is named."""
    if not more.keys() & {"folds", "holdout", "split_column", "time"}:
        more["folds"] = 3
    frame = policies() if frame is None else frame
    roles = {**ROLES[task], "features": FEATURES}
    return riskbench.compare(frame, task=task, models=models, **roles | more)


def blocks_of(results, analysis, **options):
    """An analysis's blocks by title, with every view of a choice. A verdict is under ""."""
    study = results.study.edited(["analyses", analysis], options)
    section = riskbench.analyse(results, [analysis], study=study)[analysis]
    assert not section.failure, section.failure
    return {block.title: block for block in reversed(list(flattened(section.blocks)))}


def flattened(blocks):
    for block in blocks:
        if isinstance(block, riskbench.Choice):
            for view in block.views.values():
                yield from flattened(view)
        else:
            yield block


def regression(frame, target):
    """Training rows on which every other column is a feature."""
    return train_on(frame, "regression", target=target, features=list(frame.columns.drop(target)))
