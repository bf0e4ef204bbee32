"""How a feature's values find their cells in a table."""

import math
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal, cast

import numpy as np
import pandas as pd

from riskbench import Floats, Ints, Rows, listed
from riskbench_glm.rating.cells import count_reached, look_up, tally
from riskbench_glm.rating.slides import Slide
from riskbench_glm.solver.compiling import frozen

MISSING, UNSEEN = "(missing)", "(any other)"
MOST_COUNTED = 500  # With more points, a search is the faster way to place a number.


@dataclass(frozen=True)
class Axis:
    """One more cell follows the last group, band or knot: for unseen levels or missing numbers.

    A spline is straight between its knots and flat beyond them. A linear axis has two knots and
    carries on beyond them.
    """

    feature: str
    kind: Literal["levels", "bands", "spline", "linear"]
    points: Floats = field(default_factory=lambda: np.empty(0))  # Knots, or where bands meet.
    groups: tuple[tuple[str, ...], ...] = ()  # The levels that share each cell.
    whole: bool = False  # Bands of whole numbers are named by their first and last.

    @property
    def slides(self) -> bool:
        return self.kind in ("spline", "linear")

    @property
    def spare(self) -> int:
        return len(self.groups) + len(self.points) + (self.kind == "bands")

    @property
    def homes(self) -> dict[str, int]:
        """Each level's cell."""
        return {level: cell for cell, group in enumerate(self.groups) for level in group}

    @property
    def splits(self) -> Floats:
        """Cells by ways to split them in two: one level from the rest, or above a cut."""
        count = self.spare
        return np.eye(count) if self.kind == "levels" else np.tri(count, count - 1, -1)

    @property
    def labels(self) -> list[str]:
        if self.kind == "levels":
            return [*(g[0] if len(g) == 1 else listed(g, most=3) for g in self.groups), UNSEEN]
        points = [f"{point:.10g}" for point in self.points]
        if self.slides:
            return [*(f"at {point}" for point in points), MISSING]
        if not points:
            return ["any value", MISSING]
        if self.whole:
            lasts = [f"{point - 1:.10g}" for point in self.points]
            inner = zip(points, lasts[1:], strict=False)
            between = [low if low == high else f"{low} to {high}" for low, high in inner]
            return [f"up to {lasts[0]}", *between, f"{points[-1]} and over", MISSING]
        between = [f"{low} to under {high}" for low, high in pairwise(points)]
        return [f"under {points[0]}", *between, f"{points[-1]} and over", MISSING]

    def locate(self, rows: Rows) -> Ints:
        """Each row's cell, which on an axis that slides is the knot that it slides from."""
        column = rows.features[self.feature]
        if self.kind != "levels":
            return self.place(column.to_numpy())
        factor, spare = cast("pd.Categorical", column.array), self.spare
        homes = self.homes
        cells = [homes.get(level, spare) for level in factor.categories.tolist()]
        return look_up(np.array([spare, *cells], np.int32), factor.codes)

    def place(self, numbers: Floats) -> Ints:
        inner = np.array(self.points[{"bands": 0, "spline": 1, "linear": 2}[self.kind] :])
        if len(inner) <= MOST_COUNTED:
            return count_reached(inner, frozen(numbers), self.spare)
        reached = inner.searchsorted(numbers, side="right")
        return np.where(np.isnan(numbers), self.spare, reached).astype(np.int32)

    def slide(self, rows: Rows, cells: Ints) -> Slide:
        numbers, knots = frozen(rows.features[self.feature].to_numpy()), frozen(self.points)
        return Slide(cells.astype(np.uint16, copy=False), numbers, knots, self.kind == "linear")


Grid = tuple[Axis, ...]  # One axis, or two that do not slide.


def shape_of(grid: Grid) -> tuple[int, ...]:
    return tuple(axis.spare + 1 for axis in grid)


def cells_in(grid: Grid) -> int:
    return math.prod(shape_of(grid))


def name_of(grid: Grid) -> str:
    return " × ".join(axis.feature for axis in grid)


def labels_of(grid: Grid) -> list[str]:
    if len(grid) == 1:
        return grid[0].labels
    columns = grid[1].labels
    return [f"{row} × {column}" for row in grid[0].labels for column in columns]


def locate(grid: Grid, rows: Rows) -> Ints:
    cells = grid[0].locate(rows)
    for axis in grid[1:]:
        cells = cells * (axis.spare + 1) + axis.locate(rows)
    return cells


def totals(grid: Grid, rows: Rows, *amounts: Floats) -> list[Floats]:
    """Each of `amounts` summed by cell. A sliding row is shared between its two knots."""
    cells = locate(grid, rows)
    sums = [tally(cells, frozen(amount), cells_in(grid)) for amount in amounts]
    if grid[0].slides:
        slide = grid[0].slide(rows, cells)
        for total, amount in zip(sums, amounts, strict=True):
            slide.share_out(total, frozen(amount))
    return sums
