"""Link ratios learned by table models."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import Field

from riskbench import (
    TASKS,
    Bools,
    Context,
    Exhibit,
    Floats,
    Ints,
    ModelId,
    Options,
    Pattern,
    Projection,
    ReservingContext,
    ReservingMethod,
    Rows,
    Train,
    Triangles,
    divide,
)

FEWEST = 10
MOST = 5000  # Link ratios to learn from; past this they are sampled.
PASSES = ("age", "momentum")
STATISTICS = ("Link ratios", "Correlation", "Mean absolute error", "Root mean squared error")
TOO_FEW = f"It needs {FEWEST} link ratios that vary within their ages to learn from."


class LinkRatioOptions(Options):
    learners: tuple[ModelId, ...] = Field(
        ("glm", "mlp", "m5"),
        min_length=1,
        description="The ids of the table models to average, such as elm or boosting.",
    )
    basis: Literal["both", "paid", "incurred"] = Field(
        "both",
        description="The amounts to learn on. Both means paid alone if that is all there is.",
    )


class LinkRatioLearning(ReservingMethod[LinkRatioOptions]):
    id = "link-ratio-ml"
    label = "Learned link ratios"
    summary = "Table models learn each link ratio from its origin, age, claim count and neighbours."
    options = LinkRatioOptions

    def lacks(self, triangles: Triangles, options: LinkRatioOptions) -> str:
        missing = options.basis == "incurred" and triangles.incurred is None
        return "Its basis is incurred amounts, and there are none." if missing else ""

    def project(
        self, triangles: Triangles, options: LinkRatioOptions, context: ReservingContext
    ) -> Projection:
        paid, paths, statistics = context.pattern(), [], {}
        patterns = {"paid": paid} if options.basis != "incurred" else {}
        if options.basis != "paid" and triangles.incurred is not None:
            patterns["incurred"] = context.pattern(values=triangles.incurred)
        for basis, pattern in patterns.items():
            grid = _Grid.of(pattern, triangles)
            if grid.taught.sum() < FEWEST:
                continue
            learned = []
            for id in options.learners:
                for way in PASSES:
                    departures, figures = grid.learn(context.tables, id, way)
                    learned.append(departures)
                    statistics[f"{context.tables.label(id)}: {basis}, {way} pass"] = figures
            path = pattern.chained(grid.ratios(np.mean(learned, axis=0)))
            paths.append(path if basis == "paid" else paid.paid_towards(path))
        if not paths:
            return Projection(
                triangles.paid, unsuitable=dict.fromkeys(range(len(triangles)), TOO_FEW)
            )
        table = np.tile(list(statistics.values()), (len(triangles), 1, 1))
        exhibit = Exhibit(
            "How well each learner fits",
            "Learner",
            list(statistics),
            dict(zip(STATISTICS, np.moveaxis(table, 2, 0), strict=True)),
            caption="On the link ratios it learned from, in standard deviations from their age's "
            "factor. Only the back-test says whether that fit is worth anything.",
            formats=dict.fromkeys(STATISTICS[1:], "z.3f"),
        )
        return Projection(
            np.mean(paths, axis=0), unsuitable=paid.refusals(triangles), exhibits=[exhibit]
        )


@dataclass(frozen=True)
class _Grid:
    """Link ratios as departures from their age's factor, in that age's standard deviations.

    On that scale all ages and triangles can be learned together, and a learner that finds nothing
    gives the chain ladder. Arrays are by (segment, origin, step).
    """

    departures: Floats
    weights: Floats
    taught: Bools
    ahead: Bools
    factors: Floats
    spread: Floats
    features: dict[str, Floats]

    @classmethod
    def of(cls, pattern: Pattern, triangles: Triangles) -> "_Grid":
        count = (pattern.weights > 0).sum(axis=1, keepdims=True)
        typical = divide(pattern.weights.sum(axis=1, keepdims=True), count)
        spread = np.sqrt(divide(np.nan_to_num(pattern.variances)[:, None], typical))
        taught = (pattern.weights > 0) & (count > 1) & (spread > 1e-9)
        departures = divide(pattern.deviations, np.sqrt(pattern.weights) * spread) * taught
        _, origin, step = np.indices(taught.shape, dtype=float)
        features = {"Age": step, "Origin": origin}
        if triangles.counts is not None:
            # Each origin's first count is the one that all have, at the same maturity.
            first = np.nan_to_num(triangles.counts[..., :1])
            features["Claims"] = divide(first, first.mean(axis=1, keepdims=True)) + 0 * step
        steps = taught.shape[2]
        return cls(
            np.clip(departures, -4, 4),
            divide(pattern.weights, typical),
            taught,
            pattern.ahead[..., :steps],
            pattern.factors[:, None, :steps],
            spread,
            features,
        )

    def learn(self, tables: Context, learner: str, way: str) -> tuple[Floats, Sequence[float]]:
        """Fill the future a diagonal at a time, each cell from its neighbour in the row (the age
        pass) or in the column (the momentum pass). Also gives the fit's `STATISTICS`."""
        axis, filled = 2 if way == "age" else 1, self.departures.copy()
        rows = np.flatnonzero(self.taught)
        rows = np.sort(np.random.default_rng(tables.seed).permutation(rows)[:MOST])
        known, weight = filled.flat[rows], self.weights.flat[rows]
        seen = self._features(filled, axis, rows)
        train = Train(features=seen, weight=weight, task=TASKS["regression"], rate=known)
        model = tables.fit(learner, train)
        # Origins past the last link ratio are an extrapolation, so keep it within bounds.
        low, high = np.quantile(known, [0.1, 0.9])
        for cells in self._diagonals:
            unseen = Rows(features=self._features(filled, axis, cells), weight=np.ones(len(cells)))
            filled.flat[cells] = model.predict(unseen).clip(low, high)
        fitted = model.predict(train.rows())
        correlation = np.corrcoef(known, fitted)[0, 1] if np.ptp(fitted) > 1e-9 else 0.0
        errors = fitted - known
        return filled, (len(known), correlation, np.abs(errors).mean(), np.sqrt(np.mean(errors**2)))

    @cached_property
    def _diagonals(self) -> list[Ints]:
        """The cells to fill, in an order that puts each after its neighbours."""
        diagonals = self.features["Age"] + self.features["Origin"]
        ahead = np.unique(diagonals[self.ahead])
        return [np.flatnonzero(self.ahead & (diagonals == diagonal)) for diagonal in ahead]

    @cached_property
    def _columns(self) -> "pd.Index[str]":
        """Made once, since an index of names costs more than a diagonal's predictions."""
        return pd.Index(sorted([*self.features, "Neighbour"]), dtype=object)

    def _features(self, filled: Floats, axis: int, rows: Ints) -> pd.DataFrame:
        position = np.unravel_index(rows, filled.shape)
        before = tuple(np.maximum(at - (n == axis), 0) for n, at in enumerate(position))
        columns = {name: values[position] for name, values in self.features.items()}
        columns["Neighbour"] = filled[before] * (position[axis] > 0)
        values = np.array([columns[name] for name in self._columns])
        return pd.DataFrame(values.T, columns=self._columns, copy=False)

    def ratios(self, departures: Floats) -> Floats:
        """Link ratios. None departs from its factor by more than the factor does from 1."""
        reach = np.abs(self.factors - 1)
        return self.factors + np.clip(departures * self.spread, -reach, reach)
