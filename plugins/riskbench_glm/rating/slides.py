"""Splines and straight lines, on which a row slides part of the way from its knot to the next.

That share of the way is worked out whenever it is needed: storing it would double a fit's memory.
"""

from typing import NamedTuple

import numpy as np

from riskbench import Floats, Ints
from riskbench_glm.solver.compiling import compiled


class Slide(NamedTuple):
    cells: Ints  # Each row's knot, or for a missing number, the cell after the last.
    numbers: Floats
    knots: Floats
    line: bool  # Its rows all start from the first knot, so its loops vectorise.

    def add(self, total: Floats, effects: Floats, first: int = 0) -> None:
        """Add to `total` what rows, from the `first`, gain by sliding on from their knots."""
        _add(total, effects, self.cells[first:], self.numbers[first:], self.knots, self.line)

    def share_out(self, sums: Floats, amounts: Floats, first: int = 0) -> None:
        """In `sums` by cell, move the rows' shares of their amounts on to the next knot."""
        _share_out(sums, amounts, self.cells[first:], self.numbers[first:], self.knots, self.line)


@compiled
def _add(
    total: Floats, effects: Floats, cells: Ints, numbers: Floats, knots: Floats, line: bool
) -> None:
    starts, slopes = np.zeros(len(knots) + 1), np.zeros(len(knots) + 1)
    for k in range(len(knots) - 1):
        starts[k], slopes[k] = knots[k], (effects[k + 1] - effects[k]) / (knots[k + 1] - knots[k])
    if line:
        start, slope = starts[0], slopes[0]
        for i in range(len(total)):
            total[i] += 0.0 if np.isnan(numbers[i]) else slope * (numbers[i] - start)
    else:
        for i in range(len(total)):
            total[i] += slopes[cells[i]] * _beyond(numbers[i], starts[cells[i]])


@compiled
def _share_out(
    sums: Floats, amounts: Floats, cells: Ints, numbers: Floats, knots: Floats, line: bool
) -> None:
    starts, moments = np.zeros(len(knots) + 1), np.zeros((4, len(knots) + 1))
    for k in range(len(knots) - 1):
        starts[k] = knots[k]
    if line:
        start, moment = starts[0], 0.0
        for i in range(len(amounts)):
            moment += 0.0 if np.isnan(numbers[i]) else amounts[i] * (numbers[i] - start)
        moments[0, 0] = moment
    else:
        for i in range(len(amounts)):  # Four running totals, as in `tally`.
            moments[i & 3, cells[i]] += amounts[i] * _beyond(numbers[i], starts[cells[i]])
    for k in range(len(knots) - 1):
        moved = moments[0, k] + moments[1, k] + moments[2, k] + moments[3, k]
        moved /= knots[k + 1] - knots[k]
        sums[k] -= moved
        sums[k + 1] += moved


@compiled
def _beyond(number: float, knot: float) -> float:
    """Nothing for a number that is missing, or below the first knot."""
    gap = number - knot
    return gap if gap > 0 else 0.0
