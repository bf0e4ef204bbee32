"""A fitted model as a base and tables of effects, which add up on the link scale."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from riskbench import Floats, Rows, Task, Train
from riskbench_glm.rating.axes import Grid, locate
from riskbench_glm.rating.cells import add_effects
from riskbench_glm.rating.links import rates
from riskbench_glm.solver.design import Design

BALANCED = 0.005  # A fit this close to its training total is left as it is.


@dataclass(frozen=True)
class Term:
    grid: Grid
    effects: Floats  # By cell.
    errors: Floats | None = None

    def at(self, rows: Rows) -> Floats:
        return self.add_to(np.zeros(len(rows)), rows)

    def add_to(self, total: Floats, rows: Rows) -> Floats:
        cells, effects = locate(self.grid, rows), np.array(self.effects)
        add_effects(total, cells, effects)
        if self.grid[0].slides:
            self.grid[0].slide(rows, cells).add(total, effects)
        return total


@dataclass(frozen=True)
class Rating:
    task: Task
    intercept: float
    terms: tuple[Term, ...]
    balance: float = 1.0  # Multiplies every rate, under a log link only.

    @classmethod
    def of(
        cls, design: Design, grids: Sequence[Grid], values: Floats, errors: Floats | None = None
    ) -> Self:
        """From a design's values by cell. Tables with no effect are left out."""
        terms = tuple(
            Term(grid, values[span], None if errors is None else errors[span])
            for grid, span in zip(grids, design.spans, strict=True)
            if values[span].any()
        )
        return cls(design.task, float(values[0]), terms)

    def balanced(self, design: Design | Train, mean: Floats) -> Self:
        """Scaled to the training total, which gamma and Tweedie fits do not reach unaided."""
        if not self.task.per_unit:
            return self
        factor = float(design.weight @ design.rate / (design.weight @ mean))
        return replace(self, balance=factor) if abs(factor - 1) > BALANCED else self

    def predictor(self, rows: Rows) -> Floats:
        total = np.full(len(rows), self.intercept + np.log(self.balance))
        for term in self.terms:
            term.add_to(total, rows)
        return total

    def predict(self, rows: Rows) -> Floats:
        return rates(self.task, self.predictor(rows))
