"""Training rows as integer codes into the cells of some tables."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from riskbench import Floats, Ints, Task, Train, UserError
from riskbench_glm.rating.axes import Grid, cells_in, locate
from riskbench_glm.solver import kernels

MOST_CELLS = 6_000  # The Gram matrix is dense.


@dataclass(frozen=True)
class Sweep:
    """What one pass over the rows finds. The loss is half the deviance, less a constant."""

    loss: float
    gradient: Floats  # By cell.
    predictor: Floats  # These three are by row.
    slope: Floats
    curvature: Floats


@dataclass(frozen=True)
class Design:
    """Cell 0 is the intercept. The cells of each grid follow in turn."""

    task: Task
    rate: Floats
    weight: Floats
    spans: tuple[slice, ...]  # The cells of each grid.
    size: int
    codes: Ints
    shares: Floats

    @classmethod
    def of(cls, train: Train, grids: Sequence[Grid]) -> Self:
        ends = np.cumsum([1, *map(cells_in, grids)]).tolist()
        if ends[-1] > MOST_CELLS:
            raise UserError(
                f"A linear model takes at most {MOST_CELLS:,} levels, bands and cells in all, but "
                f"this has {ends[-1]:,}. Use fewer features or group their levels."
            )
        sliding = [k for k, grid in enumerate(grids) if grid[0].slides]
        order = [*sliding, *(k for k in range(len(grids)) if k not in sliding)]
        codes = np.zeros((len(train), len(grids) + 1), np.uint16)
        shares = np.empty((len(train), len(sliding)))
        for slot, k in enumerate(order):
            cells, share = locate(grids[k], train)
            codes[:, slot] = cells + ends[k]
            if share is not None:
                shares[:, slot] = share
        spans = tuple(slice(*pair) for pair in pairwise(ends))
        rate, weight = np.array(train.rate, float), np.array(train.weight, float)
        return cls(train.task, rate, weight, spans, ends[-1], codes, shares)

    def take(self, index: Ints) -> Self:
        by_row = ("rate", "weight", "codes", "shares")
        return replace(self, **{name: getattr(self, name).take(index, axis=0) for name in by_row})

    @cached_property
    def mean(self) -> float:
        return float(self.weight @ self.rate / self.weight.sum())

    @cached_property
    def noise(self) -> float:
        """The dispersion about the mean, which puts changes in the loss on a χ² scale."""
        spread = self.weight @ np.square(self.rate - self.mean) / len(self.rate)
        return float(spread / variance(self.task, np.array(self.mean))) or 1.0

    def sweep(self, values: Floats) -> Sweep:
        """One pass, with `values` giving each cell's share of the linear predictor."""
        family, rows = kernels.FAMILIES.index(self.task.family), np.empty((3, len(self.rate)))
        # A missing number has its term's last cell, and slides none of the way to one more.
        padded, power = np.append(values, 0.0), float(self.task.power)
        loss, gradient = kernels.sweep(
            self.codes, self.shares, padded, family, power, self.rate, self.weight, rows
        )
        return Sweep(loss, gradient[:-1], *rows)

    def gram(self, weight: Floats) -> Floats:
        """X'WX, by cell. Row 0 holds each cell's total weight."""
        half = kernels.gram(self.codes, self.shares, weight, self.size + 1)[:-1, :-1]
        return np.asarray(half + half.T)

    @cached_property
    def crossed(self) -> Floats:
        """The Gram matrix under the rows' own weights."""
        return self.gram(self.weight)


def variance(task: Task, mean: Floats) -> Floats:
    return mean * (1 - mean) if task.family == "binomial" else mean**task.power


def information(task: Task, mean: Floats) -> Floats:
    """Fisher's weight: the expected curvature of a unit of weight."""
    return mean ** (2 - task.power) if task.per_unit else variance(task, mean)
