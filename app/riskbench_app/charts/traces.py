"""A chart's series as arrays, each with the colour, dash and marker that it is drawn in."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from riskbench.arrays import Floats
from riskbench.blocks import Chart, Series
from riskbench_app.charts.scales import drawable
from riskbench_app.theme import DASHES, SOLID, Palette, Theme, mixed


@dataclass(frozen=True)
class Trace:
    series: Series
    x: Floats
    y: Floats
    low: Floats
    high: Floats
    base: Floats
    colour: str
    dash: tuple[float, ...]
    marker: str

    @classmethod
    def of(
        cls, series: Series, colour: str, dash: tuple[float, ...] = (), marker: str = "circle"
    ) -> "Trace":
        def column(values: ArrayLike | None, blank: float = np.nan) -> Floats:
            given = np.asarray(blank if values is None else values, float)
            return np.broadcast_to(given, np.size(series.x))

        x, y, low, high = map(column, (series.x, series.y, series.low, series.high))
        return cls(series, x, y, low, high, column(series.base, 0), colour, dash, marker)

    @property
    def kind(self) -> str:
        return self.series.kind


def styled(chart: Chart, palette: Palette) -> list[Trace]:
    kin: dict[object, dict[str, int]] = {}  # Series that would look alike are numbered by name.
    for series in chart.series:
        if series.name:
            known = kin.setdefault(_family(series), {})
            known.setdefault(series.name, len(known))
    crowded = len({series.model for series in chart.series} - {""}) > SOLID
    return [_styled(s, list(kin.get(_family(s), ())), palette, crowded) for s in chart.series]


def _family(series: Series) -> object:
    if series.model or series.actual or series.kind == "guide":
        return series.model, series.actual, series.kind
    return None


def _styled(series: Series, kin: Sequence[str], palette: Palette, crowded: bool) -> Trace:
    theme, model = palette.theme, series.model
    place = kin.index(series.name) if series.name else 0
    if series.kind == "guide":
        return Trace.of(
            series, palette.colour(model) if model else theme.muted, DASHES[1 + place % 3]
        )
    if not (model or series.actual):
        return _plain(series, kin, place, theme)
    colour = theme.ink if series.actual else palette.colour(model)
    if series.kind in ("bars", "points"):  # A wall of ink is too heavy.
        strength = 0.55**place * (0.7 if series.actual and series.kind == "bars" else 1)
        colour = mixed([theme.surface, colour], strength)
    dash = DASHES[(crowded * DASHES.index(palette.dash(model)) + place) % len(DASHES)]
    return Trace.of(series, colour, dash, palette.marker(model))


def _plain(series: Series, kin: Sequence[str], place: int, theme: Theme) -> Trace:
    """Series that are not models have quieter colours of their own, while those last."""
    many, name = Palette(kin, theme), series.name
    if len(kin) <= len(theme.plain) or not name:
        return Trace.of(series, theme.plain[place], (), many.marker(name))
    if all(other[0].isdigit() for other in kin):
        return Trace.of(series, mixed(theme.ordered, place / (len(kin) - 1)))
    return Trace.of(series, many.colour(name), many.dash(name), many.marker(name))


def x_extent(chart: Chart, traces: list[Trace]) -> Floats:
    """The x values that the axis must hold, with room for the outermost bars."""
    bars = [trace.x for trace in traces if trace.kind == "bars" and not chart.log_x]
    edges = [x + side * spacing(x, 1) for x in bars for side in (-0.5, 0.5)]
    return np.concatenate([[], *(trace.x for trace in traces), *edges])


def y_extent(chart: Chart, traces: list[Trace]) -> Floats:
    """The y values that the axis must hold. A freakishly wide interval runs off the chart."""
    bars = [trace for trace in traces if trace.kind == "bars"]
    core = np.concatenate([[], *(trace.y for trace in traces), *(trace.base for trace in bars)])
    bounds = np.hstack([np.empty((2, 0)), *(np.stack([t.low, t.high]) for t in traces)])
    core, bounds = drawable(core, chart.log_y), drawable(bounds, chart.log_y)
    if np.isnan(core).all():
        return bounds.ravel()
    spread = np.log if chart.log_y else np.positive
    low, high = spread(np.nanmin(core)), spread(np.nanmax(core))
    widths = np.abs(spread(bounds[1]) - spread(bounds[0]))
    reach = high - low + 2 * np.median(widths[widths > 0]) if (widths > 0).any() else 0
    near = (spread(bounds) >= low - reach) & (spread(bounds) <= high + reach)
    # Above a waterfall's bars go their amounts.
    headroom = [high + (high - low) * 0.12] if is_waterfall(bars) and not chart.log_y else []
    return np.concatenate([core, bounds[near], headroom])


def spacing(places: Floats, alone: float) -> float:
    """The least gap between neighbours."""
    gaps = np.diff(np.unique(places[np.isfinite(places)]))
    return float(gaps.min()) if len(gaps) else alone


def collide(traces: list[Trace]) -> bool:
    """Whether any two have a value at the same x."""
    places = np.concatenate([[], *(np.unique(t.x[~np.isnan(t.y)]) for t in traces)])
    return len(np.unique(places)) < len(places)


def is_waterfall(bars: list[Trace]) -> bool:
    """Bars that float at different levels. Those that all hang from one level are not steps."""
    bases = np.concatenate([[], *(trace.base for trace in bars)])
    return len(np.unique(bases[np.isfinite(bases)])) > 1 and not collide(bars)
