"""Triangles as they were read, before any method has seen them."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import Field

from riskbench.arrays import Floats
from riskbench.blocks import Block, Chart, Choice, HeatMap, Note, Series, Table
from riskbench.errors import require
from riskbench.options import Options
from riskbench.triangles.triangles import Triangles

MOST_CURVES = 10


class SegmentOptions(Options):
    segment: str | None = Field(
        None,
        title="Triangle",
        description="The triangle to show. Left empty, all of them added up.",
        json_schema_extra={"choices": "segments", "blank": "All added up"},
    )


def checks(triangles: Triangles, _: Options) -> Iterator[Block]:
    count, origins, months = len(triangles), triangles.origins, triangles.months_per_age
    yield Note(
        f"{triangles.name} gives {count:,} triangle{'s' * (count > 1)} of {triangles.basis} "
        f"amounts: {len(origins)} origins from {origins[0]} to {origins[-1]}, and "
        f"{len(triangles.ages)} ages {months} month{'s' * (months > 1)} apart, up to "
        f"{triangles.diagonal_label(triangles.valuation)}."
    )
    totals = pd.DataFrame({"Origin": origins})
    for name, values in _measures(triangles).items():
        latest = pd.DataFrame(values.reshape(-1, values.shape[2])).ffill(axis=1).iloc[:, -1]
        totals[f"Latest {name.lower()}"] = np.nansum(latest.to_numpy().reshape(count, -1), axis=0)
    if triangles.premium is not None:
        totals["Premium"] = np.nansum(triangles.premium, axis=0)
    totals.loc[len(totals)] = ["Total", *totals.iloc[:, 1:].sum()]
    yield Table(
        "Control totals", totals, total_row=True,
        caption="The latest cumulative values, to set beside the ledger.",
        formats=dict.fromkeys(totals.columns[1:], _format(triangles.paid)),
    )  # fmt: skip
    paid = triangles.paid
    started = np.maximum.accumulate(~np.isnan(paid)[..., ::-1], axis=2)[..., ::-1]
    oddities = {
        "Cells with a negative cumulative amount": int((paid < 0).sum()),
        "Cells lower than at the age before, as after a recovery": int((np.diff(paid) < 0).sum()),
        "Cells of zero, which count as known amounts": int((paid == 0).sum()),
        "Blank cells before an origin's latest": int((started & np.isnan(paid)).sum()),
    }
    lines = [*triangles.notes, *(f"{what}: {n:,}." for what, n in oddities.items() if n)]
    if lines:
        yield Note("\n".join(lines), title="What reading found")


def amounts(triangles: Triangles, options: SegmentOptions) -> Iterator[Block]:
    views = {}
    for name, (values, suffix) in _chosen(triangles, options).items():
        for kind, cells in (("Cumulative", values), ("Incremental", np.diff(values, prepend=0))):
            title = f"{kind} {name.lower()}"
            views[title] = [
                HeatMap(title + suffix, cells, rows=triangles.origins, columns=triangles.ages,
                        x_label="Age", y_label="Origin", format=_format(values))
            ]  # fmt: skip
    yield Choice("Values", views, printed=1)


def link_ratios(triangles: Triangles, options: SegmentOptions) -> Iterator[Block]:
    views, ages = {}, triangles.ages
    for name, (values, suffix) in _chosen(triangles, options).items():
        ratios = pd.DataFrame(values[:, 1:] / np.where(values[:, :-1] == 0, np.nan, values[:, :-1]))
        rows = np.flatnonzero(ratios.notna().any(axis=1))
        # Ranks, since one wild ratio would otherwise take all the colour.
        shades = (ratios.rank() - 0.5) / ratios.count() - 0.5
        if len(rows):
            views[name] = [
                HeatMap(
                    f"{name} link ratios{suffix}", ratios.to_numpy()[rows],
                    rows=[triangles.origins[row] for row in rows],
                    columns=[f"{a}–{b}" for a, b in pairwise(ages)],
                    x_label="Age", y_label="Origin", format=".3f", centre=0,
                    shades=shades.to_numpy()[rows],
                    caption="Colour ranks each ratio within its column. A diagonal of one colour "
                    "suggests a calendar effect.",
                )
            ]  # fmt: skip
    if views:
        yield Choice("Values", views, printed=1)


def development(triangles: Triangles, options: SegmentOptions) -> Iterator[Block]:
    views, count = {}, len(triangles.origins)
    rows = np.unique(np.linspace(0, count - 1, min(count, MOST_CURVES)).round().astype(int))
    some = f" {len(rows)} of the {count} origins are drawn." * (count > len(rows))
    for name, (values, suffix) in _chosen(triangles, options).items():
        curves = []
        for row in rows:
            if len(ages := np.flatnonzero(~np.isnan(values[row]))):
                kind: Literal["line", "points"] = "line" if len(ages) > 1 else "points"
                curves.append(Series(triangles.origins[row], ages, values[row, ages], kind=kind))
        views[name] = [
            Chart(
                f"{name} development{suffix}", curves, x_label="Age", categories=triangles.ages,
                y_label=f"Cumulative {name.lower()}", y_format=_format(values),
                caption=f"A line for each origin. Like shapes mean a stable pattern.{some}",
            )
        ]  # fmt: skip
    yield Choice("Values", views, printed=1)


def _measures(triangles: Triangles) -> dict[str, Floats]:
    held = {triangles.basis.capitalize(): triangles.paid}
    others = {"Incurred": triangles.incurred, "Claim count": triangles.counts}
    return held | {name: values for name, values in others.items() if values is not None}


def _chosen(triangles: Triangles, options: SegmentOptions) -> dict[str, tuple[Floats, str]]:
    """Each measure for one segment or summed, with the words that say which."""
    labels, chosen = triangles.labels, {}
    for name, values in _measures(triangles).items():
        if options.segment:
            index = labels.index(require(options.segment, labels, "segment"))
            chosen[name] = values[index], f": {options.segment}"
        else:
            # An origin sums only segments with all its cells, so its ratios are like for like.
            known = ~np.isnan(values)
            whole = known.sum(axis=2) == known.sum(axis=2).max(axis=0)
            total = np.where(whole[..., None], values, 0).sum(axis=0)
            chosen[name] = total, f": {len(labels):,} triangles added up" * (len(labels) > 1)
    return chosen


def _format(values: Floats) -> str:
    return ",.0f" if np.nanmax(np.abs(values), initial=0) >= 100 else ",.2f"
