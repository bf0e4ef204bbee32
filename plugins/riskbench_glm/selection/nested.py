"""Fits subsets of one set of columns, each started from a quadratic about a nearby fit."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from riskbench import Floats, Ints
from riskbench_glm.selection.path import Step
from riskbench_glm.solver.algebra import Basis, solve
from riskbench_glm.solver.design import Design
from riskbench_glm.solver.newton import ROUGH, Solution, at_mean, hessian_at, minimise
from riskbench_glm.solver.penalty import Penalty


@dataclass(frozen=True)
class Quadratic:
    """The loss as β'Hβ / 2 − pull'β. For least squares it is exact."""

    hessian: Floats
    pull: Floats

    def least(self, used: Ints) -> tuple[float, Floats]:
        """The least loss with only those columns, and their coefficients."""
        found = solve(self.hessian[used[:, None], used], self.pull[used])
        return -float(self.pull[used] @ found) / 2, found


@dataclass(frozen=True)
class Nested:
    design: Design
    basis: Basis

    @property
    def exact(self) -> bool:
        return self.design.task.family == "gaussian"

    @cached_property
    def _null(self) -> Solution:
        return at_mean(self.design, self.basis)

    @cached_property
    def _ridge(self) -> Floats:
        """Faint, so that an aliased column or a fold with no claims in a level stops nothing."""
        ridge = 1e-11 * self._null.hessian.diagonal() + 1e-12 * self.design.weight.mean()
        return np.append(0, ridge[1:] + (0 if self.exact else 0.01 * self.design.noise))

    @property
    def empty(self) -> Step:
        return Step(self._null.coefficients, self._null.values, self._null.loss)

    def about(self, step: Step) -> Quadratic:
        if self.exact or not step.coefficients[1:].any():
            at, gradient, hessian = self._null.coefficients, self._null.gradient, self._null.hessian
        else:
            at, gradient = step.coefficients, self.design.sweep(step.values)[1]
            hessian = hessian_at(self.design.sketch or self.design, self.basis, step.values)
        return Quadratic(hessian + np.diag(self._ridge), hessian @ at - gradient @ self.basis)

    def fit(self, used: Ints, near: Quadratic) -> Step:
        basis, guess = self.basis.take(used, axis=1), near.least(used)[1]
        hessian, values = near.hessian[np.ix_(used, used)], basis @ guess
        start = Solution(guess, values, *self.design.sweep(values), hessian)
        if not start.loss <= self._null.loss:
            start = at_mean(self.design, basis)
        found = minimise(self.design, basis, Penalty(self._ridge[used]), start, ROUGH)
        coefficients = np.zeros(self.basis.shape[1])
        coefficients[used] = found.coefficients
        return Step(coefficients, found.values, found.loss)
