"""The columns a model was trained on, so that any later rows reach it in the same shape."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress
from typing import Any, Self

import numpy as np
import pandas as pd

from riskbench.arrays import Bools, Floats, Ints
from riskbench.counting import factor_of, looked_up, narrow
from riskbench.errors import listed
from riskbench.rows import Rows
from riskbench.tasks import Task

MISSING = "(missing)"


@dataclass(frozen=True)
class Schema:
    task: Task
    weight: str | None
    levels: dict[str, list[str]]  # Of each factor, sorted.
    ranges: dict[str, tuple[float, float]]  # Of each numeric feature. A date counts in years.
    dates: tuple[str, ...]  # The numeric features that are dates.
    blanks: tuple[str, ...]  # The numeric features that had missing values.
    extras: tuple[str, ...]

    @classmethod
    def of(
        cls,
        features: Iterable["pd.Series[Any]"],
        task: Task,
        weight: str | None,
        extras: tuple[str, ...],
    ) -> Self:
        """From each feature's training values."""
        levels, ranges, dates, blanks = {}, {}, [], []
        for column in features:
            name = str(column.name)
            if column.dtype.kind in "fiubM":
                values = as_numbers(column)
                low, high = (end.reduce(values, initial=np.nan) for end in (np.fmin, np.fmax))
                ranges[name] = (float(low), float(high))
                dates += [name] * (column.dtype.kind == "M")
                blanks += [name] * bool(np.isnan(values).any())
            else:
                codes, labels = _labels(column)
                seen = np.zeros(len(labels), dtype=bool)
                seen[codes] = True
                levels[name] = sorted(set(compress(labels, seen)))
        return cls(task, weight, levels, ranges, tuple(dates), tuple(blanks), extras)

    @property
    def features(self) -> list[str]:
        return sorted([*self.levels, *self.ranges])

    def rows(self, frame: pd.DataFrame, index: Ints | None = None) -> Rows:
        """The rows of `frame`, or those at `index`, with columns and levels matched by name.

        With no `index`, numbers are not copied, and are read-only.
        """
        chosen = slice(None) if index is None else index
        count = len(frame if index is None else index)
        features: dict[str, Any] = {}
        for name in self.features:
            if name in self.ranges:
                features[name] = as_numbers(frame[name])[chosen]
            else:
                codes, labels = _labels(frame[name])
                kind = _factor_type(*self.levels[name])
                places = {level: place for place, level in enumerate(self.levels[name])}
                known = narrow(np.array([places.get(label, -1) for label in labels]))
                features[name] = pd.Categorical.from_codes(
                    looked_up(known, codes[chosen]), dtype=kind, validate=False
                )
        return Rows(
            features=pd.DataFrame(features, index=pd.RangeIndex(count), copy=False),
            weight=as_numbers(frame[self.weight])[chosen] if self.weight else np.ones(count),
            extras={name: as_numbers(frame[name])[chosen] for name in self.extras},
        )

    def outside(self, rows: Rows) -> dict[str, Bools]:
        """For each feature, the rows whose value is unlike any in training."""
        flags = {name: rows.features[name].isna().to_numpy() for name in self.levels}
        for name, (low, high) in self.ranges.items():
            values = rows.features[name].to_numpy()
            flags[name] = (
                (values < low) | (values > high) | (np.isnan(values) & (name not in self.blanks))
            )
        return dict(sorted(flags.items()))

    def written(self, name: str, value: float) -> str:
        """A value of a numeric feature, as the user knows it."""
        if name in self.dates and np.isfinite(value):
            return f"{pd.Timestamp(round((value - 1970) * 365.25), unit='D'):%Y-%m-%d}"
        return f"{value:.10g}"

    def experience(self, name: str) -> str:
        if name in self.levels:
            return listed(self.levels[name], most=4)
        return " to ".join(self.written(name, end) for end in self.ranges[name])

    def expected(self, rate: Floats, weight: Floats) -> Floats:
        """The expected value of the target column."""
        return rate * weight if self.task.per_unit else rate


def as_numbers(column: "pd.Series[Any]") -> Floats:
    if column.dtype.kind == "M":
        column = 1970 + (column - pd.Timestamp(0)) / pd.Timedelta(days=365.25)
    return column.to_numpy(dtype=float)


def _labels(column: "pd.Series[Any]") -> tuple[Ints, list[str]]:
    """Codes into labels, of which the last stands for a blank."""
    factor = factor_of(column)
    return factor.codes, [*map(str, factor.categories.tolist()), MISSING]


@lru_cache(maxsize=256)
def _factor_type(*levels: str) -> pd.CategoricalDtype:
    """Checking levels costs more than taking the rows of a small book, so it is done once."""
    return pd.CategoricalDtype(pd.Index(list(levels)))
