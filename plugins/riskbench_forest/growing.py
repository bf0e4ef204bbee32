"""The compiled search for splits, which grows a regression tree on binned features."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from riskbench import Bools, Floats, Ints
from riskbench_forest.kernels import (
    BLANK_RIGHT,
    ROWS,
    SQUARES,
    SUM,
    WEIGHT,
    Array,
    at,
    compiled,
    partition,
    scramble,
)

CACHED_ROWS = 15_000  # A sample this small stays in the processor's cache in any order.


@compiled
def _tally(rows: Ints, column: Array, sums: Floats, bins: Floats, seen: Ints, order: Ints) -> int:
    """Add the rows' sums into `bins` by code, list the codes met in `order`, and count them."""
    few = len(rows) < 100  # Then marking each row's code is quicker than a look at every bin.
    seen[:] = 0
    for row in rows:
        code = at(column[at(row)])
        if few:
            seen[code >> at(6)] |= 1 << np.int64(code & at(63))
        a, b, c, d = sums[at(row), 0], sums[at(row), 1], sums[at(row), 2], sums[at(row), 3]
        a, b, c, d = a + bins[code, 0], b + bins[code, 1], c + bins[code, 2], d + bins[code, 3]
        bins[code, 0], bins[code, 1], bins[code, 2], bins[code, 3] = a, b, c, d
    count = 0
    for each in range(0 if few else 256):
        order[count] = each
        count += bins[each, ROWS] > 0
    for word in range(4):
        bits = seen[word]
        while bits:
            order[count] = 64 * word + trailing_zeros(bits)  # type: ignore[call-arg]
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
    excess: Floats,
    weight: Floats,
    sample: Ints,
    repeats: Floats,
    tried: int,
    node_rows: float,
    leaf_rows: float,
    most_depth: int,
    least_variance: float,
    spread: bool,
    seed: int,
) -> tuple[Ints, Ints, Ints, Floats]:
    """Split every node of more than `node_rows` rows on the best of `tried` random features.

    The gain is the fall in squared error or, with `spread`, in standard deviation. A feature that
    is constant in a node does not count as tried. Gives the tree, and each node's sums.
    """
    codes, sums = _gathered(codes, sample), _sums(excess, weight, sample, repeats)
    count, features = len(sums), np.arange(len(codes))
    size = 2 * min(count, int(repeats.sum() / leaf_rows)) + 1
    feature, left = np.full(size, -1, np.int32), np.zeros(size, np.int32)
    rule, totals, gains = np.zeros(size, np.int64), np.zeros((size, 4)), np.zeros(size)
    spans = np.zeros((size, 3), np.int32)  # Start, stop and depth.
    rows, spare = np.arange(count, dtype=np.int32), np.empty(count, np.int32)
    bins, seen, order = np.zeros((256, 4)), np.zeros(4, np.int64), np.zeros(256, np.int64)
    spans[0, 1], nodes, state = count, 1, scramble(~seed)
    for node in range(size):
        if node == nodes:
            break
        start, stop, depth = spans[node, 0], spans[node, 1], spans[node, 2]
        if count > CACHED_ROWS and depth % 4 == 3 and depth > spans[node - 1, 2]:
            # Every few levels the rows are moved, so that each node's lie together in memory.
            codes, sums = _gathered(codes, rows), _moved(sums, rows)
            rows = np.arange(count, dtype=np.int32)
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
            pick = k + scramble(state) % (len(features) - k)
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
            middle = start + partition(own, spare, codes[best], rule[node], factors[best])
            spans[nodes, 0], spans[nodes, 1], spans[nodes, 2] = start, middle, depth + 1
            spans[nodes + 1, 0], spans[nodes + 1, 1], spans[nodes + 1, 2] = middle, stop, depth + 1
            left[node], nodes = nodes, nodes + 2
    return feature[:nodes].copy(), left[:nodes].copy(), rule[:nodes].copy(), totals[:nodes].copy()


@compiled
def _sums(excess: Floats, weight: Floats, sample: Ints, repeats: Floats) -> Floats:
    """What each sampled row adds to a node's sums."""
    sums = np.empty((len(sample), 4))
    for k, row in enumerate(sample):
        w, y = repeats[k] * weight[at(row)], excess[at(row)]
        sums[k, ROWS], sums[k, WEIGHT] = repeats[k], w
        sums[k, SUM], sums[k, SQUARES] = w * y, w * y * y
    return sums


@compiled
def _gathered(codes: Array, rows: Ints) -> Array:
    own = np.empty((len(codes), len(rows)), np.uint8)
    for f in range(len(codes)):
        line, column = own[f], codes[f]
        for k in range(len(rows)):
            line[k] = column[at(rows[k])]
    return own


@compiled
def _moved(sums: Floats, rows: Ints) -> Floats:
    moved = np.empty_like(sums)
    for k in range(len(rows)):
        for part in range(4):
            moved[k, part] = sums[at(rows[k]), part]
    return moved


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
