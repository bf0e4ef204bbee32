"""Training rows as integer codes into the cells of some tables."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from riskbench import Floats, Ints, Task, Train, UserError
from riskbench_glm.rating.axes import Grid, cells_in, locate
from riskbench_glm.rating.links import rates
from riskbench_glm.solver import kernels
from riskbench_glm.solver.packing import Packed, pack

MOST_CELLS = 6_000  # The Gram matrix is dense.


@dataclass(frozen=True)
class Design:
    """Cell 0 is the intercept. The cells of each grid follow in turn."""

    task: Task
    rate: Floats
    weight: Floats
    spans: tuple[slice, ...]  # The cells of each grid.
    slots: tuple[slice, ...]  # The same, in the order of `codes`.
    codes: Ints  # Grids by rows, with those that slide first.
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
        codes = np.empty((len(grids), len(train)), np.uint16)
        shares = np.empty((len(sliding), len(train)))
        for slot, k in enumerate(order):
            codes[slot], share = locate(grids[k], train)
            codes[slot] += ends[k]
            if share is not None:
                shares[slot] = share
        spans = tuple(slice(*pair) for pair in pairwise(ends))
        rate, weight = np.array(train.rate, float), np.array(train.weight, float)
        return cls(train.task, rate, weight, spans, tuple(spans[k] for k in order), codes, shares)

    def take(self, index: Ints) -> Self:
        by_row = ("rate", "weight", "codes", "shares")
        return replace(self, **{name: getattr(self, name).take(index, axis=-1) for name in by_row})

    @property
    def size(self) -> int:
        return int(self.spans[-1].stop) if self.spans else 1

    def cells(self, grid: int) -> Ints:
        """Each row's cell within one grid."""
        return np.asarray(self.codes[self.slots.index(self.spans[grid])] - self.spans[grid].start)

    @cached_property
    def mean(self) -> float:
        return float(self.weight @ self.rate / self.weight.sum())

    @cached_property
    def noise(self) -> float:
        """The dispersion about the mean, which puts changes in the loss on a χ² scale."""
        spread = self.weight @ np.square(self.rate - self.mean) / len(self.rate)
        return float(spread / variance(self.task, np.array(self.mean))) or 1.0

    @cached_property
    def deviance_offset(self) -> float:
        """The deviance less twice the loss of `sweep`."""
        deviance = self.weight @ self.task.deviance(self.rate, rates(self.task, np.zeros(1)))
        return float(deviance - 2 * self.sweep(np.zeros(self.size))[0])

    def sweep(self, values: Floats) -> tuple[float, Floats]:
        """Half the deviance less a constant, and its gradient, given each cell's effect."""
        return self._pass(values, np.empty((3, 0)))

    def by_row(self, values: Floats) -> "ByRow":
        filled = np.empty((3, len(self.rate)))
        self._pass(values, filled)
        return ByRow(*filled)

    def gram(self, weight: Floats) -> Floats:
        """X'WX, by cell. Row 0 holds each cell's total weight."""
        # A missing number has its grid's last cell, and slides none of the way to one more.
        half = kernels.gram(self.codes, self.shares, weight, self.size + 1)[:-1, :-1]
        whole = np.asarray(half + half.T)
        if steps := self.slots[len(self.shares) :]:
            whole[steps[-1], steps[-1]] /= 2
            for own in steps:
                np.fill_diagonal(whole[own, own], whole[own, steps[-1]].sum(axis=1))
        if self.spans:
            whole[0] = whole[:, 0] = whole[self.spans[0]].sum(axis=0)
        whole[0, 0] = weight.sum()
        return whole

    @cached_property
    def crossed(self) -> Floats:
        """The Gram matrix under the rows' own weights."""
        return self.gram(self.weight)

    @cached_property
    def _packed(self) -> Packed:
        return pack(self.codes, self.slots, len(self.shares), self.size)

    def _pass(self, values: Floats, filled: Floats) -> tuple[float, Floats]:
        codes, spread, gather = self._packed
        family, power = kernels.FAMILIES.index(self.task.family), float(self.task.power)
        loss, gradient = kernels.sweep(
            codes, self.shares, spread @ values, family, power, self.rate, self.weight, filled
        )
        return loss, gather @ gradient


class ByRow(NamedTuple):
    predictor: Floats
    slope: Floats
    curvature: Floats


def variance(task: Task, mean: Floats) -> Floats:
    return mean * (1 - mean) if task.family == "binomial" else _power(mean, task.power)


def information(task: Task, mean: Floats) -> Floats:
    """Fisher's weight: the expected curvature of a unit of weight."""
    return _power(mean, 2 - task.power) if task.per_unit else variance(task, mean)


def _power(mean: Floats, power: float) -> Floats:
    """The usual Tweedie's has a short cut that NumPy does not take."""
    return mean * np.sqrt(mean) if power == 1.5 else mean**power
