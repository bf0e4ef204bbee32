"""How a feature's values find their cells in a table."""

import math
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal, cast

import numpy as np
import pandas as pd

from riskbench import Floats, Ints, Rows, listed
from riskbench_glm.solver.kernels import count_reached, frozen, look_up, tally

MISSING, UNSEEN = "(missing)", "(any other)"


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
    def labels(self) -> list[str]:
        if self.kind == "levels":
            return [*(listed(group, most=3) for group in self.groups), UNSEEN]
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

    def locate(self, rows: Rows) -> tuple[Ints, Floats | None]:
        """Each row's cell and, on an axis that slides, its share of the way to the next."""
        column = rows.features[self.feature]
        if self.kind != "levels":
            return self.place(column.to_numpy())
        factor = cast("pd.Categorical", column.array)
        homes = {level: cell for cell, group in enumerate(self.groups) for level in group}
        spare = self.spare
        cells = [*(homes.get(level, spare) for level in factor.categories.tolist()), spare]
        return look_up(np.array(cells, np.int32), factor.codes.astype(np.int32)), None

    def place(self, numbers: Floats) -> tuple[Ints, Floats | None]:
        inner = np.array(self.points[1:-1] if self.slides else self.points)
        cells = count_reached(inner, frozen(numbers), self.spare)
        if not self.slides:
            return cells, None
        share = numbers - self.points.take(cells, mode="clip")
        share /= np.diff(self.points).take(cells, mode="clip")
        if self.kind == "spline":
            np.clip(share, 0, 1, out=share)
        share[cells == self.spare] = 0
        return cells, share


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


def locate(grid: Grid, rows: Rows) -> tuple[Ints, Floats | None]:
    cells, share = grid[0].locate(rows)
    for axis in grid[1:]:
        cells = cells * (axis.spare + 1) + axis.locate(rows)[0]
    return cells, share


def totals(grid: Grid, rows: Rows, *amounts: Floats) -> list[Floats]:
    """Each of `amounts` summed by cell. A sliding row is shared between its two knots."""
    (cells, share), size = locate(grid, rows), cells_in(grid)
    sums = [tally(cells, frozen(amount), size) for amount in amounts]
    if share is not None:
        for total, amount in zip(sums, amounts, strict=True):
            moved = tally(cells, frozen(amount * share), size)
            total += np.roll(moved, 1) - moved
    return sums
