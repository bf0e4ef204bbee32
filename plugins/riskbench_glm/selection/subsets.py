"""Best subset and stepwise selection, ending in an ordinary GLM on the chosen features."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from riskbench import Block, Table, Train, UserError
from riskbench_glm.glm.columns import columns_of
from riskbench_glm.glm.fit import estimate
from riskbench_glm.glm.fitted import FittedGlm
from riskbench_glm.selection.nested import Nested
from riskbench_glm.selection.options import SubsetOptions
from riskbench_glm.selection.path import Path, Step, judge
from riskbench_glm.selection.searches import Found, Search
from riskbench_glm.solver.algebra import independent, project
from riskbench_glm.solver.claims import claims_in
from riskbench_glm.solver.design import Design

Method = Literal["forward", "backward", "exhaustive"]


@dataclass(frozen=True)
class Selected(FittedGlm):
    path: Path
    subsets: tuple[tuple[str, ...], ...]  # The features at each size.

    @property
    def features(self) -> tuple[str, ...]:
        return self.subsets[self.path.chosen]

    def sizes(self) -> pd.DataFrame:
        """The model found at each size, with its scores."""
        return pd.DataFrame(
            {
                "Size": range(len(self.subsets)),
                "Features": [", ".join(subset) or "(none)" for subset in self.subsets],
                "Deviance": self.path.deviance,
                "AIC": self.path.aic,
                "BIC": self.path.bic,
                "Cross-validation": self.path.held_out,
                "Chosen": ["Yes" if s == self.features else "" for s in self.subsets],
            }
        )

    def explain(self, train: Train) -> Iterator[Block]:
        yield from self.path.charts(train.task.row_label)
        yield Table(
            "The model of each size",
            self.sizes(),
            caption="The tests that follow take no account of this search, so they flatter it.",
            formats={"AIC": ",.1f", "BIC": ",.1f", "Cross-validation": "#.5g"},
        )
        yield from super().explain(train)


def fit_subset(train: Train, options: SubsetOptions, method: Method, seed: int) -> Selected:
    columns = columns_of(train, options.glm)
    design, basis = columns.design, columns.basis
    owners = np.array([column.table for column in columns.items])
    tables = np.unique(owners[1:])
    features = [np.flatnonzero(owners == table) for table in tables]
    if method != "forward" and len(owners) >= len(train):
        raise UserError(
            f"This search starts from all {len(owners):,} columns, so it needs more rows, "
            f"but has {len(train):,}. Use forward stepwise, or the lasso."
        )
    room = max(claims_in(train) / 2, 1) if len(owners) > 0.7 * len(train) else np.inf

    def search(rows: Design) -> Found:
        searcher = Search(Nested(rows, basis), features, room)
        searches = {"forward": searcher.forward, "backward": searcher.backward}
        return searches.get(method, searcher.exhaustive)()

    def trace(rows: Design) -> list[Step]:
        return [step for _, step in search(rows)]

    subsets, steps = zip(*search(design), strict=True)
    if options.size is not None and options.size >= len(steps):
        raise UserError(f"The size can be at most {len(steps) - 1} here, but is {options.size}.")
    kept = [np.isin(owners, [-1, *tables[list(subset)]]) for subset in subsets]
    gram = project(design.crossed, basis)
    ranks = np.array([independent(gram[np.ix_(used, used)]).sum() for used in kept], float)
    x = ("Features", np.arange(len(steps), dtype=float))
    path = judge(train, design, trace, steps, ranks, x, options.size, options, seed)
    names = tuple(tuple(columns.grids[tables[k]][0].feature for k in subset) for subset in subsets)
    columns = columns.only(kept[path.chosen])
    columns.rulings = [ruling for ruling in columns.rulings if ruling[1] in names[path.chosen]]
    fitted = estimate(columns, train, options.glm)
    return Selected(**vars(fitted), path=path, subsets=names)
