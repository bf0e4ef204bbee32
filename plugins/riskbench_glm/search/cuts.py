"""Band edges where the risk changes."""

from itertools import pairwise

import numpy as np

from riskbench import Floats, Train
from riskbench_glm.rating.axes import Axis, totals
from riskbench_glm.rating.cutting import banded, edges, even_starts, spread
from riskbench_glm.search.levels import each_level
from riskbench_glm.search.residuals import Residuals

FINE = 200  # Places at which a cut is considered.
TELLING = 9.0  # The χ² at which a cut is taken on its merit.


def first_axis(train: Train, feature: str, most: int) -> Axis | None:
    """Each level, or bands of equal weight. A constant feature has no axis."""
    if feature in train.factors:
        axis = each_level(train, feature)
        return axis if axis.spare > 1 else None
    values, mass = spread(train, feature)
    if len(values) + train.features[feature].hasnans < 2:
        return None
    return banded(feature, values, edges(values, mass, most))


def recut(train: Train, feature: str, effect: Floats, residuals: Residuals, most: int) -> Axis:
    """Cuts that tell come first, and the heaviest bands are then halved to make `most`.

    `effect` is what the fit behind `residuals` gave each row for this feature.
    """
    values, mass = spread(train, feature)
    # The ends of the range get finer places, since a steep effect often shows there.
    tails = np.minimum(np.cumsum(mass), np.cumsum(mass[::-1])[::-1])
    fine = Axis(feature, "bands", edges(values, mass / np.sqrt(tails), FINE))
    wanted = residuals.score + residuals.information * effect
    score, weight = (t[:-1] for t in totals((fine,), train, wanted, residuals.information))
    starts = [0, fine.spare]
    while len(starts) <= min(most, fine.spare):
        runs = list(pairwise(starts))
        gain, start = max(_best_cut(score, weight, *run) for run in runs)
        if gain < TELLING * residuals.noise or len(starts) > 0.7 * most:
            low, high = max(runs, key=lambda run: (run[1] - run[0] > 1, weight[slice(*run)].sum()))
            halves = even_starts(weight[low:high] + 1e-300, 2)
            start = low + int(halves[0] if len(halves) else 1)
        starts = sorted([*starts, start])
    return banded(feature, values, fine.points[np.array(starts[1:-1], int) - 1])


def _best_cut(score: Floats, weight: Floats, low: int, high: int) -> tuple[float, int]:
    if high - low < 2:
        return -1.0, low
    left, share = np.cumsum(score[low:high]), np.cumsum(weight[low:high]) + 1e-300
    part = share[:-1] / share[-1]
    gains = (left[:-1] - part * left[-1]) ** 2 / (share[-1] * (part * (1 - part) + 1e-9))
    return float(gains.max()), low + 1 + int(gains.argmax())
