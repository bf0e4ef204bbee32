"""Fits tables as random effects, learning each variance from the marginal likelihood."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from scipy.linalg import lapack

from riskbench import Floats, Train
from riskbench_glm.rating.axes import Grid, name_of
from riskbench_glm.rating.links import rates
from riskbench_glm.rating.rating import Rating
from riskbench_glm.search.residuals import Residuals, tamed
from riskbench_glm.solver.design import Design
from riskbench_glm.solver.newton import ROUGH, Penalty, Solution, at_mean, minimise, project
from riskbench_glm.tariff.shapes import Blocks, shapes_of

# How many observations' worth of pull a variance feels from the level above it: a shape from its
# table's shapes of that kind, and those from the same kind in every table.
OWN, KIN = 2.0, 1.0
FIRST = {
    "line": 0.02,
    "curve": 0.005,
    "step": 0.002,
    "level": 0.02,
    "missing": 0.05,
    "corner": 0.003,
}
UPDATES = 4


@dataclass
class Smoother:
    """`held` gives the effects of tables that are not to be fitted, by position."""

    train: Train
    grids: Sequence[Grid]
    held: Mapping[int, Floats] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.design = Design.of(self.train, self.grids)
        self.offset, blocks, labels = np.zeros(self.design.size), [], []
        for k, (grid, span) in enumerate(zip(self.grids, self.design.spans, strict=True)):
            if k in self.held:
                self.offset[span] = self.held[k]
                blocks.append(np.empty((len(self.held[k]), 0)))
            else:
                shapes = shapes_of(grid, self.train)
                blocks.append(shapes.columns)
                labels += [(k, kind) for kind in shapes.kinds]
        self.basis = Blocks(blocks)
        self.family = pd.factorize(pd.Series(labels, dtype=object))[0]
        self.kind, kinds = pd.factorize(
            pd.Series([kind for _, kind in dict.fromkeys(labels)], dtype=object)
        )
        gaussian = self.train.task.family == "gaussian"
        scale = self.design.noise / self.train.weight.mean() if gaussian else 1
        self.prior = scale * np.array([FIRST[kind] for kind in kinds])
        self.variances = self.prior[self.kind][self.family]
        self.freedom = np.zeros(len(labels))

    def fit(self, rounds: int, start: Floats | None = None) -> None:
        """Each round tunes the variances on the quadratic about the last fit, then fits again."""
        self.mean = np.full(len(self.train), self.design.mean) if start is None else start
        for number in range(rounds):
            self._reweigh()
            gram = self.design.gram(self.residuals.information)
            hessian = project(gram, self.basis)
            if number == 0:
                self.solution = replace(self._start(), hessian=hessian)
                self.solve()
                self._reweigh()
            self.solution = replace(self.solution, hessian=hessian)
            self._tune()
            self.solve()
        self._reweigh()

    def solve(self, rising: Floats | None = None) -> None:
        penalty = Penalty(self._ridge, rising=rising)
        self.solution = minimise(self.design, self.basis, penalty, self.solution, 0.05)
        self.mean = rates(self.train.task, self.design.by_row(self.solution.values).predictor)

    def rating(self) -> Rating:
        errors = np.zeros(self.design.size)
        blocks = zip(self.basis.blocks, self.basis.rows, self.basis.columns, strict=True)
        for block, cells, own in blocks:
            errors[cells] = np.linalg.norm(block @ self.root[own], axis=1)
        return Rating.of(self.design, self.grids, self.solution.values, errors)

    def _start(self) -> Solution:
        return at_mean(self.design, self.basis, self.offset)

    def _reweigh(self) -> None:
        if self.train.task.family in ("gamma", "tweedie"):
            self.design = replace(self.design, rate=tamed(self.design, self.train.rate, self.mean))
            if hasattr(self, "solution"):
                loss, gradient = self.design.sweep(self.solution.values)
                self.solution = replace(self.solution, loss=loss, gradient=gradient)
        self.residuals = Residuals.of(self.design, self.mean, 1 + self.freedom.sum())

    @property
    def _ridge(self) -> Floats:
        return np.append(0, self.residuals.noise / self.variances)

    def _tune(self) -> None:
        """MacKay's fixed point, variance = Σ β² / degrees of freedom, at three levels."""
        now = self.solution
        pull = now.hessian @ now.coefficients - now.gradient @ self.basis
        for _ in range(UPDATES):
            factor = lapack.dpotrf(now.hessian + np.diag(self._ridge), clean=True)[0]
            inverse = lapack.dtrtri(factor)[0]
            squares = np.square(inverse @ (pull @ inverse))[1:]
            spreads = np.einsum("ij,ij->i", inverse, inverse)
            self.freedom = np.maximum(1 - spreads * self._ridge, 0)[1:]
            self.root = inverse * np.sqrt(self.residuals.noise)
            sums, counts = np.bincount(self.family, squares), np.bincount(self.family, self.freedom)
            kinds = (np.bincount(self.kind, sums) + BASE * self.prior) / (
                np.bincount(self.kind, counts) + BASE
            )
            families = (sums + KIN * kinds[self.kind]) / (counts + KIN)
            self.variances = (squares + OWN * families[self.family]) / (self.freedom + OWN)


BASE = 0.2
