"""The reserves themselves: by origin, by triangle, and as a distribution."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from riskbench.arrays import Ints
from riskbench.blocks import Block, Chart, Series, Table
from riskbench.options import Options
from riskbench.reserving.frames import at_level
from riskbench.reserving.leaderboard import money
from riskbench.reserving.reserves import SELECTED, Entry, Reserves
from riskbench.reserving.views.choosing import SegmentOptions, suiting, with_total
from riskbench.reserving.views.overrides import override
from riskbench.reserving.views.ranges import summed

BARS = 60  # Past so many bars, lines read better.


def by_origin(reserves: Reserves, options: SegmentOptions) -> Iterator[Block]:
    origins = reserves.triangles.origins

    def view(at: Ints) -> Iterator[Block]:
        if not (entries := suiting(reserves, at)):
            return
        amounts = {entry.label: reserves.reserve(entry)[at].sum(axis=0) for entry in entries}
        x, spec = np.arange(len(origins)), money(amounts[entries[0].label].sum())
        few = len(origins) * len(entries) <= BARS
        if len(entries) > 1:
            yield _totals(reserves, entries, at)
        yield Chart(
            "Reserves by origin and method",
            [
                Series(label, x, y, kind="bars" if few else "line", model=label)
                for label, y in amounts.items()
            ],
            x_label="Origin",
            y_label="Reserve",
            caption="Where the methods part, the choice among them matters most.",
            categories=origins,
            y_format=spec,
        )
        columns = {"Latest": reserves.latest[at].sum(axis=0), **amounts}
        choices = [entry for entry in entries if entry.name != SELECTED]
        segment = int(at[0]) if len(at) == 1 else None
        yield Table(
            "Reserve by origin",
            pd.DataFrame(
                {"Origin": [*origins, "Total"], **{k: [*y, y.sum()] for k, y in columns.items()}}
            ),
            caption="Latest is the amount to date. Each method shows what is still to come.",
            formats=dict.fromkeys(columns, spec),
            total_row=True,
            actions={
                row: [
                    override(
                        reserves, f"Select {e.label}", "selections", segment,
                        origin=origin, method=e.name,
                    )
                    for e in choices
                ]
                for row, origin in enumerate([*origins, ""])
                if len(choices) > 1
            },
        )  # fmt: skip

    yield from with_total(reserves, options, view)


def _totals(reserves: Reserves, entries: list[Entry], at: Ints) -> Chart:
    series = []
    for place, entry in enumerate(entries):
        quantiles = summed(reserves.quantiles(entry)[at], 0, reserves.study.seed)[None]
        low, high = (
            None if np.isnan(quantiles).any() else at_level(quantiles, level)
            for level in (0.05, 0.95)
        )
        total = [reserves.reserve(entry)[at].sum()]
        series.append(
            Series("", [place], total, kind="points", model=entry.label, low=low, high=high)
        )
    return Chart(
        "Total reserve by method",
        series,
        x_label="Method",
        y_label="Reserve",
        caption="The best back-test comes first. Whiskers are 90% ranges, where a method has one.",
        categories=[entry.label for entry in entries],
        horizontal=True,
        y_format=money(total[0]),
    )


def by_triangle(reserves: Reserves, options: Options) -> Iterator[Block]:
    if len(reserves.triangles) < 2 or not reserves.finishers:
        return
    columns = {"Latest": reserves.latest.sum(axis=1)}
    columns |= {entry.label: reserves.reserve(entry).sum(axis=1) for entry in reserves.ranked}
    frame = pd.DataFrame({"Triangle": reserves.triangles.labels, **columns})
    frame = frame.sort_values("Latest", ascending=False, kind="stable", ignore_index=True)
    frame.loc[len(frame)] = ["Total", *(amounts.sum() for amounts in columns.values())]
    yield Table(
        "Reserves by triangle",
        frame,
        total_row=True,
        caption="The largest come first. A blank means that the method does not suit the triangle.",
        formats=dict.fromkeys(columns, money(columns["Latest"].max())),
    )
