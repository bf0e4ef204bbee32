"""Ranks pairs of features by what boosting finds beyond the GLM."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import cast

import numpy as np
import pandas as pd

from riskbench import Action, Block, Choice, Floats, HeatMap, Note, Results, Table, Train, listed
from riskbench_glm.analyses import InteractionOptions
from riskbench_glm.glm.coefficients import tested
from riskbench_glm.glm.fitted import FittedGlm
from riskbench_glm.glm.options import Interaction
from riskbench_glm.rating.axes import Axis, Grid, name_of, shape_of, totals
from riskbench_glm.rating.rating import Rating
from riskbench_glm.search.crossing import two_way
from riskbench_glm.search.cuts import first_axis, recut
from riskbench_glm.search.pairs import MOST_CROSSED, Pair, coarsened, ranked_pairs
from riskbench_glm.search.residuals import Residuals, tamed
from riskbench_glm.solver.algebra import solve
from riskbench_glm.solver.claims import claims_in
from riskbench_glm.solver.design import Design

BANDS, MOST_ROWS, DRAWN_CELLS = 30, 1_000_000, 48
CHANCE = 0.01  # Of proposing anything on a book with no interaction.
FEWEST_DRAWN = 5  # Claims that a cell must expect before it is coloured.


def advise(results: Results, name: str, options: InteractionOptions) -> Iterator[Block]:
    train, rating = results.train(), cast(FittedGlm, results.model(name)).rating
    if len(train) > MOST_ROWS:
        rng = np.random.default_rng(results.study.seed)
        train = train.take(np.sort(rng.choice(len(train), MOST_ROWS, replace=False)))
    axes, design, found = search(train, rating, options.pairs)
    if len(axes) < 2:
        return
    label = results.labels[name]
    proposed = {k: pair for k, pair in enumerate(found) if pair.chance < CHANCE}
    key = ("models", name, "interactions")
    actions = {
        k: [Action("Add to GLM", key, edit(pair, axes).changes(), append=True)]
        for k, pair in proposed.items()
    }
    if not proposed:
        yield Note(
            f"Beyond {label}, no pair of features explains more than chance. None is proposed.",
            tone="verdict",
        )
        return
    first = min(proposed)
    yield Note(
        f"{label} misses {len(proposed)} interaction{'s' * (len(proposed) > 1)}. The strongest is "
        f"{_name(found[first], axes)}, at {_corner(found[first], axes)}.",
        tone="verdict",
        actions=actions[first],
    )
    yield _ranking(found, axes, actions)
    mean, weights = rating.predict(train), [design.weights[span] for span in design.spans]
    views = {
        _name(pair, axes): [_surface(train, mean, two_way(pair, axes, weights, DRAWN_CELLS), label)]
        for pair in proposed.values()
    }
    yield Choice("Pair", views, printed=2)


def search(train: Train, rating: Rating, most: int) -> tuple[list[Axis], Design, list[Pair]]:
    mean = rating.predict(train)
    residuals = Residuals.of(train, mean)
    effects = {term.grid[0].feature: term for term in rating.terms if len(term.grid) == 1}
    names = [str(name) for name in train.features]
    if len(names) > MOST_CROSSED:
        names.sort(key=lambda name: -effects[name].at(train).std() if name in effects else 0)
    axes = []
    for name in names[:MOST_CROSSED]:
        if (axis := first_axis(train, name, BANDS)) and axis.spare > 1:
            if axis.kind == "bands":
                effect = effects[name].at(train) if name in effects else np.zeros(len(train))
                axis = recut(train, name, effect, residuals, BANDS)
            elif axis.spare > BANDS:
                heaviest = np.argsort(-totals((axis,), train, train.weight)[0], kind="stable")
                axis = coarsened(axis, heaviest[: BANDS - 1].tolist())
            axes.append(axis)
    design = Design.of(train, [(axis,) for axis in axes])
    residuals = Residuals.of(replace(design, rate=tamed(design, mean)), mean)
    pairs = ranked_pairs(design, axes, _beyond_one_ways(design, residuals), range(len(axes)))
    return axes, design, list(islice(pairs, most))


def _beyond_one_ways(design: Design, residuals: Residuals) -> Residuals:
    """A third feature's poor shape would otherwise pass for an interaction of its correlates."""
    gram = design.gram(residuals.information)
    wanted = solve(gram, design.totals(residuals.score), 1e-6 * gram[0, 0] / design.size)
    return residuals.less(design.predictor(wanted))


def edit(pair: Pair, axes: Sequence[Axis]) -> Interaction:
    """The table with just the cuts and levels of those corners that stand clear of chance."""
    corners = [corner for corner in pair.corners if pair.chance_of(corner) < CHANCE]
    first, second = (axes[k] for k in pair.tables)
    return Interaction(
        first=first.feature,
        second=second.feature,
        first_cuts=_cuts(first, {corner.first for corner in corners}),
        second_cuts=_cuts(second, {corner.second for corner in corners}),
    )


def _cuts(axis: Axis, splits: set[int]) -> tuple[str, ...]:
    if axis.kind == "levels":
        return tuple(level for k in sorted(splits) for level in axis.groups[k])
    return tuple(f"{axis.points[k]:.12g}" for k in sorted(splits))


def _name(pair: Pair, axes: Sequence[Axis]) -> str:
    return name_of(tuple(axes[k] for k in pair.tables))


def _corner(pair: Pair, axes: Sequence[Axis]) -> str:
    splits = pair.corners[0].first, pair.corners[0].second
    return " and ".join(
        f"{axis.feature} {'=' if axis.groups else '≥'} {listed(_cuts(axis, {split}), most=2)}"
        for axis, split in zip((axes[k] for k in pair.tables), splits, strict=True)
    )


def _ranking(found: list[Pair], axes: list[Axis], actions: dict[int, list[Action]]) -> Table:
    rows = [
        {
            "Pair": _name(pair, axes),
            "Strongest corner": _corner(pair, axes),
            "Gain": pair.gain,
            "p-value": min(pair.chance, 1),
            "Proposed": "Yes" if k in actions else "No",
        }
        for k, pair in enumerate(found)
    ]
    table = tested(
        "Pairs by what they add",
        pd.DataFrame(rows),
        "Found on the final model's training rows. Where those rows also judge the models, "
        "a GLM given these cuts looks a little better than it is.",
        {"Gain": ",.1f"},
    )
    help = {
        "Gain": "The fall in scaled deviance, less a charge for each corner used.",
        "p-value": "The chance that noise gives so strong a corner anywhere in the search.",
    }
    return replace(table, help=help, actions=actions)


def _surface(train: Train, mean: Floats, grid: Grid, label: str) -> HeatMap:
    sums = totals(grid, train, train.weight, train.weight * train.rate, train.weight * mean)
    weight, actual, expected = (each.reshape(shape_of(grid))[:-1, :-1] for each in sums)
    weight = np.where(weight * claims_in(train) < FEWEST_DRAWN * train.weight.sum(), np.nan, weight)
    if additive := train.task.family == "gaussian":
        values = shades = (actual - expected) / weight
    else:
        values = (actual / weight) / (expected / weight)
        shades = np.log(np.clip(values, 0.25, 4))
    return HeatMap(
        f"Actual {'less' if additive else 'over'} {label} by {name_of(grid)}",
        values,
        rows=grid[0].labels[:-1],
        columns=grid[1].labels[:-1],
        x_label=grid[1].feature,
        y_label=grid[0].feature,
        caption=f"Above {0 if additive else 1}, {label} charges too little. Thin cells are blank.",
        format="" if additive else ".2f",
        shades=shades,
        centre=0,
    )
