"""Ridge, lasso and elastic net (Friedman, Hastie and Tibshirani, 2010).

They minimise deviance / (2 Σ weight) + λ Σ (mix × |β| + (1 − mix) × β² / 2) over standard columns.
"""

import numpy as np

from riskbench import Floats, Train
from riskbench_glm.glm.columns import columns_of
from riskbench_glm.selection.options import PenaltyOptions
from riskbench_glm.selection.path import Step, judge
from riskbench_glm.selection.shrunk import Shrunk, standardiser
from riskbench_glm.solver.algebra import solve
from riskbench_glm.solver.claims import claims_in
from riskbench_glm.solver.design import Design
from riskbench_glm.solver.newton import EXACT, ROUGH, at_mean, minimise
from riskbench_glm.solver.penalty import Penalty
from riskbench_glm.solver.sparse import Sparse

STEPS = 50


def fit_penalised(train: Train, options: PenaltyOptions, mix: float, seed: int) -> Shrunk:
    columns = columns_of(train, options.glm)
    design, basis = columns.design, Sparse.of(columns.basis @ standardiser(columns))
    start, count = at_mean(design, basis), basis.shape[1]
    # A regression's ridge term is divided by the target's spread, so its units do not matter.
    gaussian = train.task.family == "gaussian"
    spread = np.sqrt(design.noise / train.weight.mean()) if gaussian else 1.0
    pulls = np.abs(start.gradient @ basis) / train.weight.sum()
    strengths = _strengths(pulls.max(), mix, claims_in(train) < 2 * count, options.penalty)
    given = None if options.penalty is None else int(np.argmax(strengths == options.penalty))

    def penalty(rows: Design, strength: float) -> Penalty:
        each = np.append(0, np.full(count - 1, strength * rows.weight.sum()))
        return Penalty(each * (1 - mix) / spread, each * mix if mix else None)

    def trace(rows: Design) -> list[Step]:
        now, steps = at_mean(rows, basis), []
        for strength in strengths:
            tolerance = EXACT if rows is design and strength == options.penalty else ROUGH
            now = minimise(rows, basis, penalty(rows, strength), now, tolerance)
            steps.append(Step(now.coefficients, now.values, now.loss))
        return steps

    steps = trace(design)
    freedom = np.array(
        [
            _freedom(start.hessian, penalty(design, strength).ridge, step.coefficients)
            for strength, step in zip(strengths, steps, strict=True)
        ]
    )
    path = judge(
        train, design, trace, steps, freedom, ("Penalty λ", strengths), given, options, seed
    )
    return Shrunk.of(columns, [step.coefficients for step in steps], path, freedom[path.chosen])


def _strengths(pull: float, mix: float, wide: bool, given: float | None) -> Floats:
    """From a penalty that leaves next to nothing, down to one that changes next to nothing."""
    top, bottom = (pull or 1) / max(mix, 1e-3), (pull or 1) * (1e-2 if wide else 1e-4)
    strengths = np.geomspace(top, bottom, STEPS)
    return strengths if given is None else np.unique([*strengths, given])[::-1]


def _freedom(hessian: Floats, ridge: Floats, coefficients: Floats) -> float:
    """The trace of the hat matrix over the columns in use (Zou, Hastie and Tibshirani, 2007)."""
    used = np.flatnonzero(np.append(1, coefficients[1:]))
    if not ridge.any():
        return len(used)
    block = hessian[np.ix_(used, used)]
    return float(np.trace(solve(block, block, ridge[used])))
