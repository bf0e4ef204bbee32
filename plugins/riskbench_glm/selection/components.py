"""Regression on the leading principal components of the standard columns."""

import numpy as np

from riskbench import Train, UserError
from riskbench_glm.glm.columns import columns_of
from riskbench_glm.selection.nested import Nested
from riskbench_glm.selection.options import PcrOptions
from riskbench_glm.selection.path import Step, judge
from riskbench_glm.selection.shrunk import Shrunk, standardiser
from riskbench_glm.solver.algebra import Basis, project
from riskbench_glm.solver.claims import claims_in
from riskbench_glm.solver.design import Design

MOST_STEPS = 30


def fit_components(train: Train, options: PcrOptions, seed: int) -> Shrunk:
    columns = columns_of(train, options.glm)
    design, basis = columns.design, columns.basis @ standardiser(columns)
    rank, wanted = _components(design, basis).shape[1] - 1, options.components
    if wanted is not None and wanted > rank:
        raise UserError(f"There are {rank} principal components, but {wanted} were asked for.")
    most = min(rank, int(claims_in(train) / 2))
    counts = np.unique([*np.linspace(0, most, MOST_STEPS).round(), wanted or 0]).astype(int)

    def trace(rows: Design) -> list[Step]:
        rotation = _components(rows, basis)
        nested = Nested(rows, basis @ rotation)
        largest = np.arange(min(counts[-1] + 1, rotation.shape[1]))
        steps, near = [], nested.about(nested.fit(largest, nested.about(nested.empty)))
        for count in counts:
            step = nested.fit(np.arange(min(count + 1, rotation.shape[1])), near)
            steps.append(step._replace(coefficients=rotation @ step.coefficients))
        return steps

    steps = trace(design)
    given = None if wanted is None else int(np.searchsorted(counts, wanted))
    x = ("Principal components", counts.astype(float))
    path = judge(train, design, trace, steps, counts + 1.0, x, given, options, seed)
    return Shrunk.of(columns, [step.coefficients for step in steps], path, counts[path.chosen] + 1)


def _components(design: Design, basis: Basis) -> Basis:
    """The intercept, then each component that has any variance, largest first."""
    moments = project(design.crossed, basis) / design.weight.sum()
    sizes, vectors = np.linalg.eigh((moments - np.outer(moments[0], moments[0]))[1:, 1:])
    rotation = np.pad(vectors[:, sizes > 1e-9][:, ::-1], ((1, 0), (1, 0)))
    rotation[0, 0] = 1
    return rotation
