"""Sizes figures for the page: two to a row where they read well, and in parts where too tall."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from riskbench.blocks import Chart, Diagram, HeatMap
from riskbench_app.charts import labels
from riskbench_app.charts.canvas import Canvas
from riskbench_app.charts.figures import Drawable, figure
from riskbench_app.charts.layout import NAMES_SHARE, lay_out
from riskbench_app.charts.plot import Plot
from riskbench_app.charts.tree import leaves, pruned
from riskbench_app.theme import Palette

SCALE = 0.64  # Points to the pixel, which sets labels in 7 point.
GUTTER = 20  # Points, as in the template.
TALLEST = 860  # Pixels, which leaves room for headings on a Letter page.
MOST_ROWS = 4  # Pages for one chart.


@dataclass
class Figures:
    """Collects the drawings, which become the pages of one PDF."""

    palette: Palette
    text_width: float  # In points.
    canvases: list[Canvas] = field(default_factory=list)

    @property
    def full(self) -> int:
        return int(self.text_width / SCALE)

    @property
    def half(self) -> int:
        return int((self.text_width - GUTTER) / 2 / SCALE)

    def rows(self, blocks: Sequence[Drawable]) -> Iterator[dict[str, Any]]:
        """A caption that repeats the one before is printed once."""
        before = [None, *(block.caption for block in blocks)]
        waiting = [
            replace(b, caption="") if b.caption == c else b
            for b, c in zip(blocks, before, strict=False)
        ]
        while waiting:
            pair = [self._halved(block) for block in waiting[:2]]
            if len(pair) == 2 and min(pair) > 0:
                level = max(pair) < 1.5 * min(pair)
                cells = [
                    self._cell(
                        block,
                        figure(block, self.palette).draw(self.half, max(pair) if level else height),
                    )
                    for block, height in zip(waiting, pair, strict=False)
                ]
                yield {"kind": "figures", "cells": cells}
                del waiting[:2]
            else:
                yield from (
                    {"kind": "figures", "cells": row} for row in self._alone(waiting.pop(0))
                )

    def _halved(self, block: Drawable) -> float:
        """The block's height at half width, or 0 if it needs the whole."""
        drawn = figure(block, self.palette)
        if isinstance(drawn, Plot):
            layout = lay_out(drawn.contents, self.half, 200)
            cramped = layout.legend.height > 70 or (layout.names and layout.names.angle == 90)
            cramped = cramped or (drawn.in_rows and self._row_height(drawn) > 32)
        else:
            cramped = not isinstance(block, HeatMap) or len(block.columns) > 6
        height = 0 if cramped else drawn.height_for(self.half)
        return height * (height <= 480)

    def _row_height(self, plot: Plot) -> float:
        return labels.rows_height(plot.contents.names, NAMES_SHARE * self.half)

    def _alone(self, block: Drawable) -> Iterator[list[dict[str, Any]]]:
        drawn, across = figure(block, self.palette), 1
        height = drawn.height_for(self.full)
        if isinstance(drawn, Plot) and not drawn.in_rows:
            pieces = [drawn.draw(self.full, drawn.height_for(self.full, depth=190))]
        elif isinstance(drawn, Plot) and height > TALLEST:
            across = 2 if self._row_height(drawn) < 20 else 1
            pieces = self._runs(drawn.contents.chart, across)
        elif isinstance(block, Diagram):
            pieces = self._boughs(block, range(leaves(block.root)))
        else:
            pieces = [drawn.draw(self.full, min(height, TALLEST))]
        continued = replace(block, title=f"{block.title} (continued)", caption="")
        cells = [self._cell(continued if n else block, piece) for n, piece in enumerate(pieces)]
        return (cells[n : n + across] for n in range(0, len(cells), across))

    def _runs(self, chart: Chart, across: int) -> list[Canvas]:
        """A tall chart as runs of its categories, all on one value axis."""
        width, places = self.half if across == 2 else self.full, range(len(chart.categories))
        height = Plot(chart, self.palette).height_for(width)
        rows = min(MOST_ROWS, math.ceil(height / across / (TALLEST - 50)))
        size = math.ceil(len(places) / rows / across)
        plots = [Plot(chart, self.palette, places[n : n + size]) for n in places[::size]]
        return [plot.draw(width, min(TALLEST, plot.height_for(width))) for plot in plots]

    def _boughs(self, block: Diagram, kept: range) -> list[Canvas]:
        """A tall tree as runs of its leaves, each with the splits that lead to them."""
        drawn = figure(replace(block, root=pruned(block.root, kept)), self.palette)
        height, half = drawn.height_for(self.full), len(kept) // 2
        if height <= TALLEST or not half:
            return [drawn.draw(self.full, height)]
        return self._boughs(block, kept[:half]) + self._boughs(block, kept[half:])

    def _cell(self, block: Drawable, canvas: Canvas) -> dict[str, Any]:
        self.canvases.append(canvas)
        return {
            "title": block.title,
            "caption": block.caption,
            "page": len(self.canvases),
            "width": SCALE * math.ceil(canvas.width),
            "height": SCALE * math.ceil(min(canvas.height, TALLEST)),
        }
