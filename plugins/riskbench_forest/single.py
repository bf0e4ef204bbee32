"""One small regression tree, pruned by cost and complexity (Breiman et al. 1984)."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from riskbench import (
    Bins,
    Block,
    Diagram,
    Floats,
    Ints,
    Link,
    Rows,
    Table,
    Train,
    events,
    inner_splits,
    show,
)
from riskbench_forest.kernels import ROWS, SQUARES, SUM, WEIGHT
from riskbench_forest.options import TreeOptions
from riskbench_forest.trees import Ground, Grown, Limits, Tree
from riskbench_forest.wording import Wording

COSTS = np.append(np.geomspace(1, 1e-6, 40), 0)  # Of a leaf, as shares of the root's error.


@dataclass(frozen=True)
class FittedTree:
    bins: Bins
    tree: Tree
    rates: Floats  # By node.
    shares: Floats  # Of the training weight.

    def predict(self, rows: Rows) -> Floats:
        return self.rates[self.tree.leaves(self.bins.codes(rows), self.bins.factors)]

    def explain(self, train: Train) -> Iterator[Block]:
        wording, task = Wording(self.tree, self.bins, train), train.task
        weight = task.weight_label.lower()
        yield Diagram(
            "The tree",
            wording.diagram(lambda n: f"{show(self.rates[n])}\n{self.shares[n]:.1%} of {weight}"),
            caption="Follow the conditions from the root. Each box gives its rows' prediction.",
        )
        lines = [(words, self.shares[leaf], self.rates[leaf]) for leaf, words in wording.leaves()]
        share = f"Share of {weight}"
        yield Table(
            "Segments",
            pd.DataFrame(lines, columns=["Conditions", share, task.rate_label]),
            formats={share: ".1%"},
            caption="A level that a split never saw goes with the levels of average risk.",
        )


def fit_tree(train: Train, options: TreeOptions, seed: int) -> FittedTree:
    ground, per_event = Ground.of(train, seed), len(train) / events(train)
    gaussian = train.task.family == "gaussian"
    leaf_rows = options.leaf_rows or max((5 if gaussian else 10) * per_event, len(train) / 200)
    limits = Limits(len(ground.codes), 1, leaf_rows, options.depth)

    def grow(rows: Ints) -> tuple[Grown, Floats]:
        grown = ground.grow(rows, np.ones(len(rows)), limits)
        # One claim's worth of the mean keeps a segment with no claims from costing nothing.
        mass = grown.totals[:, WEIGHT] + (0 if gaussian else per_event)
        return grown, train.mean + grown.totals[:, SUM] / mass

    losses = np.zeros(len(COSTS))
    for learn, check in inner_splits(train, seed) if options.prune else ():
        (grown, rates), codes = grow(learn), ground.codes.take(check, axis=1)
        for k, cost in enumerate(COSTS):
            predicted = rates[_pruned(grown, cost).leaves(codes, ground.factors)]
            losses[k] += train.weight[check] @ train.task.deviance(train.rate[check], predicted)
    grown, rates = grow(np.arange(len(train)))
    tree = _pruned(grown, COSTS[losses.argmin()]) if options.prune else grown.tree
    link = Link(train.task.family)
    scores, leaves = link.scores(rates), tree.leaves(ground.codes, ground.factors)
    rates = link.balanced(scores[leaves], train.weight, train.mean).rates(scores)
    return FittedTree(ground.bins, tree, rates, grown.totals[:, WEIGHT] / grown.totals[0, ROWS])


def _pruned(grown: Grown, cost: float) -> Tree:
    """Keep a branch only if its splits together gain more than they cost."""
    tree = grown.tree
    profit, feature = np.zeros(len(tree.left)), tree.feature.copy()
    errors = -(grown.totals[:, SUM] ** 2) / grown.totals[:, WEIGHT]
    for node in np.flatnonzero(feature >= 0)[::-1]:
        children = slice(tree.left[node], tree.left[node] + 2)
        gain = errors[node] - errors[children].sum() + profit[children].sum()
        profit[node] = max(gain - cost * grown.totals[0, SQUARES], 0)
    feature[profit == 0] = -1
    return replace(tree, feature=feature)
