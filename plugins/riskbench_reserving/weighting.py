"""The blend's weights, from back-tests inside the known data."""

from collections.abc import Sequence

import numpy as np

from riskbench import Floats, divide
from riskbench_reserving.record import Trial

HALF_CREDIBLE = 20  # The triangles with which the pool's weights count as much as equal ones.


def weights_from(trials: Sequence[Trial], members: int, segments: int) -> Floats:
    """By (member, segment): the pool's best mix, shrunk to equal, over each one's own error."""
    equal = np.full((members, segments), 1 / members)
    if not trials:
        return equal
    errors = [_errors(trial, equal) for trial in trials]
    own = np.sum([np.abs(error).sum(axis=(2, 3)) for error in errors], axis=0)
    tested = own.mean(axis=0) > 0
    if not tested.any():
        return equal
    # Errors count in proportion to each triangle's size, and no one cell can count without limit.
    sizes = np.abs(trials[0].forecasts.latest).sum(axis=1)[:, None, None]
    relative = [
        divide(error, sizes + np.abs(error).max(axis=0))[:, trial.furthest]
        for error, trial in zip(errors, trials, strict=True)
    ]
    best = _least_absolute(np.hstack(relative))
    credibility = tested.sum() / (tested.sum() + HALF_CREDIBLE)
    pool = credibility * best[:, None] + (1 - credibility) * equal
    weights = pool / (divide(own, own.mean(axis=0), 1) + 0.01)
    return np.asarray(weights / weights.sum(axis=0))


def _errors(trial: Trial, equal: Floats) -> Floats:
    """A member that gave no projection is charged the error of the others' mean."""
    payments = trial.forecasts.payments
    filled = np.where(np.isnan(payments), trial.forecasts.blended(equal), payments)
    return np.asarray((filled - trial.paid) * trial.scored)


def _least_absolute(errors: Floats) -> Floats:
    """The weights on the simplex with least Σ |w · error|, by exponentiated gradient descent."""
    weights = np.full(len(errors), 1 / len(errors))
    for step in range(200):
        mixed = weights @ errors
        signs = np.sign(mixed)
        slope = errors @ signs / (mixed @ signs or np.inf)
        weights *= np.exp((1 - slope.clip(0, 2)) * (4 / (step + 1) ** 0.5))
        weights /= weights.sum()
    return weights
