"""Check a dataset against its roles and make the book."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from riskbench.data.book import Book
from riskbench.data.dataset import Dataset
from riskbench.data.roles import Roles
from riskbench.errors import require
from riskbench.tasks import Task


def prepare_book(
    dataset: Dataset, task: Task, roles: Roles, reserved: Collection[str] = ()
) -> Book:
    """`reserved` columns serve the split or a contender, so they are not proposed as features."""
    frame = dataset.frame
    covers = [name for cover in roles.covers for name in (cover.amount, cover.counts)]
    used = [
        roles.target,
        roles.exposure,
        roles.counts,
        roles.premium,
        roles.group,
        *roles.ignore,
        *reserved,
        *covers,
    ]
    for name in filter(None, [*used, *roles.features]):
        require(name, list(frame.columns), "column")
    features = roles.features or [name for name in frame.columns if name not in used]
    weight = roles.weight(task.id)
    kept = np.flatnonzero(frame[weight] > 0) if weight else np.arange(len(frame))
    return Book(
        name=dataset.name,
        digest=dataset.digest,
        task=task,
        roles=roles.model_copy(update={"features": tuple(sorted(features))}),
        frame=frame.take(kept).reset_index(drop=True),
        positions=kept,
        notes=dataset.notes,
        warnings=(),
        control_totals=pd.DataFrame(
            {"Step": ["In the file", "Modelled"], "Rows": [len(frame), len(kept)]}
        ),
    )
