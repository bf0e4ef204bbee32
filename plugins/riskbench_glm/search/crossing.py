"""Lays out a two-way table around the corners that boosting found."""

from collections.abc import Sequence

import numpy as np

from riskbench import Floats
from riskbench_glm.rating.axes import Axis, Grid
from riskbench_glm.search.pairs import Pair, coarsened


def two_way(pair: Pair, axes: Sequence[Axis], weights: Sequence[Floats], cells: int) -> Grid:
    """Corners take their cuts first. What room is left goes to splitting the heaviest cells."""
    sides = [axes[k] for k in pair.tables]
    chosen: list[set[int]] = [set(), set()]

    def fits(trial: list[set[int]]) -> bool:
        rows, columns = (min(len(s) + 1, axis.spare) for s, axis in zip(trial, sides, strict=True))
        return rows * columns <= cells

    for corner in pair.corners:
        if fits(trial := [chosen[0] | {corner.first}, chosen[1] | {corner.second}]):
            chosen = trial
    while True:
        offers = []
        for side, k in enumerate(pair.tables):
            worth, split = _next_split(axes[k], weights[k][:-1], chosen[side])
            trial = [s | {split} if j == side else s for j, s in enumerate(chosen)]
            if worth > 0 and fits(trial):
                offers.append((worth, side, split))
        if not offers:
            return tuple(coarsened(*side) for side in zip(sides, chosen, strict=True))
        _, side, split = max(offers)
        chosen[side].add(split)


def _next_split(axis: Axis, weight: Floats, taken: set[int]) -> tuple[float, int]:
    """The split whose lighter side is heaviest, and the weight of that side."""
    if axis.kind == "levels":
        free = weight * [k not in taken for k in range(len(weight))]
        lighter = np.minimum(free, free.sum() - free)
    else:
        below = np.cumsum(weight)[:-1]
        bounds = np.array([0, *below[sorted(taken)], weight.sum()])
        lighter = np.abs(below[:, None] - bounds).min(axis=1)
    return float(lighter.max()), int(lighter.argmax())
