"""The compiled loops that grow a regression tree on binned features and send rows down it.

A tree is three arrays by node: `feature` (−1 at a leaf), `left` (the right child follows it) and
`rule`. A factor's rule has a bit for each code that goes right. A number's rule is the highest
code that goes left, plus BLANK_RIGHT if a missing value goes right.
"""

from typing import Any

import numpy as np
from numba import njit
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from riskbench import Bools, Floats, Ints

Array = NDArray[Any]
BLANK_RIGHT = 256
ROWS, WEIGHT, SUM, SQUARES = range(4)  # Sums over rows of 1, w, w y and w y², with repeats.
at = np.uint64  # An unsigned index spares numba its check for a negative one.
compiled = njit(cache=True, nogil=True, error_model="numpy")


@compiled
def _scramble(seed: int) -> int:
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
    rows, count, base = np.empty(len(units), np.int32), 0, _scramble(seed)
    for row in range(len(units)):
        rows[at(count)] = row
        count += _scramble(~base - row) < chance[row] * 2.0**53
    repeats, kept = np.empty(count, np.int32), 0
    for row in rows[:count]:
        uniform, times = _scramble(base + units[at(row)]) / 2.0**53, 0
        for step in (0.367879, 0.735759, 0.919699, 0.981012, 0.996340, 0.999406):
            times += uniform > step
        rows[at(kept)], repeats[at(kept)] = row, times
        kept += times > 0
    return rows[:kept], repeats[:kept]


@compiled
def _partition(rows: Ints, spare: Ints, column: Array, rule: int, factor: bool) -> int:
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
            middle = start + _partition(rows[start:stop], spare, column, rule[node], factors[f])
            spans[child, 0], spans[child, 1] = start, middle
            spans[child + 1, 0], spans[child + 1, 1] = middle, stop


@compiled
def _tally(rows: Ints, column: Array, sums: Floats, bins: Floats, seen: Ints, order: Ints) -> int:
    """Add the rows' sums into `bins` by code, list the codes met in `order`, and count them."""
    seen[:] = 0
    for row in rows:
        code = at(column[at(row)])
        seen[code >> at(6)] |= 1 << np.int64(code & at(63))
        a, b, c, d = sums[at(row), 0], sums[at(row), 1], sums[at(row), 2], sums[at(row), 3]
        a, b, c, d = a + bins[code, 0], b + bins[code, 1], c + bins[code, 2], d + bins[code, 3]
        bins[code, 0], bins[code, 1], bins[code, 2], bins[code, 3] = a, b, c, d
    count = 0
    for word in range(4):
        bits = seen[word]
        while bits:
            order[count] = 64 * word + trailing_zeros(bits)
            bits, count = bits & (bits - 1), count + 1
    return count


@compiled
def _spread(weight: float, total: float, squares: float) -> float:
    """Weight × standard deviation."""
    return max(weight * squares - total * total, 0.0) ** 0.5  # type: ignore[no-any-return]


@compiled
def _scan(
    bins: Floats, order: Ints, node: Floats, leaf_rows: float, spread: bool
) -> tuple[float, int, bool]:
    """The best cut of the codes in `order`: its gain, its place, and if its right is heavier."""
    best, place, heavier = 0.0, -1, False
    rows = weight = total = squares = 0.0
    for k in range(len(order) - 1):
        code = at(order[k])
        rows, weight = rows + bins[code, ROWS], weight + bins[code, WEIGHT]
        total, squares = total + bins[code, SUM], squares + bins[code, SQUARES]
        rest = node[WEIGHT] - weight
        if rows < leaf_rows or node[ROWS] - rows < leaf_rows or rest <= 1e-12 * weight:
            continue
        if spread:
            gain = _spread(node[WEIGHT], node[SUM], node[SQUARES]) - _spread(weight, total, squares)
            gain -= _spread(rest, node[SUM] - total, node[SQUARES] - squares)
        else:
            gain = (total * node[WEIGHT] - node[SUM] * weight) ** 2 / (weight * rest * node[WEIGHT])
        if gain > best:
            best, place, heavier = gain, k, rest > weight
    return best, place, heavier


@compiled
def _cut_numbers(
    bins: Floats, order: Ints, node: Floats, leaf_rows: float, spread: bool
) -> tuple[float, int]:
    """Blanks are tried on each side. Where there are none, they follow the heavier side."""
    gain, place, heavier = _scan(bins, order, node, leaf_rows, spread)
    rule = (order[place] + order[place + 1]) // 2
    if order[0] > 0:
        return gain, rule + BLANK_RIGHT * heavier
    rule *= place > 0
    for k in range(len(order)):
        order[k] = order[k + 1] if k + 1 < len(order) else 0
    other, place, _ = _scan(bins, order, node, leaf_rows, spread)
    if other > gain and order[place + 1] > 0:
        return other, (order[place] + order[place + 1]) // 2 + BLANK_RIGHT
    return gain, rule


@compiled
def _cut_levels(
    bins: Floats, order: Ints, node: Floats, leaf_rows: float, spread: bool
) -> tuple[float, int]:
    """Levels are ranked by their mean, drawn towards the node's. Absent ones rank as average."""
    mean, prior = node[SUM] / node[WEIGHT], leaf_rows * node[WEIGHT] / node[ROWS]
    excess = np.empty(len(order))
    for k in range(len(order)):
        code, to = order[k], k
        value = (bins[code, SUM] - mean * bins[code, WEIGHT]) / (bins[code, WEIGHT] + prior)
        while to and excess[to - 1] > value:
            excess[to], order[to], to = excess[to - 1], order[to - 1], to - 1
        excess[to], order[to] = value, code
    gain, place, _ = _scan(bins, order, node, leaf_rows, spread)
    if not spread:
        # The best grouping of pure noise gains about 2 / π of its variance for each extra level.
        noise = (node[SQUARES] - mean * node[SUM]) / node[ROWS]
        gain = max(gain - 2 / np.pi * (len(order) - 2) * noise, gain / 10)
    rule = -1 if excess[place] + excess[place + 1] < 0 else 0
    for k in range(len(order)):
        rule = rule | 1 << order[k] if k > place else rule & ~(1 << order[k])
    return gain, rule


@compiled
def grow(
    codes: Array,
    factors: Bools,
    sums: Floats,
    tried: int,
    node_rows: float,
    leaf_rows: float,
    most_depth: int,
    least_variance: float,
    spread: bool,
    seed: int,
) -> tuple[Ints, Ints, Ints, Floats, Floats]:
    """Split every node of more than `node_rows` rows on the best of `tried` random features.

    The gain is the fall in squared error or, with `spread`, in standard deviation. A feature that
    is constant in a node does not count as tried. Gives the tree, and each node's sums and gain.
    """
    count, features = len(sums), np.arange(len(codes))
    size = 2 * min(count, int(sums[:, ROWS].sum() / leaf_rows)) + 1
    feature, left = np.full(size, -1, np.int32), np.zeros(size, np.int32)
    rule, totals, gains = np.zeros(size, np.int64), np.zeros((size, 4)), np.zeros(size)
    spans = np.zeros((size, 3), np.int32)  # Start, stop and depth.
    rows, spare = np.arange(count, dtype=np.int32), np.empty(count, np.int32)
    bins, seen, order = np.zeros((256, 4)), np.zeros(4, np.int64), np.zeros(256, np.int64)
    spans[0, 1], nodes, state = count, 1, _scramble(~seed)
    for node in range(size):
        if node == nodes:
            break
        start, stop, depth = spans[node, 0], spans[node, 1], spans[node, 2]
        own, total = rows[start:stop], totals[node]
        _total(own, sums, total)
        variance = (total[SQUARES] - total[SUM] ** 2 / total[WEIGHT]) / total[WEIGHT]
        floor = max(least_variance, 1e-12 * total[SQUARES] / total[WEIGHT])
        untried = (
            tried if total[ROWS] > node_rows and depth < most_depth and variance > floor else 0
        )
        for k in range(len(features)):
            if not untried:
                break
            state += 1
            pick = k + _scramble(state) % (len(features) - k)
            f, features[pick] = features[pick], features[k]
            features[k] = f
            met = order[: _tally(own, codes[f], sums, bins, seen, order)]
            if len(met) > 1:
                untried -= 1
                if factors[f]:
                    gain, cut = _cut_levels(bins, met, total, leaf_rows, spread)
                else:
                    gain, cut = _cut_numbers(bins, met, total, leaf_rows, spread)
                if gain > gains[node]:
                    gains[node], feature[node], rule[node] = gain, f, cut
            _clear(bins, met)
        if feature[node] >= 0:
            best = feature[node]
            middle = start + _partition(own, spare, codes[best], rule[node], factors[best])
            spans[nodes, 0], spans[nodes, 1], spans[nodes, 2] = start, middle, depth + 1
            spans[nodes + 1, 0], spans[nodes + 1, 1], spans[nodes + 1, 2] = middle, stop, depth + 1
            left[node], nodes = nodes, nodes + 2
    return feature[:nodes], left[:nodes], rule[:nodes], totals[:nodes], gains[:nodes]


@compiled
def _total(rows: Ints, sums: Floats, total: Floats) -> None:
    a = b = c = d = 0.0
    for row in rows:
        a, b = a + sums[at(row), 0], b + sums[at(row), 1]
        c, d = c + sums[at(row), 2], d + sums[at(row), 3]
    total[0], total[1], total[2], total[3] = a, b, c, d


@compiled
def _clear(bins: Floats, codes: Ints) -> None:
    for code in codes:
        for part in range(4):
            bins[at(code), part] = 0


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
        route(feature, left, rule, shuffled, factors, np.int64(0), leaves[f])
    return leaves
