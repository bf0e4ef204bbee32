"""Fits tables as random effects, so that each is only as rough as its data can support."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from riskbench import Floats, Train
from riskbench_glm.rating.axes import Grid, cells_in
from riskbench_glm.rating.rating import Rating
from riskbench_glm.search.residuals import Residuals, tamed
from riskbench_glm.solver.algebra import project
from riskbench_glm.solver.design import Design
from riskbench_glm.solver.newton import Solution, at_mean, minimise
from riskbench_glm.solver.penalty import Penalty
from riskbench_glm.tariff.shapes import Blocks, Shapes, shapes_of
from riskbench_glm.tariff.variances import Hierarchy, Posterior

CLOSE = 0.01  # In χ², near enough to the optimum.


@dataclass(frozen=True)
class Smooth:
    grids: Sequence[Grid]
    held: Mapping[int, Floats]  # The effects of tables that were given, not fitted, by position.
    design: Design
    basis: Blocks
    solution: Solution
    posterior: Posterior
    mean: Floats
    residuals: Residuals

    def constrained(self, rising: Floats) -> "Smooth":
        penalty = Penalty(self.posterior.ridge, rising=rising)
        # The search must start from a point that meets the constraints.
        start = at_mean(
            self.design, self.basis, _offset(self.design, self.held), self.solution.hessian
        )
        solution = minimise(self.design, self.basis, penalty, start, CLOSE)
        return replace(self, solution=solution, mean=self.design.means(solution.values))

    def rating(self) -> Rating:
        basis, errors = self.basis, np.zeros(self.design.size)
        for block, cells, own in zip(basis.blocks, basis.rows, basis.columns, strict=True):
            root = self.posterior.root[own]
            errors[cells] = np.sqrt(np.abs(np.sum(block @ (root @ root.T) * block, axis=1)))
        return Rating.of(self.design, self.grids, self.solution.values, errors)


def smooth(
    train: Train, grids: Sequence[Grid], held: Mapping[int, Floats], last: Smooth | None = None
) -> Smooth:
    """Fit under the expected variances, learn better ones about that fit, and fit again."""
    design = Design.of(train, grids)
    shapes = [
        Shapes(np.empty((cells_in(grid), 0)), []) if k in held else shapes_of(grid, train)
        for k, grid in enumerate(grids)
    ]
    basis = Blocks([each.columns for each in shapes])
    scale = design.noise / train.weight.mean() if train.task.family == "gaussian" else 1.0
    hierarchy = Hierarchy.of([each.kinds for each in shapes], scale)

    mean = last.mean if last else np.full(len(train), train.mean)
    design = replace(design, rate=tamed(design, mean))
    residuals = Residuals.of(design, mean, last.posterior.freedom if last else 1)
    hessian = project(design.gram(residuals.information), basis)
    start = at_mean(design, basis, _offset(design, held), hessian)
    first = minimise(design, basis, Penalty(hierarchy.ridge(residuals.noise)), start, 100 * CLOSE)

    pull = hessian @ first.coefficients - first.gradient @ basis
    posterior = hierarchy.learn(hessian, pull, residuals.noise)
    solution = minimise(design, basis, Penalty(posterior.ridge), first, CLOSE)
    mean = design.means(solution.values)
    residuals = Residuals.of(design, mean, posterior.freedom)
    return Smooth(grids, held, design, basis, solution, posterior, mean, residuals)


def _offset(design: Design, held: Mapping[int, Floats]) -> Floats:
    offset = np.zeros(design.size)
    for k, effects in held.items():
        offset[design.spans[k]] = effects
    return offset
