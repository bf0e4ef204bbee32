"""Joins small tables into larger ones, so that a pass makes fewer look-ups for each row."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from riskbench import Floats, Ints
from riskbench_glm.solver.compiling import compiled

MOST_JOINED = 10_000  # Cells in one joined table.
ALL_JOINED = 50_000  # And in all of them, since codes have 16 bits.
ROWS_PER_CELL = 4  # With fewer, filling a joined table costs more than it saves.


class Packed(NamedTuple):
    """The design's own cells come first, and the cells of each joined table follow."""

    codes: Ints  # Joined tables by rows.
    # For each table in turn: where its joined table starts, the cells that has so far, and its own
    # start and width. Joining repeats those cells once for each of its own.
    joins: Ints
    size: int

    def effects(self, values: Floats) -> Floats:
        """From the values of the design's cells, those of all."""
        effects = np.zeros(self.size)
        effects[: len(values)] = values
        _join(effects, self.joins)
        return effects

    def folded(self, sums: Floats) -> Floats:
        """From sums by joined cell, which it uses up, those by the design's cells."""
        _unjoin(sums, self.joins)
        return sums[: self.joins[0, 0]].copy()


def pack(codes: Ints, spans: Sequence[slice], size: int) -> Packed:
    widths = [span.stop - span.start for span in spans]
    room = min(MOST_JOINED, codes.shape[1] // ROWS_PER_CELL, ALL_JOINED // max(len(spans), 1) * 2)
    groups = _groups(widths, room)
    packed = np.empty((len(groups), codes.shape[1]), np.uint16)
    joins = [(size, 1, 0, 1)]  # The first joined table carries the intercept.
    for joined, group in zip(packed, groups, strict=True):
        joined[:], count = size, 1
        for k in group:
            joined += codes[k] * count
            joins.append((size, count, spans[k].start, widths[k]))
            count *= widths[k]
        size += count
    return Packed(packed, np.array(joins), size)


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
def _join(effects: Floats, joins: Ints) -> None:
    for first, count, start, width in joins:
        base = effects[first : first + count]
        for j in range(width - 1, -1, -1):
            repeat, effect = effects[first + j * count :], effects[start + j]
            for i in range(len(base)):
                repeat[i] = base[i] + effect


@compiled
def _unjoin(sums: Floats, joins: Ints) -> None:
    for first, count, start, width in joins[::-1]:
        base = sums[first : first + count]
        for j in range(width):
            repeat, total = sums[first + j * count :], 0.0
            for i in range(len(base)):
                total += repeat[i]
            sums[start + j] += total
            for i in range(len(base) if j else 0):
                base[i] += repeat[i]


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
