"""Builds the tariff: a first fit, better bands and groups, then two-way tables."""

from dataclasses import replace

import numpy as np

from riskbench import Floats, Train, UserError, require
from riskbench_glm.rating.axes import Grid
from riskbench_glm.rating.rated import Rated
from riskbench_glm.rating.rating import Term
from riskbench_glm.search.crossing import two_way
from riskbench_glm.search.cuts import first_axis, recut
from riskbench_glm.search.levels import Levels
from riskbench_glm.search.pairs import MOST_CROSSED, ranked_pairs
from riskbench_glm.solver.claims import effective_claims
from riskbench_glm.tariff.averaging import averaged
from riskbench_glm.tariff.joining import joined
from riskbench_glm.tariff.options import TariffOptions
from riskbench_glm.tariff.smoothing import Smooth, smooth

MOST_FITTED = 100  # A factor with more levels waits for the others to be fitted first.
ALL_BANDS = 900  # Shared among the features, when there are very many.
# The false tables that noise may give, by the number found so far: hardly any at first, but a book
# with several interactions tends to have more, and smoothing makes a false one cheap.
CHANCES = (0.02, 0.1, 0.5, 2, 3, 3, 3, 3)
# Beyond so many claims a GLM adds nothing, and beyond so many levels and bands it is slow.
SMALL_BOOK, NARROW_BOOK = 5_000, 1_500


def fit_tariff(train: Train, options: TariffOptions) -> Rated:
    directions = _directions(train, options)
    # One row of each table is kept for missing numbers or unseen levels.
    room = min(ALL_BANDS, 4 * len(train)) // max(train.features.shape[1], 1)
    most = min(options.bands - 1, max(room, 4))
    axes = [axis for name in train.features if (axis := first_axis(train, str(name), most))]
    fit = smooth(train, [(axis,) for axis in axes if axis.spare <= MOST_FITTED], {})
    long = [axis.feature for axis in axes if axis.spare > most]
    fit = smooth(train, *_better_tables(train, fit, long, most), fit)
    crossed = _two_way_tables(train, fit, options, directions)
    if crossed or train.task.family in ("gaussian", "gamma", "tweedie"):  # Their noise is learned.
        fit = smooth(train, [*fit.grids, *crossed], fit.held, fit)
    if len(rising := _rising(fit, directions)):
        fit = fit.constrained(rising)
    elif effective_claims(train) < SMALL_BOOK and sum(axis.spare for axis in axes) < NARROW_BOOK:
        fit = averaged(fit, train)
    rating = fit.rating()
    terms = (_monotone(term, directions.get(term.grid[0].feature, 0)) for term in rating.terms)
    rating = replace(rating, terms=tuple(terms))
    if train.task.family == "gaussian":
        rating = joined(rating, train)
    return Rated(rating.balanced(train, fit.mean))


def _directions(train: Train, options: TariffOptions) -> dict[str, int]:
    directions = dict.fromkeys(options.increasing, 1) | dict.fromkeys(options.decreasing, -1)
    for name in directions:
        if require(name, [str(name) for name in train.features], "feature") in train.factors:
            raise UserError(f'Only numbers can be monotone, but "{name}" is a factor.')
    return directions


def _better_tables(
    train: Train, first: Smooth, long: list[str], most: int
) -> tuple[list[Grid], dict[int, Floats]]:
    """Bands are cut again where the risk changes, and long factors are grouped by credibility.

    Groups chosen by their claims would overfit if fitted again, so their effects are held.
    """
    grids, held = [], {}
    for grid, span in zip(first.grids, first.design.spans, strict=True):
        if grid[0].kind == "bands" and grid[0].spare > 1:
            effect = Term(grid, first.solution.values[span]).at(train)
            grid = (recut(train, grid[0].feature, effect, first.residuals, most),)
        if grid[0].feature not in long:
            grids.append(grid)
    rating, capped = first.rating(), replace(train, rate=first.design.rate)
    for feature in long:
        levels = Levels.beside(rating, rating.predictor(train), capped, feature)
        grouped, effects = levels.grouped(levels.clusters(most, telling=0.01))
        term = Term((grouped,), np.append(effects, 0))
        held[len(grids)] = term.effects
        grids.append(term.grid)
        others = (other for other in rating.terms if other.grid[0].feature != feature)
        rating = replace(rating, terms=(*others, term))
    return grids, held


def _two_way_tables(
    train: Train, fit: Smooth, options: TariffOptions, directions: dict[str, int]
) -> list[Grid]:
    """A monotone feature stays out of them, so that its own table settles its direction."""
    design, axes = fit.design, [grid[0] for grid in fit.grids]
    weights = [design.weights[span] for span in design.spans]
    free = [k for k, axis in enumerate(axes) if axis.feature not in directions and axis.spare > 1]
    free.sort(key=lambda k: -weights[k] @ fit.solution.values[design.spans[k]] ** 2)
    cells = int(min(options.cells, max(effective_claims(train) / 20, 16)))
    tables: list[Grid] = []
    if options.tables:
        for pair in ranked_pairs(design, axes, fit.residuals, free[:MOST_CROSSED]):
            if pair.chance < CHANCES[len(tables)]:
                tables.append(two_way(pair, axes, weights, cells))
            if len(tables) == options.tables:
                break
    return tables


def _rising(fit: Smooth, directions: dict[str, int]) -> Floats:
    """Each step between neighbouring bands, in terms of the coefficients, signed to rise."""
    steps = [np.empty((0, fit.design.size))]
    for (axis, *_), span in zip(fit.grids, fit.design.spans, strict=True):
        if axis.feature in directions:
            bands = np.eye(axis.spare, fit.design.size, span.start)
            steps.append(directions[axis.feature] * np.diff(bands, axis=0))
    return np.asarray(np.vstack(steps) @ fit.basis)


def _monotone(term: Term, direction: int) -> Term:
    """The constrained fit leaves rounding errors, which a strict check would call reversals."""
    if not direction:
        return term
    bands = direction * np.maximum.accumulate(direction * term.effects[:-1])
    return replace(term, effects=np.append(bands, term.effects[-1]))
