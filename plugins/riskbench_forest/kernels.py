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
Nodes = tuple[Ints, Ints, Ints]
BLANK_RIGHT = 256
BATCH = 16_384  # Rows sent down a tree together, so that they stay in the processor's cache.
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
def key(seed: int, tree: int) -> int:
    return seed << 20 | tree


@compiled
def _repeats(base: int, unit: int) -> int:
    """How often a tree draws a unit: Poisson(1)."""
    uniform, times = scramble(base + unit) / 2.0**53, 0
    for step in (0.367879, 0.735759, 0.919699, 0.981012, 0.996340, 0.999406):
        times += uniform > step
    return times


@compiled
def draw(seed: int, units: Ints, chance: Floats) -> tuple[Ints, Floats]:
    """A bootstrap sample thinned by `chance`: its rows, and how many rows each stands for."""
    rows, count, base = np.empty(len(units), np.int32), 0, scramble(seed)
    for row in range(len(units)):
        rows[at(count)] = row
        count += scramble(~base - row) < chance[row] * 2.0**53
    repeats, kept = np.empty(count), 0
    for row in rows[:count]:
        times = _repeats(base, units[at(row)])
        rows[at(kept)], repeats[at(kept)] = row, times / chance[at(row)]
        kept += times > 0
    return rows[:kept], repeats[:kept]


@compiled
def out_of_bag(seed: int, units: Ints) -> Ints:
    rows, count, base = np.empty(len(units), np.int32), 0, scramble(seed)
    for row in range(len(units)):
        rows[at(count)] = row
        count += _repeats(base, units[row]) == 0
    return rows[:count]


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
def route(tree: Nodes, codes: Array, factors: Bools, rows: Ints, leaves: Ints) -> None:
    """Put the leaf of each of `rows` at its place in `leaves`. It shuffles `rows`."""
    feature, left, rule = tree
    spans, spare = np.empty((len(feature), 2), np.int32), np.empty(BATCH, np.int32)
    for first in range(0, len(rows), BATCH):
        spans[:] = 0
        spans[0, 0], spans[0, 1] = first, min(first + BATCH, len(rows))
        for node in range(len(feature)):
            start, stop, f, child = spans[node, 0], spans[node, 1], feature[node], left[node]
            if f < 0:
                for k in range(start, stop):
                    leaves[at(rows[at(k)])] = node
            elif start < stop:
                low = partition(rows[start:stop], spare, codes[f], rule[node], factors[f])
                spans[child, 0], spans[child, 1] = start, start + low
                spans[child + 1, 0], spans[child + 1, 1] = start + low, stop


@compiled
def _tree(nodes: Nodes, span: slice) -> Nodes:
    return nodes[0][span], nodes[1][span], nodes[2][span]


@compiled
def total(nodes: Nodes, starts: Ints, values: Floats, codes: Array, factors: Bools) -> Floats:
    """Each row's sum of leaf values, over the trees that begin at `starts`."""
    sums, leaves = np.zeros(codes.shape[1]), np.empty(codes.shape[1], np.int32)
    for first in range(0, len(sums), BATCH):
        last = min(first + BATCH, len(sums))
        for number in range(len(starts) - 1):
            span = slice(starts[number], starts[number + 1])
            own, rows = values[span], np.arange(first, last, dtype=np.int32)
            route(_tree(nodes, span), codes, factors, rows, leaves)
            for row in range(first, last):
                sums[at(row)] += own[at(leaves[at(row)])]
    return sums


@compiled
def out_of_bag_means(
    nodes: Nodes,
    starts: Ints,
    totals: Floats,
    strengths: Floats,
    codes: Array,
    factors: Bools,
    units: Ints,
    seed: int,
) -> Floats:
    """By row and strength of shrinkage, the mean leaf value in the trees that missed the row."""
    means, votes = np.zeros((len(units), len(strengths))), np.zeros(len(units))
    leaves = np.empty(len(units), np.int32)
    for number in range(len(starts) - 1):
        span, rows = slice(starts[number], starts[number + 1]), out_of_bag(key(seed, number), units)
        route(_tree(nodes, span), codes, factors, rows.copy(), leaves)
        values = shrink(nodes[1][span], totals[span], strengths)
        for row in rows:
            votes[row] += 1
            leaf, share = leaves[row], 1 / votes[row]
            for k in range(len(strengths)):
                means[at(row), k] += share * (values[at(leaf), k] - means[at(row), k])
    return means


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
def shuffled_leaves(tree: Nodes, codes: Array, factors: Bools, donors: Ints) -> Ints:
    """Rows' leaves when each feature in turn is taken from `donors`, and last when none is."""
    leaves, shuffled = np.empty((len(codes) + 1, len(donors)), np.int32), codes.copy()
    for f in range(len(codes) + 1):
        for row in range(len(donors)):
            if f:
                shuffled[f - 1, row] = codes[f - 1, row]
            if f < len(codes):
                shuffled[f, row] = codes[f, donors[row]]
        route(tree, shuffled, factors, np.arange(len(donors), dtype=np.int32), leaves[f])
    return leaves
