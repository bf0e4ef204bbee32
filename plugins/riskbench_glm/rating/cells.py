"""Compiled loops between rows and the cells of one table. Each beats NumPy's several times over."""

import numpy as np

from riskbench import Floats, Ints
from riskbench_glm.solver.compiling import compiled

RUN = 512  # Rows few enough to stay in the fastest cache.


@compiled
def look_up(table: Ints, codes: Ints) -> Ints:
    """Each code's entry. The table starts with that of code −1."""
    found = np.empty(len(codes), np.int32)
    for i in range(len(codes)):
        found[i] = table[np.uint64(codes[i] + 1)]
    return found


@compiled
def count_reached(points: Floats, numbers: Floats, missing: int) -> Ints:
    """How many `points` each number has reached. With few, counting beats searching."""
    reached, counts = np.empty(len(numbers), np.int32), np.empty(RUN, np.int64)
    for first in range(0, len(numbers), RUN):
        run, found = numbers[first : first + RUN], reached[first : first + RUN]
        counts[:] = 0
        for point in points:
            for i in range(len(run)):
                counts[i] += run[i] >= point
        for i in range(len(run)):
            found[i] = missing if np.isnan(run[i]) else counts[i]
    return reached


@compiled
def add_effects(total: Floats, cells: Ints, effects: Floats) -> None:
    for i in range(len(cells)):
        total[i] += effects[np.uint64(cells[i])]


@compiled
def tally(cells: Ints, amounts: Floats, size: int) -> Floats:
    """Amounts summed by cell. Cell −1 is left out."""
    sums = np.zeros((4, size + 1))  # Four running totals, so that neighbours need not queue.
    for i in range(len(cells)):
        sums[i & 3, np.uint64(cells[i] + 1)] += amounts[i]
    for k in range(size + 1):
        sums[0, k] += sums[1, k] + sums[2, k] + sums[3, k]
    return sums[0, 1:]
