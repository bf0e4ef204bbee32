"""How a method gets from the triangle to the ultimate."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from riskbench.blocks import Block, Chart, Choice, HeatMap, Note, Series, Table
from riskbench.options import Options
from riskbench.reserving.checking import lognormal_quantiles
from riskbench.reserving.development import latest_of
from riskbench.reserving.frames import at_level
from riskbench.reserving.leaderboard import money
from riskbench.reserving.method import Exhibit
from riskbench.reserving.reserves import Entry, Reserves
from riskbench.reserving.views.choosing import MethodOptions, SegmentOptions, by_segment, suiting

FANS = 10


def development(reserves: Reserves, options: MethodOptions) -> Iterator[Block]:
    triangles = reserves.triangles

    def view(at: int) -> Iterator[Block]:
        entry = reserves.entry(options.method)
        if why := entry.projection.unsuitable.get(at):
            yield Note(why, title=f"{entry.label} does not suit this triangle", tone="warning")
            return
        young = np.flatnonzero(latest_of(triangles.paid[at])[1] < len(triangles.ages) - 1)[::-1]
        # A leader with no errors of its own would leave the chart with no fan.
        ranged = (e for e in (entry, *reserves.ranked) if _has_errors(e, at, len(triangles.ages)))
        fanned = entry if options.method else next(ranged, entry)
        fans = {triangles.origins[o]: [_fan(reserves, fanned, at, o)] for o in young[:FANS]}
        if fans:
            yield Choice("Origin", fans, printed=1)
        completed, ages = entry.projection.completed[at], len(triangles.ages)
        tailed = completed.shape[1] > ages
        values = np.hstack([completed[:, :ages], completed[:, -1:][:, :tailed]])
        projected = np.arange(values.shape[1]) > latest_of(triangles.paid[at])[1][:, None]
        yield HeatMap(
            f"Completed triangle: {entry.label}",
            values,
            rows=triangles.origins,
            columns=[*triangles.ages, *["Ultimate"] * tailed],
            x_label="Development age",
            y_label="Origin",
            caption="Cumulative amounts. The shaded cells are projected.",
            format=money(np.nanmax(values)),
            shades=projected.astype(float),
        )

    yield from by_segment(reserves, options, view)


def _has_errors(entry: Entry, at: int, ages: int) -> bool:
    se = entry.projection.se
    return se is not None and not np.isnan(se[at, :, :ages]).any()


def _fan(reserves: Reserves, chosen: Entry, at: int, origin: int) -> Chart:
    triangles = reserves.triangles
    known = triangles.paid[at, origin]
    seen = np.flatnonzero(~np.isnan(known))
    x = np.arange(seen[-1], len(known))
    series = []
    for entry in suiting(reserves, np.array([at])):
        y, se = entry.projection.completed[at, origin, x], entry.projection.se
        low = high = None
        if entry is chosen and se is not None and _has_errors(entry, at, len(known)):
            quantiles = lognormal_quantiles(y, se[at, origin, x])
            low, high = at_level(quantiles, 0.05), at_level(quantiles, 0.95)
        series.append(Series(entry.label, x, y, model=entry.label, low=low, high=high))
    series.append(
        Series("Known", seen, known[seen], kind="line" if len(seen) > 1 else "points", actual=True)
    )
    if not np.isnan(later := reserves.later[at, origin, x[1:]]).all():
        series.append(Series("Later outcome", x[1:], later, kind="points", actual=True))
    banded = any(line.low is not None for line in series)
    return Chart(
        f"Development of {triangles.origins[origin]}",
        series,
        x_label="Development age",
        y_label=f"Cumulative {triangles.basis}",
        caption="Each method's path from the latest amount."
        + f" The fan is the 90% range of {chosen.label}." * banded,
        categories=triangles.ages,
        y_format=money(known[seen[-1]]),
    )


def workings(reserves: Reserves, options: SegmentOptions) -> Iterator[Block]:
    def view(at: int) -> Iterator[Block]:
        views = {
            entry.label: [_table(exhibit, at) for exhibit in entry.projection.exhibits]
            for entry in suiting(reserves, np.array([at]))
            if entry.projection.exhibits
        }
        if views:
            yield Choice("Method", views, printed=len(views))

    yield from by_segment(reserves, options, view)


def _table(exhibit: Exhibit, at: int) -> Table:
    columns = {name: values[at] for name, values in exhibit.columns.items()}
    frame = pd.DataFrame({exhibit.heading: exhibit.rows, **columns})
    return Table(
        exhibit.title,
        frame,
        caption=exhibit.caption,
        formats=exhibit.formats,
        total_row=exhibit.total_row,
    )


def suitability(reserves: Reserves, options: Options) -> Iterator[Block]:
    if reserves.left_out:
        frame = pd.DataFrame(reserves.left_out.items(), columns=["Method", "Why"])
        yield Table("Methods left out", frame, caption="These do not suit the data.")
    labels, rows = reserves.triangles.labels, []
    for entry in reserves.ranked:
        own = entry.projection
        rows += [
            (entry.label, labels[at], f"No reserve. {why}") for at, why in own.unsuitable.items()
        ]
        rows += [(entry.label, labels[at], note) for at, note in own.notes]
    if rows:
        frame = pd.DataFrame(rows, columns=["Method", "Triangle", "Note"])
        shown = frame if len(labels) > 1 else frame.drop(columns="Triangle")
        yield Table("What the methods say of the data", shown, model_column="Method")
