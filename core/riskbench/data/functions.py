"""The functions that a formula may call, and how its values compare."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import reduce
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from riskbench.errors import UserError

Column = Any  # A Series with a value for every row.


def number(values: Column) -> Column:
    if values.dtype.kind not in "fiub":
        raise UserError(f"Arithmetic needs numbers, but {values.name or 'a value'} is not one.")
    return values.astype(float)


def truth(values: Column) -> Column:
    if values.dtype.kind not in "fiub":
        raise UserError("and, or, not and where need conditions, such as Age >= 18.")
    return (values != 0).astype("boolean").mask(values.isna())


def compared(compare: Callable[..., Any], left: Column, right: Column) -> Column:
    """Text compares in any letter case, and with a date as an ISO date. A blank gives a blank."""
    kinds = {left.dtype.kind, right.dtype.kind}
    if kinds == {"M", "O"}:
        left, right = (pd.to_datetime(side, format="ISO8601") for side in (left, right))
    elif kinds == {"O"}:
        left, right = as_text(left).str.lower(), as_text(right).str.lower()
    elif kinds & {"M", "O"}:
        raise UserError(
            "A number compares only with a number. Put a level or a date in quotes, as in "
            "Postcode == '01234' or Start >= '2020-01-31'."
        )
    else:
        left, right = number(left), number(right)
    return compare(left, right).astype("boolean").mask(left.isna() | right.isna())


def among(values: Column, members: Iterable[object]) -> Column:
    wanted = as_text(pd.Series(list(members), dtype=object)).str.lower()
    return as_text(values).str.lower().isin(wanted).astype("boolean").mask(values.isna())


def as_text(values: Column) -> Column:
    codes, distinct = pd.factorize(values)
    words = [
        repr(v).removesuffix(".0") if isinstance(v, float) else str(v) for v in distinct.tolist()
    ]
    words = [word.removesuffix(" 00:00:00") for word in words]
    return pd.Series(pd.array([*words, None], dtype="str")[codes], index=values.index)


def _alike(*columns: Column) -> list[Column]:
    if any(column.dtype.kind == "O" for column in columns):
        return [as_text(column) for column in columns]
    return [column if column.dtype.kind == "M" else number(column) for column in columns]


def _where(condition: Column, then: Column, otherwise: Column) -> Column:
    condition, (then, otherwise) = truth(condition), _alike(then, otherwise)
    return then.where(condition.fillna(False), otherwise).mask(condition.isna())


def _fill(values: Column, filler: Column) -> Column:
    values, filler = _alike(values, filler)
    return values.fillna(filler)


def _group(values: Column, groups: Mapping[str, Any], rest: Column | None = None) -> Column:
    """Levels that no group lists keep their names, or take that of `rest`."""
    words = as_text(values)
    names = {
        member: str(name)
        for name, members in groups.items()
        for member in as_text(pd.Series(members, dtype=object)).str.lower()
    }
    grouped = words.str.lower().map(names).astype("str")
    return grouped.fillna(words if rest is None else as_text(rest)).mask(words.isna())


def _band(values: Column, edges: Sequence[float]) -> Column:
    """Each edge starts a band."""
    cuts = sorted(set(edges))
    inner = [f"{low:g} to under {high:g}" for low, high in pairwise(cuts)]
    labels = [f"Under {cuts[0]:g}", *inner, f"{cuts[-1]:g} and over"] if cuts else ["All"]
    return pd.cut(number(values), [-np.inf, *cuts, np.inf], right=False, labels=labels)


def _numeric(function: Callable[[Any], Any]) -> Callable[[Column], Column]:
    return lambda values: function(number(values))


def _round(values: Column, digits: Column | None = None) -> Column:
    """Halves round away from zero, as in a spreadsheet."""
    scale = 1.0 if digits is None else 10.0 ** number(digits)
    return np.sign(number(values)) * np.floor((number(values).abs() * scale).round(9) + 0.5) / scale


FUNCTIONS: dict[str, Callable[..., Column]] = {
    "log": _numeric(np.log),
    "exp": _numeric(np.exp),
    "sqrt": _numeric(np.sqrt),
    "abs": _numeric(np.abs),
    "floor": _numeric(np.floor),
    "ceil": _numeric(np.ceil),
    "round": _round,
    "min": lambda *columns: reduce(np.minimum, _alike(*columns)),
    "max": lambda *columns: reduce(np.maximum, _alike(*columns)),
    "where": _where,
    "blank": lambda values: values.isna(),
    "fill": _fill,
    "year": lambda dates: dates.dt.year,
    "quarter": lambda dates: dates.dt.quarter,
    "month": lambda dates: dates.dt.month,
    "date": lambda text: pd.to_datetime(as_text(text), format="ISO8601"),
    "text": lambda *columns: reduce(lambda a, b: a + b, map(as_text, columns)),
    "left": lambda values, count: as_text(values).str[: int(count.iloc[0])],
    "group": _group,
    "band": _band,
}
