"""A run of models from the simplest up, their scores, and the choice among them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from riskbench import Block, Chart, Floats, Series, Train
from riskbench_glm.selection.options import PathOptions
from riskbench_glm.solver.claims import claims_in
from riskbench_glm.solver.design import Design
from riskbench_glm.solver.likelihood import criteria, deviances, pearson

FEWEST_CLAIMS = 8  # With fewer, cross-validation is a matter of luck.
CRITERIA = {
    "cv": "cross-validation",
    "cv-1se": "cross-validation, within one standard error",
    "aic": "AIC",
    "bic": "BIC",
}


class Step(NamedTuple):
    coefficients: Floats
    values: Floats  # By cell.
    loss: float


@dataclass(frozen=True)
class Path:
    label: str  # What varies along it.
    x: Floats
    log_x: bool
    deviance: Floats  # On the training rows, in total.
    held_out: Floats  # Deviance per row.
    error: Floats  # The standard error of that, over the folds.
    aic: Floats
    bic: Floats
    chosen: int
    reason: str

    def charts(self, row_label: str) -> Iterator[Block]:
        low, high = self.held_out - self.error, self.held_out + self.error
        yield self.chart(
            "Cross-validation",
            [Series("Inner folds", self.x, self.held_out, low=low, high=high)],
            f"Deviance per {row_label}",
            "Lower is better. The band is one standard error of the gap to the best.",
        )
        least = min(self.aic.min(), self.bic.min())
        yield self.chart(
            "AIC and BIC",
            [Series("AIC", self.x, self.aic - least), Series("BIC", self.x, self.bic - least)],
            "Above the lowest",
            "Lower is better. BIC charges more for each parameter.",
        )

    def chart(self, title: str, series: Sequence[Series], y_label: str, caption: str) -> Chart:
        heights = np.concatenate([np.asarray(each.y, float) for each in series])
        chosen = Series("", self.x[[self.chosen] * 2], [heights.min(), heights.max()], kind="guide")
        return Chart(
            title,
            [*series, chosen],
            x_label=self.label,
            y_label=y_label,
            caption=f"{caption} The dashed line is the choice, {self.reason}.",
            log_x=self.log_x,
        )


def judge(
    train: Train,
    design: Design,
    trace: Callable[[Design], Sequence[Step]],
    steps: Sequence[Step],
    parameters: Floats,
    x: tuple[str, Floats],
    given: int | None,
    options: PathOptions,
    seed: int,
) -> Path:
    """`steps` is `trace(design)`. Each inner fold traces its own path, search and all."""
    deviance = deviances(design, np.array([step.loss for step in steps]))
    if design.task.family in ("gamma", "tweedie"):
        # Claim amounts seldom follow the family closely, so Pearson's dispersion sets the scale.
        scaled = deviance / max(
            pearson(design, design.means(steps[-1].values), parameters[-1]), 1e-300
        )
        aic, bic = (scaled + cost * parameters for cost in (2, np.log(len(train))))
    else:
        pairs = zip(deviance, parameters, strict=True)
        aic, bic = np.array([criteria(design, *pair) for pair in pairs], float).T
    held_out, error = _cross_validate(train, design, trace, len(steps), options.folds, seed)
    scores = {"aic": aic, "bic": bic}.get(options.criterion, held_out)
    chosen = int(scores.argmin())
    if options.criterion == "cv-1se":
        chosen = int(np.argmax(held_out <= held_out[chosen] + error))
    reason = f"made by {CRITERIA[options.criterion]}" if given is None else "as set in the options"
    chosen = chosen if given is None else given
    log_x = bool(x[1][0] > 0)
    return Path(*x, log_x, deviance, held_out, error, aic, bic, chosen, reason)


def _cross_validate(
    train: Train,
    design: Design,
    trace: Callable[[Design], Sequence[Step]],
    length: int,
    folds: int,
    seed: int,
) -> tuple[Floats, Floats]:
    totals, rows = [], 0
    for learn, check in train.folds(folds, seed) if claims_in(train) >= FEWEST_CLAIMS else ():
        inner, outer = design.take(learn), design.take(check)
        if len(learn) < 2 or not design.task.admits(np.array(inner.mean)):
            continue
        losses = np.array([outer.sweep(step.values)[0] for step in trace(inner)])
        totals.append(deviances(outer, np.pad(losses, (0, length), "edge")[:length]))
        rows += len(check)
    if len(totals) < 2:  # Too few claims to compare anything, which leaves the simplest model.
        return np.zeros(length), np.zeros(length)
    held_out = np.sum(totals, axis=0) / rows
    gaps = np.array(totals) - np.array(totals)[:, [held_out.argmin()]]
    return held_out, gaps.std(axis=0, ddof=1) * np.sqrt(len(totals)) / rows
