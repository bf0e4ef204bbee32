"""What a blend's weights are chosen for, and the search for them. Higher merit is better."""

from collections.abc import Callable

import numpy as np

from riskbench import Floats, Link, Train

Merit = Callable[[Floats], float]  # Of the blended predictions for the inner held-out rows.
SWEEP = np.linspace(0, 1, 21)


def explained(held: Train) -> Merit:
    """The share of the mean's deviance that is removed."""
    link = Link(held.task.family)
    null = held.deviance(link.rates(link.scores(held.mean))) or 1
    return lambda rates: 1 - held.deviance(rates) / null


def ordering(losses: Floats, base: Floats) -> Merit:
    """Gini's index of losses against exposure or premium, in order of the score."""

    def merit(scores: Floats) -> float:
        tie = np.unique(scores, return_inverse=True)[1]
        shares = np.bincount(tie, base) / base.sum()
        centred = 2 * np.cumsum(shares) - shares - 1
        return float(centred[tie] @ losses / (np.abs(losses).sum() or 1))

    return merit


def improvement(losses: Floats, premium: Floats, declined: float) -> Merit:
    """1 − loss ratio kept / loss ratio of all, on declining the highest scores."""
    keep = max(1, len(losses) - round(declined * len(losses)))

    def merit(scores: Floats) -> float:
        kept = np.argpartition(scores, keep - 1)[:keep]
        return float(
            1 - losses[kept].sum() / (losses.sum() or 1) * premium.sum() / premium[kept].sum()
        )

    return merit


def least_deviance(held: Train, predicted: Floats) -> Floats:
    """Non-negative weights that sum to one, by sequential quadratic programming."""
    from scipy.optimize import minimize

    equal = np.full(len(predicted), 1 / len(predicted))
    # Members differ by hundredths of the deviance, so the loss is counted in those.
    unit = held.deviance(equal @ predicted) / 100 or 1

    def loss(weights: Floats) -> tuple[float, Floats]:
        rates = weights @ predicted / weights.sum()
        variance = rates * (1 - rates) if held.task.family == "binomial" else rates**held.task.power
        slope = 2 * held.weight * (rates - held.rate) / variance
        return held.deviance(rates) / unit, (predicted @ slope - rates @ slope) / unit

    whole = {"type": "eq", "fun": lambda weights: weights.sum() - 1, "jac": np.ones_like}
    bounds = [(0, 1)] * len(equal)
    found = minimize(loss, equal, jac=True, method="SLSQP", bounds=bounds, constraints=whole).x
    found[found < 1e-6] = 0
    return np.asarray(found / found.sum())


def most_merit(merit: Merit, predicted: Floats) -> Floats:
    """From equal weights, sweep each member's in turn: a ranking's merit has no slope to follow."""
    weights = np.full(len(predicted), 1 / len(predicted))
    for member in [*range(len(weights))] * 2:
        weights = max([weights, *sweep(weights, member)], key=lambda w: merit(w @ predicted))
    return weights


def sweep(weights: Floats, member: int) -> Floats:
    """Weights as one member's runs from 0 to 1 and the others keep their proportions."""
    own = np.arange(len(weights)) == member
    others = weights * ~own if weights[~own].any() else 1.0 * ~own
    return np.asarray(np.outer(SWEEP, own) + np.outer(1 - SWEEP, others / others.sum()))
