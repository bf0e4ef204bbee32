"""The blend's range, sized and shaped by how far back-tests fell from it.

An error over the members' scale is k times Student's t, after a square root that takes out the
skew. Many triangles fix k and the degrees of freedom; with one, the prior does most of the work.
"""

from collections.abc import Sequence
from math import lgamma

import numpy as np

from riskbench import Floats, Projection, divide
from riskbench_reserving.record import Trial

# The prior's centre is what back-tests inside the known part of US Schedule P triangles show.
TYPICAL_SIZE, SIZE_DOUBT = 0.45, 0.3
SIZES = TYPICAL_SIZE * np.exp(np.linspace(-3, 3, 121))
FREEDOMS = np.array([2.5, 3, 3.5, 4, 5, 8])
EVIDENCE = 1.5  # One triangle's back-tests overlap, and are worth about so many independent ones.


def standard_quantiles(trials: Sequence[tuple[Trial, Floats]]) -> Floats:
    """The predictive quantiles of a straightened error, at `Projection.LEVELS`.

    Each trial comes with the weights that the blend would have had at its cut-off.
    """
    log_posterior = -((np.log(SIZES / TYPICAL_SIZE) / SIZE_DOUBT) ** 2) / 2 + 0 * FREEDOMS[:, None]
    for trial, weights in trials:
        expected = trial.total(trial.forecasts.blended(weights))
        scale = trial.forecasts.total_scale(weights, trial.furthest)
        errors = _straightened(trial.total(trial.paid), expected, scale)
        log_posterior += _log_density(errors) @ (EVIDENCE / len(trials) * (scale > 0))
    posterior = np.exp(log_posterior - log_posterior.max())
    grid = np.sinh(np.linspace(-8, 8, 801)) / 20
    density = np.einsum("fk,fkz->z", posterior, np.exp(_log_density(grid)))
    mass = np.cumsum(np.diff(grid, prepend=grid[0]) * (density + np.roll(density, 1)))
    return np.interp(Projection.LEVELS, mass / mass[-1], grid)


def skewed(standard: Floats, expected: Floats, scale: Floats) -> Floats:
    """Each segment's quantiles: the inverse of `_straightened`."""
    base = np.maximum(expected, scale)
    root = 1 + divide(scale, 2 * base)[:, None] * standard
    return np.asarray(expected[:, None] + base[:, None] * (root * np.abs(root) - 1))


def _straightened(actual: Floats, expected: Floats, scale: Floats) -> Floats:
    base = np.maximum(expected, scale)
    ratio = 1 + divide(actual - expected, base)
    return divide(2 * base * (np.sign(ratio) * np.sqrt(np.abs(ratio)) - 1), scale)


def _log_density(errors: Floats) -> Floats:
    """By (freedom, size, error)."""
    constants = [lgamma((v + 1) / 2) - lgamma(v / 2) - np.log(v) / 2 for v in FREEDOMS]
    freedom, size = FREEDOMS[:, None, None], SIZES[:, None]
    kernel = (freedom + 1) / 2 * np.log1p((errors / size) ** 2 / freedom)
    return np.asarray(np.reshape(constants, freedom.shape) - np.log(size) - kernel)
