"""Relativity charts, with intervals, experience and exposure."""

from collections.abc import Iterator, Sequence

import numpy as np

from riskbench import Block, Chart, Choice, Floats, HeatMap, Series, Train
from riskbench_glm.rating.axes import Axis, name_of, shape_of, totals
from riskbench_glm.rating.cutting import spread
from riskbench_glm.rating.links import relativities, relativity_label
from riskbench_glm.rating.rating import Rating, Term

MOST_SHOWN = 40
Z = 1.959964


def relativity_charts(rating: Rating, train: Train) -> Iterator[Choice]:
    """A view of each table, those that move prices most coming first."""
    terms = sorted(rating.terms, key=lambda term: -float(term.at(train).std()))
    views: dict[str, Sequence[Block]] = {}
    for term in terms:
        chart = _surface(term, train) if len(term.grid) > 1 else _one_way(term, train)
        views[name_of(term.grid) + " " * (name_of(term.grid) in views)] = [chart]
    if views:
        yield Choice("Factor", views, printed=6)


def _surface(term: Term, train: Train) -> HeatMap:
    (first, second), task = term.grid, train.task
    filled = totals(term.grid, train, train.weight)[0] > 0
    effects = np.where(filled, term.effects, np.nan).reshape(shape_of(term.grid))[:-1, :-1]
    return HeatMap(
        f"{relativity_label(task)} by {name_of(term.grid)}",
        relativities(task, effects),
        rows=first.labels[:-1],
        columns=second.labels[:-1],
        x_label=second.feature,
        y_label=first.feature,
        caption="It applies on top of the one-way tables. Blank cells have no training rows.",
        format="" if task.family == "gaussian" else ".2f",
        shades=effects,
        centre=0,
    )


def _one_way(term: Term, train: Train) -> Chart:
    axis, task = term.grid[0], train.task
    shown, x, exposure, effects, errors = _positions(term, train)
    low = high = None
    caption = "The effect of this factor with the others held still"
    if errors is not None:
        low, high = (relativities(task, effects + sign * Z * errors) for sign in (-1, 1))
        caption += ", with its 95% interval"
    caption += ". Bars show where the data are."
    if axis.kind == "levels" and len(shown) < axis.spare:
        caption += f" These are the largest {len(shown)} of {axis.spare:,} levels."
    label = relativity_label(task)
    neutral = relativities(task, np.zeros(2))
    fitted = Series(
        label,
        x,
        relativities(task, effects),
        kind="points" if axis.kind == "levels" else "line",
        low=low,
        high=high,
    )
    return Chart(
        f"{label} by {axis.feature}",
        [Series("", [x[0], x[-1]], neutral, kind="guide"), fitted],
        x_label=axis.feature,
        y_label=label,
        caption=caption,
        categories=shown,
        exposure=exposure,
    )


def _positions(term: Term, train: Train) -> tuple[list[str], Floats, Series, Floats, Floats | None]:
    """The categories, the x values, the exposure bars, and the effects and errors to draw."""
    axis, name = term.grid[0], train.task.weight_label
    if axis.slides:
        return _along(term, train)
    weight = totals(term.grid, train, train.weight)[0]
    cells = np.sort(np.argsort(-weight, kind="stable")[: min(MOST_SHOWN, np.sum(weight > 0))])
    x, labels = np.arange(len(cells), dtype=float), axis.labels
    bars = Series(name, x, weight[cells], kind="bars")
    errors = None if term.errors is None else term.errors[cells]
    return [labels[k] for k in cells], x, bars, term.effects[cells], errors


def _along(term: Term, train: Train) -> tuple[list[str], Floats, Series, Floats, Floats | None]:
    axis = term.grid[0]
    values = spread(train, axis.feature)[0]
    low, high = axis.points[[0, -1]]
    few = values[(values >= low) & (values <= high)]
    centres = few if 1 < len(few) <= 100 else np.linspace(low, high, MOST_SHOWN)
    bins = Axis(axis.feature, "bands", (centres[1:] + centres[:-1]) / 2)
    weight = totals((bins,), train, train.weight)[0][:-1]
    bars = Series(train.task.weight_label, centres, weight, kind="bars")
    effects, errors = term.effects[:-1], None if term.errors is None else term.errors[:-1]
    if axis.kind == "spline":
        return [], axis.points, bars, effects, errors
    # A line's effect and error both grow in proportion to the distance from its base.
    x = np.linspace(low, high, 50)
    if errors is not None:
        errors = np.abs(np.interp(x, axis.points, errors * [-1, 1]))
    return [], x, bars, np.interp(x, axis.points, effects), errors
