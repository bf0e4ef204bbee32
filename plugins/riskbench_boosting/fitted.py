"""A fitted boosting model, and what it shows of itself."""

from collections.abc import Iterator
from dataclasses import dataclass

from riskbench import (
    Bins,
    Block,
    Floats,
    Learning,
    Link,
    Note,
    Rows,
    Series,
    Train,
    importance_chart,
)
from riskbench_boosting.trees import Trees


@dataclass(frozen=True)
class FittedBoosting:
    bins: Bins
    trees: Trees
    link: Link
    runs: int
    learning: Learning
    gains: Floats  # By feature.

    def predict(self, rows: Rows) -> Floats:
        return self.link.rates(self.trees.scores(self.bins.codes(rows), self.bins.sizes))

    def explain(self, train: Train) -> Iterator[Block]:
        if not self.gains.any():
            yield Note("No tree improved on the mean, so every risk gets the same prediction.")
            return
        yield Note(
            f"Runs averaged: {self.runs}, each of {self.learning.kept:,} trees with up to "
            f"{self.trees.values.shape[1]} leaves."
        )
        yield importance_chart(
            "Gain from splits",
            self.bins.columns.names,
            [Series("", [], self.gains / self.gains.sum(), kind="bars")],
            y_label="Share of the fall in training loss",
            y_format=".0%",
            caption="Longer bars did more of the fitting. Features with many values are flattered.",
        )
        yield from self.learning.chart("Trees")
