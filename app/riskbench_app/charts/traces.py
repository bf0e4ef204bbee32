"""A chart's series as arrays, each with the colour, dash and marker that it is drawn in."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from riskbench.arrays import Floats
from riskbench.blocks import Chart, Series
from riskbench_app.charts.canvas import mixed
from riskbench_app.charts.scales import drawable
from riskbench_app.theme import DASHES, Palette


@dataclass(frozen=True)
class Trace:
    series: Series
    x: Floats
    y: Floats
    low: Floats
    high: Floats
    base: Floats
    colour: str
    dash: tuple[float, ...] = ()
    marker: str = "o"

    @classmethod
    def of(
        cls, series: Series, colour: str, dash: tuple[float, ...] = (), marker: str = "o"
    ) -> "Trace":
        def column(values: ArrayLike | None, blank: float = np.nan) -> Floats:
            given = np.asarray(blank if values is None else values, float)
            return np.broadcast_to(given, np.size(series.x))

        x, y, low, high = map(column, (series.x, series.y, series.low, series.high))
        return cls(series, x, y, low, high, column(series.base, 0), colour, dash, marker)

    @property
    def kind(self) -> str:
        return self.series.kind


def traces(chart: Chart, palette: Palette) -> list[Trace]:
    theme = palette.theme
    others = [s.name for s in chart.series if not (s.model or s.actual or s.kind == "guide")]
    names = list(dict.fromkeys(filter(None, others)))
    spare = theme.plain
    styles = Palette(names, theme)
    ordered = len(names) > 4 and all(name[0].isdigit() for name in names)
    seen: Counter[tuple[str, str]] = Counter()
    drawn: dict[tuple[str, str, str], int] = {}
    found = []
    for series in chart.series:
        name, model = series.name, series.model
        # A model's second line or set of bars must differ from its first.
        owner = (model or "actual" * series.actual, series.kind)
        if owner[0] and name and (*owner, name) not in drawn:
            drawn[*owner, name] = seen[owner]
            seen[owner] += 1
        repeat = drawn.get((*owner, name), 0)
        if series.kind == "guide":
            guides = list(dict.fromkeys(s.name for s in chart.series if s.kind == "guide"))
            dash = DASHES[1 + guides.index(name) % 3] if name else DASHES[1]
            trace = Trace.of(series, palette.colour(model) if model else theme.muted, dash)
        elif owner[0]:
            colour = theme.ink if series.actual else palette.colour(model)
            if repeat and series.kind in ("bars", "points"):
                colour = mixed([colour, theme.surface], 1 - 0.55**repeat)
            dash = DASHES[(DASHES.index(palette.dash(model)) + repeat) % len(DASHES)]
            trace = Trace.of(series, colour, dash, palette.marker(model))
        elif ordered and name:
            trace = Trace.of(series, mixed(theme.ordered, names.index(name) / (len(names) - 1)))
        elif len(names) > len(spare) and name:
            trace = Trace.of(series, styles.colour(name), styles.dash(name), styles.marker(name))
        else:
            trace = Trace.of(
                series, spare[names.index(name) if name else 0], (), styles.marker(name)
            )
        found.append(trace)
    return found


def x_extent(chart: Chart, all: list[Trace]) -> Floats:
    """The x values that the axis must hold, with room for the outermost bars."""
    parts = [trace.x for trace in all]
    for trace in all:
        if trace.kind == "bars" and not chart.log_x:
            half = spacing(trace.x) / 2
            parts += [trace.x - half, trace.x + half]
    return np.concatenate([np.empty(0), *parts])


def y_extent(chart: Chart, all: list[Trace]) -> Floats:
    """The y values that the axis must hold. A freakishly wide interval runs off the chart."""
    values = [trace.y for trace in all] + [trace.base for trace in all if trace.kind == "bars"]
    ends = [np.empty((2, 0)), *(np.stack([trace.low, trace.high]) for trace in all)]
    core = drawable(np.concatenate([np.empty(0), *values]), chart.log_y)
    bounds = drawable(np.concatenate(ends, axis=1), chart.log_y)
    there = np.log if chart.log_y else np.positive
    widths = np.abs(there(bounds[1]) - there(bounds[0]))
    if np.isfinite(core).any() and (widths > 0).any():
        low, high = there(np.nanmin(core)), there(np.nanmax(core))
        reach = high - low + 2 * np.median(widths[widths > 0])
        near = (there(bounds) >= low - reach) & (there(bounds) <= high + reach)
        bounds = np.where(near, bounds, np.nan)
    return np.concatenate([core, bounds.ravel()])


def spacing(places: Floats) -> float:
    """The least gap between neighbours, or 1 where there are none."""
    gaps = np.diff(np.unique(places[np.isfinite(places)]))
    return float(gaps.min()) if len(gaps) else 1.0
