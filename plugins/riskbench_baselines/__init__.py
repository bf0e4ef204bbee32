"""The marks to beat: the mean, and a tariff or prediction that is already in the data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from riskbench import (
    ColumnName,
    Context,
    Floats,
    Model,
    Options,
    Rows,
    Table,
    Train,
    UserError,
    hook,
)


@dataclass(frozen=True)
class FittedMean:
    rate: float

    def predict(self, rows: Rows) -> Floats:
        return np.full(len(rows), self.rate)

    def rating_tables(self) -> list[Table]:
        frame = pd.DataFrame({"Base rate": [self.rate]})
        return [Table("Base rate", frame, caption="One rate for every risk.")]


class Mean(Model[Options]):
    id = "mean"
    label = "Mean"
    summary = "One rate for everyone: the mark that any model must beat."
    baseline = True

    def fit(self, train: Train, options: Options, context: Context) -> FittedMean:
        return FittedMean(train.mean)


class ColumnOptions(Options):
    column: ColumnName = Field(
        description="The column that holds the tariff or prediction.", examples=["Tariff"]
    )
    basis: Literal["total", "rate"] = Field(
        "total", description="Whether it is for the row's whole exposure, or per unit of it."
    )
    rebalance: bool = Field(
        True,
        description="Scale it to the training rows' experience, so that loadings do not count "
        "against it. Turn off to judge its level too.",
    )


@dataclass(frozen=True)
class FittedColumn:
    column: str
    per_weight: bool
    scale: float = 1.0
    odds: bool = False  # A chance is scaled as odds, which keeps it below one.

    def predict(self, rows: Rows) -> Floats:
        values = rows.extras[self.column]
        if blanks := int(np.isnan(values).sum()):
            raise UserError(f'"{self.column}" is blank on {blanks:,} of {len(rows):,} rows.')
        rates = self.scale * (values / rows.weight if self.per_weight else values)
        return rates / (1 - values + rates) if self.odds else rates


class Column(Model[ColumnOptions]):
    id = "column"
    label = "Existing prediction"
    summary = "Today's tariff or an outside prediction, judged on the same rows as the rest."
    options = ColumnOptions

    def columns(self, options: ColumnOptions) -> Sequence[str]:
        return [options.column]

    def fit(self, train: Train, options: ColumnOptions, context: Context) -> FittedColumn:
        given = FittedColumn(options.column, train.task.per_unit and options.basis == "total")
        if not options.rebalance:
            return given
        rates, chance = given.predict(train), train.task.family == "binomial"
        if chance and not train.task.admits(rates).all():
            raise UserError(f'"{options.column}" must hold chances between 0 and 1.')
        fitted = FittedColumn(given.column, given.per_weight, odds=chance)
        for _ in range(50 if chance else 1):
            level = np.average(fitted.predict(train), weights=train.weight)
            scale = float(fitted.scale * train.mean / level)
            fitted = FittedColumn(given.column, given.per_weight, scale, chance)
        return fitted


@hook
def riskbench_models() -> list[Model[Any]]:
    return [Mean(), Column()]
