"""What is added to the loss, and the step to the least of a quadratic with it added."""

import math
from dataclasses import dataclass

import numpy as np

from riskbench import Floats
from riskbench_glm.solver.algebra import solve
from riskbench_glm.solver.compiling import compiled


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
        gradient = gradient + self.ridge * at
        if self.lasso is not None:
            return (
                _descend(hessian + np.diag(self.ridge), gradient, at, self.lasso, stop / 100) - at
            )
        move = -solve(hessian, gradient, self.ridge)
        if self.rising is None:
            return move
        from scipy.optimize import nnls

        # The dual of the constrained problem is non-negative least squares.
        root = np.linalg.cholesky(hessian + np.diag(self.ridge))
        push = nnls(np.linalg.solve(root, self.rising.T), -root.T @ (at + move))[0]
        return move + solve(hessian, self.rising.T @ push, self.ridge)


@compiled
def _descend(
    hessian: Floats, gradient: Floats, start: Floats, lasso: Floats, stop: float
) -> Floats:
    """Minimise a quadratic about `start`, plus Σ lasso × |coefficient|, a coordinate at a time."""
    found, slope = start.copy(), gradient.copy()
    for _ in range(2000):
        largest = 0.0
        for j in range(len(found)):
            pull = hessian[j, j] * found[j] - slope[j]
            kept = math.copysign(max(abs(pull) - lasso[j], 0.0), pull)
            move = (kept / hessian[j, j] if kept else 0.0) - found[j]
            if move:
                found[j] += move
                largest = max(largest, hessian[j, j] * move * move)
                for k in range(len(found)):
                    slope[k] += move * hessian[j, k]
        if largest < stop:
            break
    return found
