"""The checked rows that models are fitted to and judged on."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from riskbench.arrays import Floats, Ints
from riskbench.blocks import Action
from riskbench.data.roles import Roles
from riskbench.errors import UserError, require
from riskbench.rows import Train
from riskbench.schema import Schema
from riskbench.tasks import Task


@dataclass(frozen=True, kw_only=True)
class Book:
    name: str
    digest: str
    task: Task
    roles: Roles  # With `features` filled in, sorted by name.
    frame: pd.DataFrame  # Every column of the rows kept.
    positions: Ints  # Where each row stands among the input's data rows, from 0.
    notes: tuple[str, ...]  # What reading and checking changed or left out.
    warnings: tuple[str, ...]
    control_totals: pd.DataFrame  # From the file to what is modelled, a row for each step.
    left_out: Mapping[str, str] = field(default_factory=dict)  # Why a column is not a feature.
    identifiers: tuple[str, ...] = ()
    remedies: Mapping[str, Sequence[Action]] = field(default_factory=dict)  # By warning.

    def __len__(self) -> int:
        return len(self.frame)

    def numbers(self, column: str) -> Floats:
        return self.frame[column].to_numpy(dtype=float)

    def amounts(self, column: str) -> Floats:
        """A column that the user named, which must have a number on every row."""
        values = self.frame[require(column, list(self.frame.columns), "column")]
        if values.dtype.kind != "f":
            raise UserError(f'"{column}" must hold numbers, but holds "{values.iloc[0]}".')
        if blank := int(values.isna().sum()):
            raise UserError(
                f'"{column}" must have a number on every row, but {blank:,} have none. Filter '
                f"them out, or derive the column again as fill(`{column}`, 0)."
            )
        return self.numbers(column)

    def listing(self, columns: Mapping[str, ArrayLike]) -> pd.DataFrame:
        """A figure or more for each row, after the columns that say which row it is."""
        keys = dict.fromkeys([*self.identifiers, *filter(None, [self.roles.group])])
        own = {name: self.frame[name] for name in keys}
        given = {name: np.asarray(values) for name, values in columns.items()}
        return pd.DataFrame({"Row": self.positions + 1} | own | given)

    @cached_property
    def weight(self) -> Floats:
        column = self.roles.weight(self.task.id)
        return self.numbers(column) if column else np.ones(len(self))

    @cached_property
    def rate(self) -> Floats:
        target = self.numbers(self.roles.target)
        if self.task.family == "binomial":
            return (target > 0).astype(float)
        return target / self.weight if self.task.per_unit else target

    @cached_property
    def groups(self) -> Ints | None:
        """Codes from 0. A row with no group is a group of its own."""
        if self.roles.group is None:
            return None
        codes = pd.factorize(self.frame[self.roles.group])[0]
        return np.where(codes < 0, codes.max() + np.cumsum(codes < 0), codes)

    def schema(self, index: Ints | None, extras: Iterable[str] = ()) -> Schema:
        """How columns are presented to a model that learns from the rows at `index`, or all."""
        columns = (self.frame[name] for name in self.roles.features)
        if index is not None:
            columns = (pd.Series(c.array[index], name=c.name, copy=False) for c in columns)
        return Schema.of(columns, self.task, self.roles.weight(self.task.id), tuple(extras))

    def train(self, index: Ints | None, schema: Schema) -> Train:
        """The rows at `index`. With none, all rows, whose numeric features are not copied."""

        def chosen(values: NDArray[Any]) -> NDArray[Any]:
            return values.copy() if index is None else values[index]

        rows = schema.rows(self.frame, index)
        return Train(
            features=rows.features,
            weight=rows.weight.copy() if index is None else rows.weight,
            extras=rows.extras,
            task=self.task,
            rate=chosen(self.rate),
            counts=chosen(self.numbers(self.roles.counts)) if self.roles.counts else None,
            covers={
                cover.name: (chosen(self.numbers(cover.amount)), chosen(self.numbers(cover.counts)))
                for cover in self.roles.covers
            },
            groups=None if self.groups is None else chosen(self.groups),
        )
