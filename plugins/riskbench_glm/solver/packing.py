"""Joins small tables into larger ones, so that a pass makes fewer look-ups for each row."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from riskbench import Ints

MOST_JOINED, ALL_JOINED = (
    10_000,
    50_000,
)  # Cells in one joined table, and in all: codes are 16 bits.
Packed = tuple[Ints, Any, Any]  # The codes, the matrix from cells to their targets, and back.


def pack(codes: Ints, slots: Sequence[slice], sliding: int, size: int) -> Packed:
    """Grids that slide keep their codes. The first joined table carries the intercept."""
    room = min(MOST_JOINED, codes.shape[1] // 30, ALL_JOINED // max(len(slots), 1) * 2)
    groups = _groups({k: slots[k].stop - slots[k].start for k in range(sliding, len(slots))}, room)
    packed = np.zeros((sliding + len(groups), codes.shape[1]), np.uint16)
    packed[:sliding] = codes[:sliding]
    rows, cells, first = [np.arange(1, size)], [np.arange(1, size)], size + 1
    for joined, group in zip(packed[sliding:], groups, strict=True):
        shape = [slots[k].stop - slots[k].start for k in group]
        own = first + np.arange(math.prod(shape))
        for k, width, within in zip(group, shape, np.indices(shape), strict=True):
            joined *= width
            joined += codes[k] - slots[k].start
            rows.append(own)
            cells.append(within.ravel() + slots[k].start)
        if first == size + 1:
            rows.append(own)
            cells.append(np.zeros_like(own))
        joined += first
        first += len(own)
    at = np.concatenate(rows), np.concatenate(cells)
    spread = sparse.coo_array((np.ones(len(at[0])), at), (first, size)).tocsr()
    return packed, spread, spread.T


def _groups(widths: dict[int, int], room: int) -> list[list[int]]:
    """Widest first, each into the first group that has room."""
    groups: list[list[int]] = [[]]
    for k in sorted(widths, key=lambda k: -widths[k]):
        fits = (g for g in groups if not g or widths[k] * math.prod(widths[j] for j in g) <= room)
        if (group := next(fits, None)) is None:
            groups.append([k])
        else:
            group.append(k)
    return groups
