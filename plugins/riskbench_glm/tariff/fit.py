"""Builds the tariff: a first fit, better bands and groups, then two-way tables."""

from itertools import islice

import numpy as np

from riskbench import Floats, Train, UserError, require
from riskbench_glm.rating.axes import Axis, Grid
from riskbench_glm.rating.cutting import edges, spread
from riskbench_glm.rating.rated import Rated
from riskbench_glm.rating.rating import Term
from riskbench_glm.search.cuts import recut
from riskbench_glm.search.levels import Levels, each_level
from riskbench_glm.search.pairs import ranked_pairs
from riskbench_glm.search.residuals import Residuals
from riskbench_glm.solver.likelihood import effective_claims
from riskbench_glm.tariff.crossing import two_way
from riskbench_glm.tariff.options import TariffOptions
from riskbench_glm.tariff.smoothing import Smoother

ALL_BANDS = 900  # Shared among the features, when there are very many.
MOST_CROSSED = 20  # Features tried in pairs.
CHANCE = 0.05
R = [1, 2, 2]


def fit_tariff(train: Train, options: TariffOptions) -> Rated:
    directions = _directions(train, options)
    # One row of each table is kept for missing numbers or unseen levels.
    most = min(options.bands - 1, max(ALL_BANDS // max(train.features.shape[1], 1), 3))
    axes = [axis for name in train.features if (axis := _first_axis(train, str(name), most))]
    first = Smoother(train, [(axis,) for axis in axes if axis.spare <= most])
    first.fit(R[0])
    smoother = _with_better_axes(first, [axis for axis in axes if axis.spare > most], most)
    smoother.fit(R[1], first.mean)
    if crossed := _two_way_tables(smoother, options, directions):
        mean, smoother = smoother.mean, Smoother(train, [*smoother.grids, *crossed], smoother.held)
        smoother.fit(R[2], mean)
    if directions:
        smoother.solve(_rising(smoother, directions))
    rating = smoother.rating()
    return Rated(rating.balanced(train, smoother.mean))


def _directions(train: Train, options: TariffOptions) -> dict[str, int]:
    directions = dict.fromkeys(options.increasing, 1) | dict.fromkeys(options.decreasing, -1)
    for name in directions:
        if require(name, [str(name) for name in train.features], "feature") in train.factors:
            raise UserError(f'Only numbers can be monotone, but "{name}" is a factor.')
    return directions


def _first_axis(train: Train, feature: str, most: int) -> Axis | None:
    if feature in train.factors:
        axis = each_level(train, feature)
        return axis if axis.spare > 1 else None
    values, mass = spread(train, feature)
    if len(values) + train.features[feature].hasnans < 2:
        return None
    return Axis(feature, "bands", edges(values, mass, most))


def _with_better_axes(first: Smoother, long: list[Axis], most: int) -> Smoother:
    """Bands are cut again where the risk changes, and long factors are grouped by credibility.

    Groups chosen by their claims would overfit if fitted again, so their effects are held.
    """
    train, residuals, grids, held = first.train, first.residuals, [], {}
    for grid, span in zip(first.grids, first.design.spans, strict=True):
        if grid[0].kind == "bands" and grid[0].spare > 1:
            effect = Term(grid, first.solution.values[span]).at(train)
            grid = (recut(train, grid[0].feature, effect, residuals, most),)
        grids.append(grid)
    for axis in long:
        levels = Levels.of(train, axis.feature, residuals)
        grouped, effects = levels.grouped(levels.clusters(most, telling=0.01))
        term = Term((grouped,), np.append(effects, 0))
        held[len(grids)] = term.effects
        grids.append(term.grid)
        left = residuals.score - residuals.information * term.at(train)
        residuals = Residuals(train.task, left, residuals.information, residuals.noise)
    return Smoother(train, grids, held)


def _two_way_tables(
    smoother: Smoother, options: TariffOptions, directions: dict[str, int]
) -> list[Grid]:
    """A monotone feature stays out of them, so that its own table settles its direction."""
    design, axes = smoother.design, [grid[0] for grid in smoother.grids]
    weights = [design.crossed[0, span] for span in design.spans]
    free = [k for k, axis in enumerate(axes) if axis.feature not in directions and axis.spare > 1]
    free.sort(key=lambda k: -weights[k] @ smoother.solution.values[design.spans[k]] ** 2)
    free = free[:MOST_CROSSED]
    count = len(free) * (len(free) - 1) // 2
    cells = int(min(options.cells, max(effective_claims(smoother.train) / 20, 16)))
    pairs = ranked_pairs(design, axes, smoother.residuals, free)
    real = (pair for pair in pairs if pair.is_real(count, CHANCE))
    return [two_way(pair, axes, weights, cells) for pair in islice(real, options.tables)]


def _rising(smoother: Smoother, directions: dict[str, int]) -> Floats | None:
    """Each step between neighbouring bands, in terms of the coefficients, signed to rise."""
    cells = smoother.basis @ np.eye(smoother.basis.shape[1])
    steps = [
        directions[grid[0].feature] * np.diff(cells[span][:-1], axis=0)
        for grid, span in zip(smoother.grids, smoother.design.spans, strict=True)
        if grid[0].feature in directions and grid[0].spare > 1
    ]
    return np.vstack(steps) if steps else None
