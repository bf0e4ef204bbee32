"""Averages a small book's tables with its GLM, since the two err in different directions."""

from dataclasses import replace

import numpy as np

from riskbench import Floats, Train
from riskbench_glm.glm.fit import fit_glm
from riskbench_glm.glm.options import GlmOptions
from riskbench_glm.rating.axes import totals
from riskbench_glm.rating.links import rates
from riskbench_glm.rating.rating import Rating
from riskbench_glm.search.residuals import Residuals
from riskbench_glm.tariff.smoothing import Smooth

SHARES = np.linspace(0, 0.6, 7)  # That the GLM may have.
# In χ², for each degree of freedom. The tariff's cost more, as it also chose cuts and variances.
GLM_COST, TARIFF_COST = 2.0, 4.0


def averaged(fit: Smooth, train: Train) -> Smooth:
    """On the link scale, with the share that minimises Mallows's criterion.

    Hansen (2007), Least squares model averaging.
    """
    glm = fit_glm(train, GlmOptions())
    values = np.array([fit.solution.values, _laid_on(fit, glm.rating, train)])
    predictors = np.array([fit.design.predictor(each) for each in values])
    costs = np.array([TARIFF_COST * fit.posterior.freedom, GLM_COST * glm.statistics.parameters])
    # Where a few rows carry most of the weight, their scatter overstates the tariff's noise.
    noise = min(fit.residuals.noise, glm.statistics.dispersion)

    def criterion(shares: Floats) -> float:
        predictor = shares @ predictors
        mean = rates(train.task, predictor + _shortfall(predictor, train))
        return train.deviance(mean) + noise * float(shares @ costs)

    shares = min(np.column_stack([1 - SHARES, SHARES]), key=criterion)
    mixed, predictor = shares @ values, shares @ predictors
    mixed[0] += (shift := _shortfall(predictor, train))
    solution = replace(fit.solution, values=mixed)
    return replace(fit, solution=solution, mean=rates(train.task, predictor + shift))


def _laid_on(fit: Smooth, glm: Rating, train: Train) -> Floats:
    """The GLM's mean effect in each cell of the one-way tables, against the average risk."""
    values, spans = np.zeros(fit.design.size), zip(fit.grids, fit.design.spans, strict=True)
    tables = {grid[0].feature: (grid, span) for grid, span in spans if len(grid) == 1}
    values[0] = np.average(glm.predictor(train), weights=train.weight)
    for term in glm.terms:
        grid, span = tables[term.grid[0].feature]
        effect = term.at(train)
        effect -= np.average(effect, weights=train.weight)
        sums, weight = totals(grid, train, effect * train.weight, train.weight)
        values[span] = sums / np.maximum(weight, 1e-300)
    return values


def _shortfall(predictor: Floats, train: Train) -> float:
    """What the intercept needs to reach the training total: for a logit, one Newton step."""
    mean = rates(train.task, predictor)
    if train.task.per_unit:
        return float(np.log(train.mean / np.average(mean, weights=train.weight)))
    residuals = Residuals.of(train, mean)
    return float(residuals.score.sum() / residuals.information.sum())
