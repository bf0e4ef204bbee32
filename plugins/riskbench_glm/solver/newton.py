"""Newton's method on the small matrix, with the Hessian reused while it still serves."""

import math
from dataclasses import dataclass, replace

import numpy as np

from riskbench import Floats
from riskbench_glm.rating.links import information, link
from riskbench_glm.solver.algebra import Basis, project
from riskbench_glm.solver.compiling import compiled
from riskbench_glm.solver.design import Design
from riskbench_glm.solver.penalty import Penalty

EXACT, ROUGH = 1e-12, 3e-3  # The fall in χ² still to come at which a fit stops.
PATIENCE = 4  # The steps that a Hessian is given, and that a fresh one would still need.


@dataclass(frozen=True)
class Solution:
    coefficients: Floats
    values: Floats  # By cell.
    loss: float
    gradient: Floats  # By cell.
    hessian: Floats  # Near enough to start a neighbouring fit.
    converged: bool = False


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


def near_optimum(design: Design, basis: Basis, penalty: Penalty, offset: Floats) -> Solution:
    """A starting point from the design's sketch, if it has one. That saves half the passes."""
    if (sketch := design.sketch) is None:
        return at_mean(design, basis, offset)
    # A sketch may miss what keeps a coefficient finite.
    steadied = Penalty(penalty.ridge + 0.01 * design.noise)
    rough = minimise(sketch, basis, steadied, at_mean(sketch, basis, offset), 1.0)
    hessian = hessian_at(sketch, basis, rough.values) + np.diag(steadied.ridge - penalty.ridge)
    return Solution(rough.coefficients, rough.values, *design.sweep(rough.values), hessian)


def hessian_at(design: Design, basis: Basis, values: Floats) -> Floats:
    return project(design.hessian(values), basis)


def minimise(
    design: Design, basis: Basis, penalty: Penalty, start: Solution, tolerance: float = EXACT
) -> Solution:
    """Minimise the loss plus the penalty.

    A Hessian costs about a gradient for every two tables, so it is rebuilt only when that would
    save as many steps. In between it takes BFGS updates (Nocedal and Wright, Numerical
    Optimization, 2006, section 6.1).
    """
    now, stop = start, tolerance * design.noise
    promises: list[float] = []  # The fall that each step foresaw, as a multiple of `stop`.
    gradient = now.gradient @ basis
    for _ in range(100):
        at, hessian = now.coefficients, now.hessian
        move = penalty.step(hessian, gradient, at, stop)
        promises.append(float(move @ hessian @ move + penalty.ridge @ move**2) / stop)
        if promises[-1] < 1:
            return replace(now, converged=True)
        if _lags(promises, PATIENCE + min(len(design.spans) / 2, 10)):
            hessian, promises = hessian_at(design, basis, now.values), promises[-1:]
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
        hessian = _updated(hessian, move, gradient - last, hessian @ move)
        now = Solution(at + move, values, loss, slopes, hessian)
    return replace(now, converged=False)


def _lags(promises: list[float], steps: float) -> bool:
    """Whether, at the pace of the last two steps, so many more would not bring them down to 1."""
    if len(promises) <= PATIENCE:
        return False
    return math.log(promises[-1]) > steps * math.log(promises[-3] / promises[-1]) / 2


@compiled
def _updated(hessian: Floats, move: Floats, change: Floats, expected: Floats) -> Floats:
    """BFGS: the move changed the gradient by `change`, where the Hessian had it `expected`."""
    met = foreseen = 0.0
    for j in range(len(move)):
        met, foreseen = met + move[j] * change[j], foreseen + move[j] * expected[j]
    if not met > 1e-3 * foreseen > 0:
        return hessian
    updated = np.zeros(hessian.shape)
    for j in range(len(move)):
        gained, lost = change[j] / met, expected[j] / foreseen
        for k in range(len(move)):
            updated[j, k] = hessian[j, k] + gained * change[k] - lost * expected[k]
    return updated
