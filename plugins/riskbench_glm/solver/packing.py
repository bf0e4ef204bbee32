"""Joins small tables into larger ones, so that a pass makes fewer look-ups for each row."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from riskbench import Floats, Ints
from riskbench_glm.solver.compiling import compiled
from riskbench_glm.solver.sparse import Sparse

MOST_JOINED = 10_000  # Cells in one joined table.
ALL_JOINED = 50_000  # And in all of them, since codes have 16 bits.
ROWS_PER_CELL = 30  # With fewer, filling a joined table costs more than it saves.


class Packed(NamedTuple):
    codes: Ints  # Joined tables by rows.
    spread: Sparse  # From the cells to themselves, followed by the joined cells.


def pack(codes: Ints, spans: Sequence[slice], size: int) -> Packed:
    """The first joined table carries the intercept."""
    widths = [span.stop - span.start for span in spans]
    room = min(MOST_JOINED, codes.shape[1] // ROWS_PER_CELL, ALL_JOINED // max(len(spans), 1) * 2)
    groups = _groups(widths, room)
    packed = np.zeros((len(groups), codes.shape[1]), np.uint16)
    rows, cells, first = [np.arange(size)], [np.arange(size)], size
    for joined, group in zip(packed, groups, strict=True):
        shape = [widths[k] for k in group]
        own = first + np.arange(math.prod(shape))
        for k, within in zip(group, np.indices(shape), strict=True):
            joined *= widths[k]
            joined += codes[k]
            rows.append(own)
            cells.append(within.ravel() + spans[k].start)
        if first == size:
            rows.append(own)
            cells.append(np.zeros_like(own))
        joined += first
        first += len(own)
    at = np.concatenate(rows), np.concatenate(cells)
    return Packed(packed, Sparse(*at, np.ones(len(at[0])), (first, size)))


def _groups(widths: Sequence[int], room: int) -> list[list[int]]:
    """Widest first, each into the first group that has room."""
    groups: list[list[int]] = [[]]
    for k in sorted(range(len(widths)), key=lambda k: -widths[k]):
        fits = (g for g in groups if not g or widths[k] * math.prod(widths[j] for j in g) <= room)
        if (group := next(fits, None)) is None:
            groups.append([k])
        else:
            group.append(k)
    return groups


@compiled
def gather(total: Floats, codes: Ints, first: int, effects: Floats) -> None:
    """Set `total` to the sum of each row's effects, from the `first` row.

    Here and in `scatter`, three tables to a loop take half the time of a loop for each.
    """
    total[:] = 0.0
    for a in range(0, len(codes) - 2, 3):
        p, q, r = codes[a, first:], codes[a + 1, first:], codes[a + 2, first:]
        for i in range(len(total)):
            total[i] += effects[p[i]] + effects[q[i]] + effects[r[i]]
    for a in range(len(codes) // 3 * 3, len(codes)):
        p = codes[a, first:]
        for i in range(len(total)):
            total[i] += effects[p[i]]


@compiled
def scatter(sums: Floats, codes: Ints, first: int, amounts: Floats) -> None:
    """Add each row's amount to its cell of every table, from the `first` row."""
    for a in range(0, len(codes) - 2, 3):
        p, q, r = codes[a, first:], codes[a + 1, first:], codes[a + 2, first:]
        for i in range(len(amounts)):
            amount = amounts[i]
            sums[p[i]] += amount
            sums[q[i]] += amount
            sums[r[i]] += amount
    for a in range(len(codes) // 3 * 3, len(codes)):
        p = codes[a, first:]
        for i in range(len(amounts)):
            sums[p[i]] += amounts[i]
