"""Newton's method on the small matrix, with the Hessian reused while it still serves."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.linalg import lapack

from riskbench import Bools, Floats
from riskbench_glm.rating.links import link
from riskbench_glm.solver import kernels
from riskbench_glm.solver.design import Design, information

# A sparse or dense matrix of cells by coefficients. Its first column is the intercept.
Basis = Any
EXACT, ROUGH = 1e-12, 3e-3  # The fall in χ² still to come at which a fit stops.
PATIENCE, PACE = 4, 4  # After so many steps, each must cut that fall by this factor.


@dataclass(frozen=True)
class Penalty:
    """Σ ridge × β² / 2 + Σ lasso × |β|, subject to `rising` @ β ≥ 0."""

    ridge: Floats
    lasso: Floats | None = None
    rising: Floats | None = None

    def __call__(self, coefficients: Floats) -> float:
        absolute = 0 if self.lasso is None else self.lasso @ np.abs(coefficients)
        return float(self.ridge @ coefficients**2 / 2 + absolute)

    def step(self, hessian: Floats, gradient: Floats, at: Floats, stop: float) -> Floats:
        """The move to the least of the penalised quadratic."""
        hessian, gradient = hessian + np.diag(self.ridge), gradient + self.ridge * at
        if self.lasso is not None:
            return kernels.descend(hessian, gradient, at, self.lasso, stop / 100) - at
        move = -solve(hessian, gradient)
        if self.rising is None:
            return move
        from scipy.optimize import nnls

        # The dual of the constrained problem is non-negative least squares.
        root = np.linalg.cholesky(hessian)
        push = nnls(np.linalg.solve(root, self.rising.T), -root.T @ (at + move))[0]
        return move + solve(hessian, self.rising.T @ push)


@dataclass(frozen=True)
class Solution:
    coefficients: Floats
    values: Floats  # By cell.
    loss: float
    gradient: Floats  # By cell.
    hessian: Floats  # Near enough to start a neighbouring fit.
    converged: bool = False


def solve(matrix: Floats, right: Floats) -> Floats:
    """For a matrix that is positive definite, or would be but for rounding."""
    steadied = matrix.copy()
    steadied.flat[:: len(matrix) + 1] += 1e-13 * matrix.diagonal() + 1e-300
    _, found, failed = lapack.dposv(steadied.T, right, lower=True, overwrite_a=True)
    if failed:
        raise np.linalg.LinAlgError("The columns are too nearly alike to be told apart.")
    return np.asarray(found)


def project(gram: Floats, basis: Basis) -> Floats:
    """From a matrix by cell to one by coefficient."""
    return np.ascontiguousarray((gram @ basis).T @ basis)


def at_mean(
    design: Design, basis: Basis, offset: Floats | float = 0.0, hessian: Floats | None = None
) -> Solution:
    """The starting point: one rate for every row, apart from any offset by cell."""
    coefficients = np.zeros(basis.shape[1])
    coefficients[0] = link(design.task, design.mean)
    values = basis @ coefficients + offset
    if hessian is None:
        hessian = project(design.crossed, basis) * information(design.task, np.array(design.mean))
    return Solution(coefficients, values, *design.sweep(values), hessian)


def hessian_at(design: Design, basis: Basis, values: Floats) -> Floats:
    return project(design.gram(design.by_row(values).curvature), basis)


def minimise(
    design: Design,
    basis: Basis,
    penalty: Penalty | None = None,
    start: Solution | None = None,
    tolerance: float = EXACT,
) -> Solution:
    """Minimise the loss plus the penalty.

    A Gram matrix costs several gradients, so it is rebuilt only when progress slows. In between
    it takes BFGS updates (Nocedal and Wright, Numerical Optimization, 2006, section 6.1).
    """
    penalty = penalty or Penalty(np.zeros(basis.shape[1]))
    now = start or at_mean(design, basis)
    stop, promised, age = tolerance * design.noise, np.inf, 0
    gradient = now.gradient @ basis
    for _ in range(100):
        at, hessian = now.coefficients, now.hessian
        move = penalty.step(hessian, gradient, at, stop)
        before, promised = promised, float(move @ hessian @ move + penalty.ridge @ move**2)
        if promised < stop:
            return replace(now, converged=True)
        if age >= PATIENCE and promised > before / PACE:
            hessian, age = hessian_at(design, basis, now.values), 0
            move = penalty.step(hessian, gradient, at, stop)
        ceiling = now.loss + penalty(at) + 1e-11 * abs(now.loss)
        for _ in range(40):
            values = now.values + basis @ move
            loss, slopes = design.sweep(values)
            if loss + penalty(at + move) <= ceiling:
                break
            move = move / 2
        else:
            break
        last, gradient = gradient, slopes @ basis
        hessian = _updated(hessian, move, gradient - last)
        now, age = Solution(at + move, values, loss, slopes, hessian), age + 1
    return replace(now, converged=False)


def _updated(hessian: Floats, move: Floats, change: Floats) -> Floats:
    expected = hessian @ move
    if not move @ change > 1e-3 * (move @ expected) > 0:
        return hessian
    gained, lost = change / np.sqrt(move @ change), expected / np.sqrt(move @ expected)
    return np.asarray(hessian + np.array([gained, -lost]).T @ np.array([gained, lost]))


def independent(gram: Floats) -> Bools:
    """The columns that are not combinations of earlier ones, by a Cholesky that skips the rest."""
    root, failed = lapack.dpotrf(gram)
    if not failed and (root.diagonal() ** 2 > 1e-9 * gram.diagonal()).all():
        return np.ones(len(gram), bool)
    root, kept = np.zeros_like(gram), np.zeros(len(gram), bool)
    for j in range(len(gram)):
        left = gram[j:, j] - root[j:, :j] @ root[j, :j]
        if left[0] > 1e-9 * gram[j, j] > 0:
            root[j:, j], kept[j] = left / np.sqrt(left[0]), True
    return kept
