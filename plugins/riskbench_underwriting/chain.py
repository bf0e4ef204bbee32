"""Passes a book, as it is or under a scenario, through the cost, inflation and reserve models."""

from dataclasses import replace

import numpy as np
import pandas as pd

from riskbench import (
    TASKS,
    Bools,
    Context,
    Fitted,
    Floats,
    Results,
    Rows,
    Train,
    UserError,
    divide,
    require,
)
from riskbench_underwriting.options import Scenario, Underwriting
from riskbench_underwriting.position import Position, default_limits


class Chain:
    def __init__(self, results: Results, options: Underwriting) -> None:
        self.results, self.options, book = results, options, results.book
        self.entry = results.priced(options.model)
        self.rows = results.schema.rows(book.frame)
        self.premium = book.amounts(str(book.roles.premium)) * (1 + options.premium_index)
        self.models = {
            "cost": results.model(self.entry.name),
            "inflation": self._fit(options.inflation, is_amount=False),
            "reserve": self._fit(options.case_reserve, is_amount=True),
        }
        self.modelled = self._predict(self.rows)
        self.baseline = replace(self.modelled, cost=self._held_out_cost())
        self.limits = list(options.limits) or default_limits(self.baseline.risk_premium)
        self.band = self.baseline.band(self.limits)

    def under(self, scenario: Scenario) -> Position:
        """Policies outside the scenario's segment keep their baseline figures exactly."""
        base, hit = self.baseline, self._segment(scenario)
        cost, inflation, reserve = base.cost, base.inflation, base.reserve
        if scenario.feature:
            changed = self._predict(self._changed(scenario, scenario.feature))
            # The change is a ratio of the final model's costs, which needs a cost to start from.
            scaled = divide(cost * changed.cost, self.modelled.cost)
            cost = np.where(self.modelled.cost == 0, cost + changed.cost, scaled)
            inflation, reserve = changed.inflation, changed.reserve
        return Position(
            np.where(hit, cost * scenario.claims, base.cost),
            np.where(hit, inflation + scenario.inflation, base.inflation),
            np.where(hit, reserve * scenario.claims, base.reserve),
            base.premium,
        )

    def _fit(self, column: str | None, is_amount: bool) -> Fitted | None:
        if column is None:
            return None
        book, rows = self.results.book, self.rows
        values = book.amounts(column)
        if is_amount and values.min() < 0:
            raise UserError(
                f'A case reserve cannot be negative, but "{column}" has {values.min():g}.'
            )
        if not is_amount and np.abs(values).mean() > 1:
            raise UserError(
                f'Inflation is a share such as 0.04, but "{column}" averages {values.mean():g}.'
            )
        if not values.any():
            return None
        train = Train(
            features=rows.features,
            weight=rows.weight,
            extras=rows.extras,
            task=book.task if is_amount else TASKS["regression"],
            rate=values / rows.weight if is_amount else values,
            groups=book.groups,
        )
        return Context(self.results.study.seed).fit(self.options.learner, train)

    def _predict(self, rows: Rows) -> Position:
        def rate(part: str, otherwise: float = 0) -> Floats:
            model = self.models[part]
            return model.predict(rows) if model else np.full(len(rows), otherwise, dtype=float)

        options = self.options
        return Position(
            rate("cost") * rows.weight,
            rate("inflation", 0 if options.inflation else options.inflation_rate),
            rate("reserve") * rows.weight,
            self.premium,
        )

    def _held_out_cost(self) -> Floats:
        """A fit that saw a policy's claims would make its band look sharper than it is."""
        held_out, size = self.results.held_out, len(self.rows)
        times = np.bincount(held_out, minlength=size)
        total = np.bincount(held_out, self.entry.predicted, size) * self.rows.weight
        return np.where(times > 0, total / np.maximum(times, 1), self.modelled.cost)

    def _segment(self, scenario: Scenario) -> Bools:
        hit, frame = np.ones(len(self.rows), dtype=bool), self.results.book.frame
        if scenario.band:
            hit &= self.band == scenario.band - 1
        if scenario.segment:
            column = frame[require(scenario.segment, frame, "column")]
            hit &= (column == _value(column, str(scenario.equals))).to_numpy()
        if not hit.any():
            raise UserError(f'The scenario "{scenario.name}" applies to no policy.')
        return hit

    def _changed(self, scenario: Scenario, feature: str) -> Rows:
        features = self.rows.features.copy(deep=False)
        column = features[require(feature, features, "feature")]
        if scenario.becomes is not None:
            features[feature] = pd.Series(
                _value(column, scenario.becomes), column.index, column.dtype
            )
        elif feature in self.rows.factors:
            raise UserError(f'"{feature}" is a factor: give the level that it `becomes`.')
        else:
            features[feature] = column * float(scenario.times or 0)
        return replace(self.rows, features=features)


def _value(column: "pd.Series[float]", text: str) -> str | float:
    if column.dtype.kind != "f":
        return require(text, list(map(str, column.dropna().unique())), f"{column.name} level")
    try:
        return float(text)
    except ValueError:
        raise UserError(f'{column.name} must be a number, but is "{text}".') from None
