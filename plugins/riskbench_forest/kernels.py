"""The compiled loops that draw a tree's rows, send rows down it and value its nodes.

A tree is three arrays by node: `feature` (−1 at a leaf), `left` (the right child follows it) and
`rule`. A factor's rule has a bit for each code that goes right. A number's rule is the highest
code that goes left, plus BLANK_RIGHT if a missing value goes right.
"""

from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from riskbench import Bools, Floats, Ints

Array = NDArray[Any]
BLANK_RIGHT = 256
ROWS, WEIGHT, SUM, SQUARES = range(4)  # Sums over rows of 1, w, w y and w y², with repeats.
at = np.uint64  # An unsigned index spares numba its check for a negative one.
compiled = njit(cache=True, nogil=True, error_model="numpy")


@compiled
def scramble(seed: int) -> int:
    """The output function of SplitMix64 (Steele, Lea and Flood 2014), as 53 random bits."""
    z = at(seed) * at(0x9E3779B97F4A7C15)
    z = (z ^ (z >> at(30))) * at(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> at(27))) * at(0x94D049BB133111EB)
    return np.int64((z ^ (z >> at(31))) >> at(11))  # type: ignore[return-value]


@compiled
def draw(seed: int, units: Ints, chance: Floats) -> tuple[Ints, Ints]:
    """A bootstrap sample's rows and their repeats: Poisson(1) for each unit, thinned by `chance`.

    With every chance at one, the rows left out are those out of the bag.
    """
    rows, count, base = np.empty(len(units), np.int32), 0, scramble(seed)
    for row in range(len(units)):
        rows[at(count)] = row
        count += scramble(~base - row) < chance[row] * 2.0**53
    repeats, kept = np.empty(count, np.int32), 0
    for row in rows[:count]:
        uniform, times = scramble(base + units[at(row)]) / 2.0**53, 0
        for step in (0.367879, 0.735759, 0.919699, 0.981012, 0.996340, 0.999406):
            times += uniform > step
        rows[at(kept)], repeats[at(kept)] = row, times
        kept += times > 0
    return rows[:kept], repeats[:kept]


@compiled
def partition(rows: Ints, spare: Ints, column: Array, rule: int, factor: bool) -> int:
    """Move the rows that go left to the front, in order and with no branch, and count them."""
    low = high = at(0)
    blank = rule >> 8 & 1  # Taking one from each code wraps a blank round to the top.
    cut = (rule & 255) - blank
    for row in rows:
        code = np.int64(column[at(row)])
        right = at(rule >> code & 1) if factor else at((code - blank) & 255 > cut)
        rows[low] = spare[high] = row
        low, high = low + at(1) - right, high + right
    for k in range(high):
        rows[low + at(k)] = spare[at(k)]
    return np.int64(low)  # type: ignore[return-value]


@compiled
def route(
    feature: Ints, left: Ints, rule: Ints, codes: Array, factors: Bools, first: int, leaves: Ints
) -> None:
    """Fill `leaves` with the leaf of each row from `first` on."""
    rows, spare = np.arange(len(leaves), dtype=np.int32), np.empty(len(leaves), np.int32)
    spans = np.zeros((len(feature), 2), np.int32)
    spans[0, 1] = len(leaves)
    for node in range(len(feature)):
        start, stop, f = spans[node, 0], spans[node, 1], feature[node]
        if f < 0:
            for k in range(start, stop):
                leaves[at(rows[at(k)])] = node
        elif start < stop:
            column, child = codes[f, first:], left[node]
            middle = start + partition(rows[start:stop], spare, column, rule[node], factors[f])
            spans[child, 0], spans[child, 1] = start, middle
            spans[child + 1, 0], spans[child + 1, 1] = middle, stop


@compiled
def shrink(left: Ints, totals: Floats, strengths: Floats) -> Floats:
    """Each node's value for each strength λ, where the root's is zero.

    A child differs from its parent by the gap in their means × W / (W + λ), with W the parent's
    weight: hierarchical shrinkage (Agarwal, Tan, Ronen, Singh and Yu 2022).
    """
    values = np.zeros((len(left), len(strengths)))
    for node in range(len(left)):
        weight = totals[node, WEIGHT]
        mean = totals[node, SUM] / weight if node else 0.0
        for child in range(left[node], left[node] + 2 * (left[node] > 0)):
            gap = totals[child, SUM] / totals[child, WEIGHT] - mean
            for k in range(len(strengths)):
                values[child, k] = values[node, k] + gap * weight / (weight + strengths[k])
    return values


@compiled
def depths(left: Ints) -> Ints:
    depth = np.zeros(len(left), np.int64)
    for node in range(len(left)):
        if left[node]:
            depth[left[node]] = depth[left[node] + 1] = depth[node] + 1
    return depth


@compiled
def add_values(sums: Floats, rows: Ints, values: Floats, leaves: Ints) -> None:
    for k in range(len(rows)):
        for part in range(values.shape[1]):
            sums[at(rows[k]), part] += values[at(leaves[k]), part]


@compiled
def shuffled_leaves(
    feature: Ints, left: Ints, rule: Ints, codes: Array, factors: Bools, donors: Ints
) -> Ints:
    """Rows' leaves when each feature in turn is taken from `donors`, and last when none is."""
    leaves, shuffled = np.empty((len(codes) + 1, len(donors)), np.int32), codes.copy()
    for f in range(len(codes) + 1):
        for row in range(len(donors)):
            if f:
                shuffled[f - 1, row] = codes[f - 1, row]
            if f < len(codes):
                shuffled[f, row] = codes[f, donors[row]]
        route(feature, left, rule, shuffled, factors, 0, leaves[f])
    return leaves
