"""How well a fit does on its training rows."""

import math
from dataclasses import dataclass

import numpy as np

from riskbench import Floats, Task
from riskbench_glm.rating.links import variance
from riskbench_glm.solver.compiling import compiled, frozen
from riskbench_glm.solver.design import Design
from riskbench_glm.solver.losses import loss


@dataclass(frozen=True)
class Statistics:
    rows: int
    parameters: float
    deviance: float
    dispersion: float  # Pearson's, or 1 where the family fixes it.
    aic: float | None
    bic: float | None


def fixed_dispersion(task: Task) -> bool:
    return task.family in ("poisson", "binomial")


def pearson(design: Design, mean: Floats, parameters: float) -> float:
    """Σ w (y − μ)² / V(μ), over the residual degrees of freedom."""
    spread = design.weight @ (np.square(design.rate - mean) / variance(design.task, mean))
    return float(spread / max(len(mean) - parameters, 1))


def deviances(design: Design, losses: Floats) -> Floats:
    """Twice the losses, beyond that of an exact fit. Only rows with claims add to that."""
    if (task := design.task).family in ("gaussian", "binomial"):  # An exact fit loses nothing.
        return 2 * losses
    y, w = _claimed(design)
    least = loss(task, y, w, np.log(y), np.empty((2, len(y))))
    return 2 * np.maximum(losses - least, 0)


def _claimed(design: Design) -> tuple[Floats, Floats]:
    if design.task.family == "gamma":
        return design.rate, design.weight
    rows = np.flatnonzero(design.rate > 0)
    return frozen(design.rate[rows]), frozen(design.weight[rows])


def statistics(design: Design, loss: float, mean: Floats, parameters: float) -> Statistics:
    deviance = float(deviances(design, np.array(loss)))
    dispersion = 1.0 if fixed_dispersion(design.task) else pearson(design, mean, parameters)
    return Statistics(
        len(mean), parameters, deviance, dispersion, *criteria(design, deviance, parameters)
    )


def criteria(
    design: Design, deviance: float, parameters: float
) -> tuple[float | None, float | None]:
    """AIC and BIC by R's conventions, in which an estimated dispersion counts as a parameter."""
    if (misfit := _minus_twice_log_likelihood(design, max(deviance, 1e-300))) is None:
        return None, None
    counted = parameters + (not fixed_dispersion(design.task))
    return float(misfit + 2 * counted), float(misfit + np.log(len(design.rate)) * counted)


def _minus_twice_log_likelihood(design: Design, deviance: float) -> float | None:
    y, w = design.rate, design.weight
    match design.task.family:
        case "binomial":
            return deviance
        case "poisson":
            return deviance - 2 * _saturated_poisson(np.multiply(*_claimed(design)))
        case "gaussian":
            return float(len(y) * (np.log(2 * np.pi * deviance / len(y)) + 1) - np.log(w).sum())
        case "gamma":
            shape = w.sum() / max(deviance, 1e-12)
            constant = shape * np.log(shape) - shape - math.lgamma(shape)
            return float(shape * deviance - 2 * w.sum() * constant + 2 * w @ np.log(y))
    return None  # The Tweedie density has no closed form.


@compiled
def _saturated_poisson(counts: Floats) -> float:
    """The log-likelihood when each count above zero is its own mean."""
    total = 0.0
    for count in counts:
        total += count * math.log(count) - count - math.lgamma(count + 1)
    return total
