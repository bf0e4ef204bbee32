"""Whether the chain ladder's assumptions hold, and how much rests on the tail."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from riskbench.arrays import Floats, Ints
from riskbench.blocks import Action, Block, Chart, Choice, HeatMap, Series, Table
from riskbench.reserving.development import Pattern
from riskbench.reserving.judgement import Judgement
from riskbench.reserving.leaderboard import money
from riskbench.reserving.reserves import Reserves
from riskbench.reserving.views.choosing import SegmentOptions, by_segment
from riskbench.reserving.views.overrides import override

CURVES = {"none": "No tail", "exponential": "Exponential", "inverse-power": "Inverse power"}


def residuals(reserves: Reserves, options: SegmentOptions) -> Iterator[Block]:
    triangles, pattern = reserves.triangles, reserves.context.pattern()
    used = pattern.weights > 0
    used &= (used.sum(axis=1) > 1)[:, None]
    scaled = np.where(used, pattern.residuals, np.nan)

    def view(at: int) -> Iterator[Block]:
        if not used[at].any():
            return
        (origin, step), y = np.nonzero(used[at]), scaled[at][used[at]]
        diagonal = triangles.calendar[origin, step]
        periods = tuple(triangles.diagonal_label(n + 1) for n in range(diagonal.max() + 1))
        origins, ages = triangles.origins[: origin.max() + 1], triangles.ages[: step.max() + 1]
        charts = {
            "Calendar period": _scatter(diagonal, y, "Calendar period", periods),
            "Origin": _scatter(origin, y, "Origin", origins),
            "Age": _scatter(step, y, "From age", ages),
        }
        yield Choice("Against", {name: [chart] for name, chart in charts.items()}, printed=1)
        yield HeatMap(
            "Residuals by cell",
            scaled[at, : len(origins), : len(ages)],
            rows=origins,
            columns=ages,
            x_label="From age",
            y_label="Origin",
            caption="A diagonal of one colour points to inflation or a change in claims handling.",
            format="z.1f",
            centre=0,
        )

    yield from by_segment(reserves, options, view)


def _scatter(x: Ints, y: Floats, label: str, names: tuple[str, ...]) -> Chart:
    places, group = np.unique(x, return_inverse=True)
    return Chart(
        "Residuals of the link ratios",
        [
            Series("Link ratios", x, y, kind="points"),
            Series("Mean", places, np.bincount(group, y) / np.bincount(group), actual=True),
            Series("", places[[0, -1]], [0, 0], kind="guide"),
        ],
        x_label=label,
        y_label="Standard deviations from the factor",
        caption="If the chain ladder suits, the mean stays near zero and shows no trend.",
        categories=names,
        y_format="z.1f",
    )


def tails(reserves: Reserves, options: SegmentOptions) -> Iterator[Block]:
    context, ages = reserves.context, len(reserves.triangles.ages)
    fitted = Judgement(exclusions=context.judgement.exclusions, factors=context.judgement.factors)
    patterns = {
        curve: replace(
            context, tail=context.tail.model_copy(update={"curve": curve}), judgement=fitted
        ).pattern()
        for curve in CURVES
    }
    in_force = context.pattern()

    def view(at: int) -> Iterator[Block]:
        rows = [_tail_row(CURVES[curve], pattern, at) for curve, pattern in patterns.items()]
        rows.append(_tail_row("In this study", in_force, at))
        frame = pd.DataFrame(rows, columns=["Tail", "Factor", "Reserve", "Of which tail", "Note"])
        actions = [[Action("Use this tail", ("tail", "curve"), curve)] for curve in patterns]
        actions.append([override(reserves, "Set a tail factor", "tails", at, "factor")])
        yield Table(
            "Chain-ladder reserve under each tail",
            frame if frame["Note"].any() else frame.drop(columns="Note"),
            caption="No back-test can check a tail, since it lies beyond the data.",
            formats=dict.fromkeys(["Reserve", "Of which tail"], money(frame["Reserve"].max()))
            | {"Factor": ".4f"},
            actions=dict(enumerate(actions)),
        )
        excess = in_force.factors[at, : ages - 1] - 1
        if (rising := np.flatnonzero(excess > 0)).size:
            least = min(1e-4, excess[rising].min() / 10)
            curves = {
                CURVES[curve]: pattern.factors[at, ages - 1 : 3 * ages] - 1
                for curve, pattern in patterns.items()
                if curve != "none" and at not in pattern.unsuitable
            }
            yield Chart(
                "Factors and the fitted tails",
                [Series("Factors", rising + 1, excess[rising], kind="points", actual=True)]
                + [
                    Series(k, ages + np.flatnonzero(y > least), y[y > least])
                    for k, y in curves.items()
                ],
                x_label="Development period",
                y_label="Factor less 1",
                caption="A tail is credible where it carries on the line of the last few factors.",
                log_y=True,
            )

    yield from by_segment(reserves, options, view)


def _tail_row(name: str, pattern: Pattern, at: int) -> tuple[str, float, float, float, str]:
    if why := pattern.unsuitable.get(at):
        return name, np.nan, np.nan, np.nan, why
    last, totals = pattern.values.shape[2] - 1, pattern.completed[at].sum(axis=0)
    reserve = totals[-1] - pattern.latest[at].sum()
    return name, pattern.to_ultimate[at, last], reserve, totals[-1] - totals[last], ""
