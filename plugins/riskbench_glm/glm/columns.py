"""Gives each table's cells their coefficients, and so makes the columns of the model."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import NamedTuple, Self

import numpy as np

from riskbench import Bools, Floats, Train, UserError, listed, require
from riskbench_glm.glm.layout import Layout, Ruling, number
from riskbench_glm.glm.options import GlmOptions
from riskbench_glm.rating.axes import Axis, Grid, labels_of, name_of, shape_of
from riskbench_glm.solver.design import Design
from riskbench_glm.solver.sparse import Sparse


class Column(NamedTuple):
    """A coefficient. That of a line is per `unit` of the feature, from its `centre`."""

    table: int  # The intercept's is −1.
    factor: str
    level: str
    cells: tuple[int, ...]
    loads: tuple[float, ...] = (1.0,)
    centre: float = 0.0
    unit: float = 1.0
    one_sided: bool = False  # Its rows have no claims, or nothing but claims.


@dataclass
class Columns:
    """A GLM ready to fit: its tables, rows and coefficients, and the rules that shaped them."""

    grids: list[Grid]
    design: Design
    rulings: list[Ruling]
    offset: Floats  # Fixed effects, by cell.
    items: list[Column] = field(default_factory=lambda: [Column(-1, "Intercept", "", (0,))])

    @cached_property
    def basis(self) -> Sparse:
        """Cells by coefficients."""
        cells = [cell for column in self.items for cell in column.cells]
        owners = [k for k, column in enumerate(self.items) for _ in column.cells]
        loads = [load for column in self.items for load in column.loads]
        shape = self.design.size, len(self.items)
        return Sparse(np.array(cells), np.array(owners), np.array(loads), shape)

    def only(self, kept: Bools) -> Self:
        return self if kept.all() else replace(self, items=list(compress(self.items, kept)))


def columns_of(train: Train, options: GlmOptions) -> Columns:
    layout = Layout(train, options)
    grids = layout.grids()
    design = Design.of(train, grids)
    columns = Columns(grids, design, layout.rulings, np.zeros(design.size))
    one_sided = _one_sided(design)
    for table, span in enumerate(design.spans):
        _Table(
            layout, columns, table, design.weights[span].tolist(), one_sided[span].tolist()
        ).add()
    return columns


def _one_sided(design: Design) -> Bools:
    """The cells whose likeliest rate is zero, or whose likeliest chance is one."""
    if design.task.family in ("gaussian", "gamma"):
        return np.zeros(design.size, bool)
    rows = design.sketch or design  # Either has every claim.
    one_sided = rows.totals(rows.weight * rows.rate) <= 0
    if design.task.family == "binomial":
        one_sided |= design.totals(design.weight * (1 - design.rate)) <= 0
    return one_sided


@dataclass(frozen=True)
class _Table:
    layout: Layout
    columns: Columns
    table: int
    weight: list[float]  # By cell.
    one_sided: list[bool]

    @property
    def grid(self) -> Grid:
        return self.columns.grids[self.table]

    @cached_property
    def first(self) -> int:
        return int(self.columns.design.spans[self.table].start)

    def add(self) -> None:
        axis, name, labels = self.grid[0], name_of(self.grid), labels_of(self.grid)
        free = self._one_way(axis) if len(self.grid) == 1 else self._two_way()
        # Bands and knots were placed by weight or by hand, so only the other cells can be thin.
        placed = axis.spare if len(self.grid) == 1 and axis.kind != "levels" else 0
        thin = [k for k in free if k >= placed and self.weight[k] < self.layout.least_weight]
        if axis.kind == "levels" or len(self.grid) > 1:
            self._rule("Thin cells", [labels[k] for k in thin], "too thin to differ from the base")
        elif self.weight[-1] > 0:
            count = int(self.layout.train.features[name].isna().sum())
            done = "are too few to differ from the base" if thin else "have their own relativity"
            self.columns.rulings.append(("Missing values", name, count, f"These rows {done}."))
        free = [k for k in free if k not in thin]
        rule = "No claims" if self.columns.design.task.per_unit else "One outcome only"
        self._rule(rule, [labels[k] for k in free if self.one_sided[k]], "held by a weak prior")
        self.columns.items += [
            Column(self.table, name, labels[k], (self.first + k,), one_sided=self.one_sided[k])
            for k in free
        ]

    def _rule(self, rule: str, labels: list[str], done: str) -> None:
        if labels:
            words = f"{listed(labels, most=4)}: {done}."
            self.columns.rulings.append((rule, name_of(self.grid), len(labels), words))

    def _largest(self, among: list[int]) -> int:
        return max(among, key=lambda k: (not self.one_sided[k], self.weight[k]))

    def _one_way(self, axis: Axis) -> list[int]:
        """The cells to estimate."""
        options = self.layout.options
        fixed = {
            self._cell(axis, edit.level): self._effect(axis, edit.relativity)
            for edit in options.fixed
            if edit.feature == axis.feature
        }
        for cell, effect in fixed.items():
            self.columns.offset[self.first + cell] = effect
        self._rule("Fixed by hand", [axis.labels[k] for k in fixed], "not estimated")
        chosen = [edit.level for edit in options.bases if edit.feature == axis.feature]
        if axis.kind == "linear":
            self._add_line(axis, number(axis.feature, chosen[-1]) if chosen else None)
            return [axis.spare] if self.weight[-1] > 0 else []
        free = [k for k in range(axis.spare + 1) if self.weight[k] > 0 and k not in fixed]
        base = self._cell(axis, chosen[-1]) if chosen else None
        if base is not None and base not in free:
            raise UserError(
                f"A base needs training rows and no fixed relativity, unlike {axis.feature} "
                f'"{chosen[-1]}". Choose another.'
            )
        if base is None and free:
            base = self._largest([k for k in free if k < axis.spare] or free)
        return [k for k in free if k != base]

    def _add_line(self, axis: Axis, base: float | None) -> None:
        cells = slice(self.first, self.first + 2)
        square, total = self.columns.design.crossed[cells, cells], sum(self.weight[:2])
        mean = float(self.weight[:2] @ axis.points / total)
        unit = float(np.sqrt((axis.points - mean) @ square @ (axis.points - mean) / total))
        centre = mean if base is None else base
        loads = tuple((axis.points - centre) / unit)
        line = (self.first, self.first + 1)
        column = Column(self.table, axis.feature, "per unit", line, loads, centre, unit)
        self.columns.items.append(column)

    def _two_way(self) -> list[int]:
        """The base row and column come last, to be the ones that the one-way tables alias."""
        shape = shape_of(self.grid)
        cells = np.arange(len(self.weight)).reshape(shape)[:-1, :-1].ravel()
        filled = [int(k) for k in cells if self.weight[k] > 0]
        if not filled:
            return []
        base = self._largest(filled)
        row, column = divmod(base, shape[1])
        filled.remove(base)
        return sorted(filled, key=lambda k: k // shape[1] == row or k % shape[1] == column)

    def _cell(self, axis: Axis, level: str) -> int:
        if axis.kind == "levels":
            return axis.homes[require(level, axis.homes, f"level of {axis.feature} called")]
        value = np.array([number(axis.feature, level)])
        return int(np.abs(axis.points - value).argmin() if axis.slides else axis.place(value)[0])

    def _effect(self, axis: Axis, relativity: float) -> float:
        if axis.slides:
            raise UserError(
                f'A fixed relativity needs levels or bands, but "{axis.feature}" has neither.'
            )
        if self.columns.design.task.family == "gaussian":
            return relativity
        if relativity <= 0:
            raise UserError(f"A relativity must be above 0, but {axis.feature} has {relativity:g}.")
        return float(np.log(relativity))
