"""What the penalised and principal-component models share: standard columns and a fitted form."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from riskbench import Block, Floats, Series, Table, Train
from riskbench_glm.glm.coefficients import Coefficients
from riskbench_glm.glm.columns import Columns
from riskbench_glm.rating.rated import Rated
from riskbench_glm.rating.rating import Rating
from riskbench_glm.selection.path import Path
from riskbench_glm.solver.algebra import project
from riskbench_glm.solver.likelihood import statistics

MOST_DRAWN = 8


def standardiser(columns: Columns) -> Floats:
    """The matrix from coefficients of columns with mean 0 and variance 1 to the columns' own."""
    moments = project(columns.design.crossed, columns.basis) / columns.design.weight.sum()
    means = np.append(0, moments[0, 1:])
    scales = 1 / np.sqrt(np.maximum(moments.diagonal() - means**2, 1e-12))
    matrix = np.diag(scales)
    matrix[0, 1:] = -(means * scales)[1:]
    return matrix


@dataclass(frozen=True)
class Shrunk(Rated):
    estimates: Coefficients
    path: Path
    traces: Floats  # Standardised coefficients at each step of the path.
    aic: float | None
    bic: float | None

    @classmethod
    def of(cls, columns: Columns, traces: Sequence[Floats], path: Path, parameters: float) -> Self:
        design, coefficients = columns.design, standardiser(columns) @ traces[path.chosen]
        values = columns.basis @ coefficients
        mean = design.means(values)
        figures = statistics(design, design.sweep(values)[0], mean, parameters)
        return cls(
            Rating.of(design, columns.grids, values).balanced(design, mean),
            Coefficients.of(columns.items, coefficients),
            path,
            np.array(traces),
            figures.aic,
            figures.bic,
        )

    def coefficients(self) -> pd.DataFrame:
        """Each coefficient on the link scale, in its feature's own units."""
        return self.estimates.frame()

    def explain(self, train: Train) -> Iterator[Block]:
        yield from self.path.charts(train.task.row_label)
        if self.traces.shape[1] > 1:
            yield self._traces()
        yield from super().explain(train)
        yield Table(
            "Coefficients",
            self.coefficients(),
            caption="On the link scale. They are shrunk, so the usual tests do not hold.",
            formats={"Coefficient": "z.5f"},
        )

    def _traces(self) -> Block:
        sizes = np.abs(self.traces[self.path.chosen]) + 1e-3 * np.abs(self.traces).mean(axis=0)
        drawn = 1 + np.argsort(-sizes[1:], kind="stable")[:MOST_DRAWN]
        factors, levels = self.estimates.factors, self.estimates.levels
        series = [
            Series(
                f"{factors[k]}: {levels[k]}".removesuffix(": per unit"),
                self.path.x,
                self.traces[:, k],
            )
            for k in drawn
        ]
        caption = f"The largest {len(drawn)} of {len(sizes) - 1:,} coefficients along the path."
        return self.path.chart(
            "Coefficient paths", series, "Effect of one standard deviation", caption
        )
