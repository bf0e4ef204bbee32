"""Maximum likelihood, steadied by a weak prior only where the data leave no finite answer."""

from itertools import compress, groupby
from typing import NamedTuple

import numpy as np

from riskbench import Floats, Train, listed, require
from riskbench_glm.glm.coefficients import Coefficients
from riskbench_glm.glm.columns import Columns, columns_of
from riskbench_glm.glm.fitted import FittedGlm
from riskbench_glm.glm.options import GlmOptions, Group
from riskbench_glm.rating.axes import name_of
from riskbench_glm.rating.links import information, link
from riskbench_glm.rating.rating import Rating
from riskbench_glm.search.levels import Levels
from riskbench_glm.solver.algebra import independent, inverse_root, project
from riskbench_glm.solver.claims import is_thin
from riskbench_glm.solver.likelihood import statistics
from riskbench_glm.solver.newton import Solution, minimise, near_optimum
from riskbench_glm.solver.penalty import Penalty

RUNAWAY = 10.0  # A standard error on the log or logit scale that only separation gives.


class Found(NamedTuple):
    solution: Solution
    mean: Floats  # By row.
    inverse: Floats  # Of Fisher's information.


def fit_glm(train: Train, options: GlmOptions) -> FittedGlm:
    if options.clusters:
        options = _with_clusters(train, options)
    return estimate(columns_of(train, options), train, options)


def _with_clusters(train: Train, options: GlmOptions) -> GlmOptions:
    """The options with each clustered factor's groups spelt out, as these rows give them."""
    counts = {cluster.feature: cluster.groups for cluster in options.clusters}
    groups = [group for group in options.groups if group.feature not in counts]
    rating = estimate(columns_of(train, options), train, options).rating
    for feature, count in counts.items():
        require(feature, train.factors, "factor")
        levels = Levels.beside(rating, rating.predictor(train), train, feature)
        axis = levels.grouped(levels.clusters(count))[0]
        groups += [Group(feature=feature, levels=group) for group in axis.groups]
    return options.model_copy(update={"groups": tuple(groups)})


def estimate(columns: Columns, train: Train, options: GlmOptions) -> FittedGlm:
    columns = _unaliased(columns)
    design, count = columns.design, len(columns.items)
    # The precision of a prior whose standard deviation is 1, or that of a regression's target.
    unit = design.weight.mean() if design.task.family == "gaussian" else design.noise
    trouble = ""
    if count > 1 and (is_thin(train, count) if options.thin else len(train) <= count):
        trouble = "Thin book"
    else:
        ridge = unit * np.array([column.one_sided for column in columns.items])
        try:
            found = _solved(columns, ridge)
            trouble = "Separation" if _ran_away(columns, found) else ""
        except np.linalg.LinAlgError:
            trouble = "Separation"
    if trouble:
        done = "The data cannot settle every coefficient, so a prior shrinks them all to the base."
        columns.rulings.append((trouble, "All", count - 1, done))
        ridge = np.append(0, np.full(count - 1, unit * len({c.table for c in columns.items[1:]})))
        found = _solved(columns, ridge)
    return _fitted(columns, found, count - float(found.inverse.diagonal() @ ridge), options)


def _unaliased(columns: Columns) -> Columns:
    """Columns that some of the rows tell apart need no pass over them all."""
    sketch = columns.design.sketch
    if sketch and independent(project(sketch.crossed, columns.basis)).all():
        return columns
    kept = independent(project(columns.design.crossed, columns.basis))
    left = columns.only(kept)
    for table, own in groupby(compress(columns.items, ~kept), lambda column: column.table):
        grid, lost = columns.grids[table], [column.level for column in own]
        # A two-way table always overlaps its one-way tables, which is not worth a mention.
        if len(grid) == 1 or all(column.table != table for column in left.items):
            done = f"{listed(lost, most=4)}: left out, as earlier columns say the same."
            left.rulings.append(("Aliased columns", name_of(grid), len(lost), done))
    return left


def _solved(columns: Columns, ridge: Floats) -> Found:
    design, basis = columns.design, columns.basis
    start = near_optimum(design, basis, Penalty(ridge), columns.offset)
    solution = minimise(design, basis, Penalty(ridge), start)
    mean = design.means(solution.values)
    if design.task.family in ("gaussian", "gamma"):
        gram = design.crossed
    else:
        gram = design.gram(design.weight * information(design.task, mean))
    root = inverse_root(project(gram, basis), ridge)
    return Found(solution, mean, root @ root.T)


def _ran_away(columns: Columns, found: Found) -> bool:
    design, ends = columns.design, (found.mean.min(), found.mean.max())
    if design.task.family in ("gaussian", "gamma"):
        return not found.solution.converged
    reach = max(abs(link(design.task, end) - link(design.task, design.mean)) for end in ends)
    vague = found.inverse.diagonal().max() * design.noise > RUNAWAY**2
    return not found.solution.converged or bool(vague and reach > RUNAWAY)


def _fitted(columns: Columns, found: Found, parameters: float, options: GlmOptions) -> FittedGlm:
    design, basis, (solution, mean, inverse) = columns.design, columns.basis, found
    figures = statistics(design, solution.loss, mean, parameters)
    covariance = inverse * figures.dispersion
    parts = basis.loads * (basis @ covariance)[basis.rows, basis.columns]
    errors = np.sqrt(np.maximum(np.bincount(basis.rows, parts, design.size), 0))
    rating = Rating.of(design, columns.grids, solution.values, errors)
    return FittedGlm(
        rating.balanced(design, mean) if options.balance else rating,
        Coefficients.of(columns.items, solution.coefficients, covariance),
        figures,
        tuple(columns.rulings),
    )
