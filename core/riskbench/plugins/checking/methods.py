"""Checks of a reserving method. The triangles are read-only, so changing them fails every one."""

from dataclasses import replace

import numpy as np

from riskbench.errors import UserError
from riskbench.plugins.checking import specimens
from riskbench.plugins.registry import registry
from riskbench.reserving.context import ReservingContext
from riskbench.reserving.cutting import known_at
from riskbench.reserving.method import Projection
from riskbench.saving import storage
from riskbench.triangles.triangles import Triangles


def _project(id: str, triangles: Triangles) -> Projection:
    options = specimens.example_options(registry().reserving_method(id).options)
    return ReservingContext(known_at(triangles, triangles.valuation), seed=7).project(id, options)


def completes(id: str) -> None:
    if unsuitable := _project(id, specimens.triangles()).unsuitable:
        raise UserError(
            f"It gave no answer for an ordinary triangle: {unsuitable[min(unsuitable)]}"
        )


def isolates_trouble(id: str) -> None:
    triangles = specimens.triangles()
    paid = triangles.paid.copy()
    paid[0] *= 0
    paid[1, 2, 0], paid[1, 3, 1], paid[1, -1, 0] = np.nan, -500, 0
    if why := _project(id, replace(triangles, paid=paid)).unsuitable.get(len(paid) - 1):
        raise UserError(
            f"Zeros, blanks and negatives in other triangles spoiled a sound one: {why}"
        )


def repeats(id: str) -> None:
    first, second = (_project(id, specimens.triangles()).completed for _ in "12")
    if not np.allclose(first, second, equal_nan=True):
        raise UserError("Its projection changes when it runs again. Seed it with context.seed.")


def survives_saving(id: str) -> None:
    projection = _project(id, specimens.triangles())
    if not np.array_equal(
        storage.loads(storage.dumps(projection)).completed, projection.completed, True
    ):
        raise UserError("Its projection changes when it is saved and loaded.")


CHECKS = {
    "completes ordinary triangles": completes,
    "takes zeros, blanks and negatives": isolates_trouble,
    "repeats with the same seed": repeats,
    "saves and loads": survives_saving,
}
