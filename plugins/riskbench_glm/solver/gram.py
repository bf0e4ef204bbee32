"""The compiled loops of the Gram matrix.

Each adds to half of X'WX, which with its transpose makes the whole. A row's `codes` name its cell
within each table, and the cells of table k run from `ends[k]` up to `ends[k + 1]`.
"""

import numpy as np

from riskbench import Floats, Ints
from riskbench_glm.solver.compiling import compiled

RUN = 1024  # Rows few enough to stay in the fastest cache.
MOST_CUBED = 16_000  # Cells in a three-way table.


@compiled
def cross_steps(half: Floats, codes: Ints, ends: Ints, steps: Ints, weight: Floats) -> None:
    """Every two of the tables that do not slide. One three-way tally serves up to three pairs."""
    wanted, room = np.zeros((len(codes), len(codes))), min(len(weight), MOST_CUBED)
    for a in steps:
        for b in steps:
            wanted[a, b] = a < b
    for a in steps:
        for b in steps:
            if not wanted[a, b]:
                continue
            third, gain, pair = b, 0.0, (ends[a + 1] - ends[a]) * (ends[b + 1] - ends[b])
            for c in steps:
                fits = c > b and pair * (ends[c + 1] - ends[c]) <= room
                if fits and wanted[a, c] + wanted[b, c] > gain:
                    third, gain = c, wanted[a, c] + wanted[b, c]
            if gain:
                _cross_three(half, codes, ends, a, b, third, wanted, weight)
                wanted[a, third] = wanted[b, third] = 0
            else:
                block, p, q = half[ends[a] :, ends[b] :], codes[a], codes[b]
                for i in range(len(weight)):
                    block[p[i], q[i]] += weight[i]


@compiled
def _cross_three(
    half: Floats, codes: Ints, ends: Ints, a: int, b: int, c: int, wanted: Floats, weight: Floats
) -> None:
    """Tables a and b with each other, and each of them with c if that is still wanted."""
    deep, wide, high = ends[a + 1] - ends[a], ends[b + 1] - ends[b], ends[c + 1] - ends[c]
    cube, cells = np.zeros(deep * wide * high), np.empty(RUN, np.uint16)
    for first in range(0, len(weight), RUN):
        p, q, r, w = codes[a, first:], codes[b, first:], codes[c, first:], weight[first:][:RUN]
        for i in range(len(w)):
            cells[i] = (p[i] * wide + q[i]) * high + r[i]
        for i in range(len(w)):
            cube[cells[i]] += w[i]
    for x in range(deep):
        for y in range(wide):
            line, total = cube[(x * wide + y) * high :], 0.0
            with_a, with_b = half[ends[a] + x, ends[c] :], half[ends[b] + y, ends[c] :]
            for z in range(high):
                total += line[z]
                with_a[z] += wanted[a, c] * line[z]
                with_b[z] += wanted[b, c] * line[z]
            half[ends[a] + x, ends[b] + y] += total


@compiled
def cross_slides(half: Floats, cells: Ints, shares: Floats, weight: Floats) -> None:
    """Each sliding table with itself, which is halved, and with all later tables.

    `cells` are codes counted from the intercept, with the sliding tables first. In those, a row
    lies a share of the way from its cell to the next.
    """
    one = np.uint64(1)
    for first in range(0, len(weight), RUN):
        w = weight[first : first + RUN]
        for a in range(len(shares)):
            cell, share = cells[a, first:], shares[a, first:]
            for b in range(a, len(shares)):
                other, moved, part = cells[b, first:], shares[b, first:], 0.5 if b == a else 1.0
                for i in range(len(w)):
                    row, column, t = cell[i], other[i], moved[i]
                    near, far = part * w[i] * (1 - share[i]), part * w[i] * share[i]
                    half[row, column] += near * (1 - t)
                    half[row, column + one] += near * t
                    half[row + one, column] += far * (1 - t)
                    half[row + one, column + one] += far * t
            for b in range(len(shares), len(cells)):
                other = cells[b, first:]
                for i in range(len(w)):
                    row, column, far = other[i], cell[i], w[i] * share[i]
                    half[row, column] += w[i] - far
                    half[row, column + one] += far
