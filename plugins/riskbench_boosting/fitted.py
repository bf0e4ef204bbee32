"""A fitted boosting model, and what it shows of itself."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from riskbench import Bins, Block, Chart, Floats, Link, Note, Rows, Series, Train, importance_chart
from riskbench_boosting.trees import Trees


@dataclass(frozen=True)
class FittedBoosting:
    bins: Bins
    trees: Trees
    link: Link
    runs: int
    rounds: int  # Trees in each run.
    gains: Floats  # By feature.
    curve: Floats  # The share of inner held-out deviance removed by 0, 1, 2 ... trees.

    def predict(self, rows: Rows) -> Floats:
        return self.link.rates(self.trees.scores(self.bins.codes(rows), self.bins.sizes))

    def explain(self, train: Train) -> Iterator[Block]:
        if not self.gains.any():
            yield Note("No tree improved on the mean, so every risk gets the same prediction.")
            return
        yield Note(
            f"The average of {self.runs} runs of {self.rounds:,} trees, with up to "
            f"{self.trees.values.shape[1]} leaves each."
        )
        yield importance_chart(
            "Gain from splits",
            self.bins.columns.names,
            [Series("", [], self.gains / self.gains.sum(), kind="bars")],
            y_label="Share of the fall in training loss",
            y_format=".0%",
            caption="Longer bars did more of the fitting. Features with many values are flattered.",
        )
        if len(self.curve):
            yield Chart(
                "Learning curve",
                [
                    Series("Inner held-out rows", np.arange(len(self.curve)), self.curve),
                    Series("Trees kept", [self.rounds], [self.curve[self.rounds]], kind="points"),
                ],
                x_label="Trees",
                y_label="Deviance explained",
                y_format=".1%",
                caption="Past the peak, more trees fit noise. Only training rows are used here.",
            )
