"""The columns a model was trained on, so that any later rows reach it in the same shape."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from riskbench.arrays import Bools, Floats, Ints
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
        cls, features: pd.DataFrame, task: Task, weight: str | None, extras: tuple[str, ...]
    ) -> Self:
        levels, ranges = {}, {}
        for name in features.columns:
            column = features[name]
            if column.dtype.kind in "fiubM":
                values = pd.Series(as_numbers(column))
                ranges[name] = (float(values.min()), float(values.max()))
            else:
                codes, labels = _labels(column)
                seen = np.bincount(codes, minlength=len(labels)) > 0
                levels[name] = sorted(set(labels[seen]))
        dates = tuple(name for name in ranges if features[name].dtype.kind == "M")
        blanks = tuple(name for name in ranges if features[name].hasnans)
        return cls(task, weight, levels, ranges, dates, blanks, extras)

    @property
    def features(self) -> list[str]:
        return sorted([*self.levels, *self.ranges])

    def rows(self, frame: pd.DataFrame, index: Ints | None = None) -> Rows:
        """The rows of `frame`, or those at `index`, with columns and levels matched by name."""
        chosen = slice(None) if index is None else index
        count = len(frame if index is None else index)
        features: dict[str, Any] = {}
        for name in self.features:
            if name in self.ranges:
                features[name] = as_numbers(frame[name])[chosen]
            else:
                codes, labels = _labels(frame[name])
                levels = pd.Index(self.levels[name])
                known = levels.get_indexer(labels)[codes[chosen]]
                features[name] = pd.Categorical.from_codes(known, levels)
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


def _labels(column: "pd.Series[Any]") -> tuple[Ints, "pd.Index[str]"]:
    """Codes into labels, of which the first stands for a blank."""
    factor = column.astype("category").cat
    labels = pd.Index([MISSING, *map(str, factor.categories)])
    return factor.codes.to_numpy().astype(np.int32) + 1, labels
