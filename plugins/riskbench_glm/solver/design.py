"""Training rows as integer codes into the cells of some tables."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from riskbench import Floats, Ints, Task, Train, UserError
from riskbench_glm.rating.axes import Grid, cells_in, locate
from riskbench_glm.rating.cutting import golden
from riskbench_glm.rating.links import rates, variance
from riskbench_glm.rating.slides import Slide
from riskbench_glm.solver.compiling import frozen
from riskbench_glm.solver.gram import cross_slides, cross_steps
from riskbench_glm.solver.losses import loss
from riskbench_glm.solver.packing import Packed, gather, pack, scatter

MOST_CELLS = 6_000  # The Gram matrix is dense.
RUN = 32_768  # Rows taken through each stage together, few enough to stay in cache.
SKETCHED = 30_000  # The fewest rows without a claim that a sketch keeps.


@dataclass(frozen=True)
class Design:
    """Cell 0 is the intercept. The cells of each grid follow in turn."""

    task: Task
    rate: Floats
    weight: Floats
    spans: tuple[slice, ...]  # The cells of each grid.
    codes: Ints  # Each row's cell within each grid, as grids by rows.
    slides: Mapping[int, Slide]  # By grid.

    @classmethod
    def of(cls, train: Train, grids: Sequence[Grid]) -> Self:
        ends = np.cumsum([1, *map(cells_in, grids)]).tolist()
        if ends[-1] > MOST_CELLS:
            raise UserError(
                f"A linear model takes at most {MOST_CELLS:,} levels, bands and cells in all, but "
                f"this has {ends[-1]:,}. Use fewer features or group their levels."
            )
        codes, slides = np.empty((len(grids), len(train)), np.uint16), {}
        for k, grid in enumerate(grids):
            codes[k] = locate(grid, train)
            if grid[0].slides:
                slides[k] = grid[0].slide(train, codes[k])
        spans = tuple(slice(*pair) for pair in pairwise(ends))
        return cls(train.task, frozen(train.rate), frozen(train.weight), spans, codes, slides)

    def take(self, index: Ints) -> Self:
        codes = self.codes.take(index, axis=1)
        slides = {
            k: slide._replace(cells=codes[k], numbers=frozen(slide.numbers[index]))
            for k, slide in self.slides.items()
        }
        rate, weight = frozen(self.rate[index]), frozen(self.weight[index])
        return replace(self, rate=rate, weight=weight, codes=codes, slides=slides)

    @cached_property
    def sketch(self) -> Self | None:
        """Every row with a claim and a weighted sample of the rest, if that is much the smaller."""
        kept = self.rate != 0
        count = max(int(np.count_nonzero(kept)), SKETCHED)
        if (stride := len(kept) / count) < 6 or self.task.family == "gaussian":
            return None
        kept[((np.arange(count) + golden(count)) * stride).astype(int)] = True
        taken = self.take(np.flatnonzero(kept))
        return replace(taken, weight=frozen(taken.weight * np.where(taken.rate, 1, stride)))

    @property
    def size(self) -> int:
        return int(self.spans[-1].stop) if self.spans else 1

    @cached_property
    def weights(self) -> Floats:
        """By cell."""
        return self.totals(self.weight)

    @cached_property
    def mean(self) -> float:
        return float(self.weight @ self.rate / self.weight.sum())

    @cached_property
    def noise(self) -> float:
        """The dispersion about the mean, which puts changes in the loss on a χ² scale."""
        spread = sum(self.weight[run] @ np.square(self.rate[run] - self.mean) for run in self._runs)
        return float(spread / len(self.rate) / variance(self.task, np.array(self.mean))) or 1.0

    @cached_property
    def crossed(self) -> Floats:
        """The Gram matrix under the rows' own weights."""
        return self.gram(self.weight)

    def predictor(self, values: Floats) -> Floats:
        """X × values: each row's sum of effects, given each cell's."""
        whole = np.empty(len(self.rate))
        for run, predictor in self._predictors(values):
            whole[run] = predictor
        return whole

    def means(self, values: Floats) -> Floats:
        """Each row's rate."""
        whole = np.empty(len(self.rate))
        for run, predictor in self._predictors(values):
            whole[run] = rates(self.task, predictor)
        return whole

    def totals(self, amounts: Floats) -> Floats:
        """X' × amounts: their sum by cell."""
        sums = np.zeros(self._packed.size)
        self._scatter(sums, frozen(amounts), 0)
        return self._packed.folded(sums)

    def sweep(self, values: Floats) -> tuple[float, Floats]:
        """The loss, and its gradient by cell."""
        total, gradient = 0.0, np.zeros(self._packed.size)
        for run, part, (slope, _) in self._losses(values):
            total += part
            self._scatter(gradient, frozen(slope), run.start)
        return total, self._packed.folded(gradient)

    def hessian(self, values: Floats) -> Floats:
        """Of the loss, by cell."""
        return self.gram(np.concatenate([out[1] for *_, out in self._losses(values)]))

    def gram(self, weight: Floats) -> Floats:
        """X'WX, by cell. Row 0 holds each cell's total weight."""
        ends = np.array([1, *(span.stop for span in self.spans)])
        steps = np.array([k for k in range(len(self.spans)) if k not in self.slides], int)
        # A missing number has its grid's last cell, and slides none of the way to one more.
        half, order = np.zeros((self.size + 1, self.size + 1)), [*self.slides, *steps]
        cross_steps(half, self.codes, ends, steps, frozen(weight))
        for run in self._runs if self.slides else ():
            shares = np.zeros((len(self.slides), run.stop - run.start))
            for share, slide in zip(shares, self.slides.values(), strict=True):
                # Effects that rise by one at each knot make a row's gain its share.
                slide.add(share, np.arange(len(slide.knots), dtype=float), run.start)
            cells = self.codes[order, run] + ends[order, None].astype(np.uint16)
            cross_slides(half, cells, shares, frozen(weight[run]))
        whole = (half + half.T)[:-1, :-1]
        whole[0] = whole[:, 0] = self.weights if weight is self.weight else self.totals(weight)
        for own in (self.spans[k] for k in steps):
            np.fill_diagonal(whole[own, own], whole[0, own])
        return np.asarray(whole)

    @cached_property
    def _runs(self) -> list[slice]:
        return [slice(*ends) for ends in pairwise([*range(0, len(self.rate), RUN), len(self.rate)])]

    @cached_property
    def _packed(self) -> Packed:
        return pack(self.codes, self.spans, self.size)

    def _predictors(self, values: Floats) -> Iterator[tuple[slice, Floats]]:
        effects = self._packed.effects(values)
        for run in self._runs:
            predictor = np.empty(run.stop - run.start)
            gather(predictor, self._packed.codes, run.start, effects)
            for k, slide in self.slides.items():
                slide.add(predictor, values[self.spans[k]], run.start)
            yield run, predictor

    def _losses(self, values: Floats) -> Iterator[tuple[slice, float, Floats]]:
        for run, predictor in self._predictors(values):
            out = np.empty((2, len(predictor)))
            yield run, loss(self.task, self.rate[run], self.weight[run], predictor, out), out

    def _scatter(self, sums: Floats, amounts: Floats, first: int) -> None:
        scatter(sums, self._packed.codes, first, amounts)
        for k, slide in self.slides.items():
            slide.share_out(sums[self.spans[k]], amounts, first)
