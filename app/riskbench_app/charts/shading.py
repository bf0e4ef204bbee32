"""The colour of each cell of a heat map, and the key to those colours."""

import numpy as np
from PySide6.QtGui import QColor

from riskbench.arrays import Floats
from riskbench.blocks import HeatMap
from riskbench_app.charts.canvas import Canvas
from riskbench_app.charts.scales import drawable, reading
from riskbench_app.charts.text import FIGURES
from riskbench_app.theme import LIGHT, Theme, mixed

LEVELS = 41  # Odd, so that the centre has its own. A value with no shade has level -1.


class Shading:
    def __init__(self, block: HeatMap, values: Floats, theme: Theme) -> None:
        given = values if block.shades is None else np.asarray(block.shades, float)
        shades = np.where(np.isnan(values), np.nan, given.reshape(values.shape))
        known = np.unique(shades[~np.isnan(drawable(shades, False))])
        low, high = known[[0, -1]] if len(known) else (0, 0)
        if block.centre is not None:
            reach = max(high - block.centre, block.centre - low)
            low, high = block.centre - reach, block.centre + reach
        share = np.where(np.isnan(shades), np.nan, 0.2 if block.centre is None else 0.5)
        self._ends: tuple[str, ...] = ()
        if high > low:
            share = (np.clip(shades, low, high) - low) / (high - low)
            self._ends = reading(low, block.format), reading(high, block.format)
        if block.shades is not None and self._ends:  # Shades have no unit of their own.
            self._ends = "Lower", "Higher"
            if len(known) == 2 and block.centre is None:  # They only mark some cells out.
                share, self._ends = share * 0.5, ()
        self.levels = np.nan_to_num((share * (LEVELS - 1)).round(), nan=-1).astype(int)
        ramp = theme.heat if block.centre is None else theme.diverging
        if values.shape[1] <= 24:  # Figures read better on a tint.
            tints = ramp[:-1] if block.centre is None else ramp
            ramp = tuple(mixed([colour, theme.surface], 0.3) for colour in tints)
        self.colours = [*(mixed(ramp, n / (LEVELS - 1)) for n in range(LEVELS)), theme.window]
        self.inks = [LIGHT.ink if _is_light(colour) else LIGHT.surface for colour in self.colours]
        self._muted = theme.muted

    def draw_key(self, canvas: Canvas, left: float, y: float) -> None:
        if not self._ends:
            return
        low, high = (FIGURES.shortened(end, 0.2 * canvas.width) for end in self._ends)
        colours = self.colours[:LEVELS:2]
        step = min(5, 0.2 * canvas.width / len(colours))
        xs = left + FIGURES.width(low) + 6 + step * np.arange(len(colours))
        for x, colour in zip(xs, colours, strict=True):
            canvas.boxes([x], [y - 4], [x + step + 0.5], [y + 4], colour)
        canvas.text([low], left, y, FIGURES, self._muted, (0, 0.5))
        canvas.text([high], xs[-1] + step + 6, y, FIGURES, self._muted, (0, 0.5))


def _is_light(colour: str) -> bool:
    shade = QColor(colour)
    return 0.299 * shade.redF() + 0.587 * shade.greenF() + 0.114 * shade.blueF() > 0.53
