"""Where to put knots and band edges, from the spread of a feature alone."""

from typing import cast

import numpy as np
import pandas as pd

from riskbench import Floats, Ints, Rows
from riskbench_glm.rating.axes import Axis, totals
from riskbench_glm.rating.cells import tally
from riskbench_glm.solver.compiling import frozen

SAMPLE = 50_000  # Rows enough to place a quantile.


def spread(rows: Rows, feature: str) -> tuple[Floats, Floats]:
    """A numeric feature's distinct values, and the share of weight at each."""
    numbers, weight = rows.features[feature].to_numpy(), rows.weight
    if (missing := np.isnan(numbers)).any():
        numbers, weight = numbers[~missing], weight[~missing]
    if len(numbers) > SAMPLE:
        sample = np.append(golden(SAMPLE) * len(numbers), [numbers.argmin(), numbers.argmax()])
        numbers, weight = numbers[sample.astype(int)], weight[sample.astype(int)]
    values, codes = np.unique(numbers, return_inverse=True)
    mass = np.bincount(codes, weight, len(values))
    return values, mass / (mass.sum() or 1)


def golden(count: int) -> Floats:
    """Fractions spread evenly by steps of the golden ratio, which fall in with no pattern."""
    steps = np.arange(count) * 0.6180339887498949
    return np.asarray(steps - np.floor(steps))


def level_weights(rows: Rows, feature: str) -> dict[str, float]:
    """The weight of each level that these rows have."""
    factor = cast("pd.Categorical", rows.features[feature].array)
    weights = tally(factor.codes, frozen(rows.weight), len(factor.categories))
    return {k: w for k, w in zip(factor.categories.tolist(), weights.tolist(), strict=True) if w}


def even_starts(mass: Floats, count: int) -> Ints:
    """Where each of about `count` runs of equal mass starts, after the first.

    A value with more than a run's mass counts as one run, leaving the others for the rest.
    """
    if len(mass) <= count:
        return np.arange(1, len(mass))
    for _ in range(10):
        mass = np.minimum(mass, mass.sum() / count)
    middle = (np.cumsum(mass) - mass / 2) / mass.sum()
    return np.flatnonzero(np.diff(np.minimum(middle * count, count - 1).astype(int))) + 1


def edges(values: Floats, mass: Floats, count: int) -> Floats:
    """The edges between about `count` bands of equal weight, as round as the data allow."""
    starts = even_starts(mass, count)
    return np.array([roundest(values[k - 1], values[k]) for k in starts], float)


def banded(feature: str, values: Floats, points: Floats) -> Axis:
    whole = all((numbers == numbers.round()).all() for numbers in (values, points))
    return Axis(feature, "bands", points, whole=whole)


def band_means(axis: Axis, rows: Rows) -> Floats:
    numbers = np.nan_to_num(rows.features[axis.feature].to_numpy())
    sums, weight = totals((axis,), rows, numbers * rows.weight, rows.weight)
    return sums[:-1] / np.maximum(weight[:-1], 1e-300)


def knots(values: Floats, mass: Floats, pieces: int, tail: float) -> Floats:
    """Knots at quantiles, with up to a share `tail` of the weight beyond each end."""
    inside = (np.cumsum(mass) > tail) & (np.cumsum(mass[::-1])[::-1] > tail)
    if inside.sum() > 1:
        values, mass = values[inside], mass[inside]
    return np.unique(values[[0, *even_starts(mass, pieces), -1]])


def roundest(below: float, start: float) -> float:
    """The number with fewest digits that is above `below` and no more than `start`."""
    if start == round(start) and below == round(below):
        return start
    for digits in range(-15, 16):
        if below < (edge := round(float(below + start) / 2, digits)) <= start:
            return edge
    return start
