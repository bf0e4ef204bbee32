"""Rating tables: all that is needed to price a risk without Riskbench."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from riskbench import Table
from riskbench_glm.rating.axes import UNSEEN, Axis, name_of, shape_of
from riskbench_glm.rating.links import relativities, relativity_label
from riskbench_glm.rating.rating import Rating, Term

FORMULAS = {
    "gaussian": "Prediction = base + the addition from each table.",
    "binomial": "Odds = base × the relativity from each table. Chance = odds / (1 + odds).",
}
FORMULA = "Rate = base × the relativity from each table."
BLANK = "A blank takes the row (missing)."
BETWEEN = "Between knots a and b, with t = (value − a) / (b − a), take {}."
RULES = {
    "levels": "Take the level's row. A blank is the level (missing). A level that is not listed "
    f"takes the row {UNSEEN}.",
    "bands": f"Take the row where from ≤ value < below; an empty limit is open. {BLANK}",
    "spline": f"{BETWEEN} Beyond the end knots, take the end knot's row. {BLANK}",
    "linear": f"{BETWEEN} The same formula holds beyond the knots. {BLANK}",
    "two-way": "Take the row that fits both features: a number where from ≤ value < below, and a "
    "level by its group in this table's list of groups. If no row fits, the table has no effect.",
}


def rating_tables(rating: Rating) -> list[Table]:
    """The base, an index that gives each table's rule, then the tables."""
    task = rating.task
    base = relativities(task, np.array(rating.intercept)) * rating.balance
    formula = FORMULAS.get(task.family, FORMULA)
    summary = {"Base": [float(base)], "Predicts": task.rate_label, "Formula": formula}
    between = "(1 − t) A(a) + t A(b)" if task.family == "gaussian" else "R(a)^(1 − t) × R(b)^t"
    index, tables = [], []
    for number, term in enumerate(rating.terms, 1):
        kind = "two-way" if len(term.grid) > 1 else term.grid[0].kind
        rule, (first, *second) = RULES[kind].format(between), (a.feature for a in term.grid)
        index.append((number, kind, first, "".join(second), rule))
        frame = _two_way(term) if second else _one_way(term)
        frame[relativity_label(task)] = relativities(task, frame.pop("effect").to_numpy())
        tables += [Table(f"{number} {name_of(term.grid)}", frame, caption=rule)]
        tables += _groups(number, term)
    headers = ["Table", "Kind", "Feature", "Second feature", "Rule"]
    return [
        Table("Base rate", pd.DataFrame(summary), caption=formula),
        Table("Tables", pd.DataFrame(index, columns=headers), caption="How to read each table."),
        *tables,
    ]


def _one_way(term: Term) -> pd.DataFrame:
    axis = term.grid[0]
    if axis.kind == "levels":
        levels, cells = zip(*sorted(axis.homes.items()), (UNSEEN, axis.spare), strict=True)
        return pd.DataFrame({f"{axis.feature} level": levels, "effect": term.effects[list(cells)]})
    limits = {f"{axis.feature} knot": axis.points} if axis.slides else _keys(axis)
    columns = {name: np.append(values, np.nan) for name, values in limits.items()}
    return pd.DataFrame({"Row": axis.labels, **columns, "effect": term.effects})


def _two_way(term: Term) -> pd.DataFrame:
    rows, columns = (pd.DataFrame(_keys(axis)) for axis in term.grid)
    effects = term.effects.reshape(shape_of(term.grid))[:-1, :-1]
    return rows.merge(columns, how="cross").assign(effect=effects.ravel())


def _keys(axis: Axis) -> dict[str, Any]:
    if axis.kind == "levels":
        return {f"{axis.feature} group": np.arange(1, axis.spare + 1)}
    return {
        f"{axis.feature} from": np.append(np.nan, axis.points),
        f"{axis.feature} below": np.append(axis.points, np.nan),
    }


def _groups(number: int, term: Term) -> Iterator[Table]:
    homes = [(axis.feature, level, k + 1) for axis in term.grid for level, k in axis.homes.items()]
    if homes and len(term.grid) > 1:
        frame = pd.DataFrame(homes, columns=["Feature", "Level", "Group"])
        yield Table(f"{number} groups", frame, caption=f"The groups of levels in table {number}.")
