"""Sizes figures for the page: at half width or whole, and in parts where too tall."""

import math
from collections.abc import Iterator
from dataclasses import replace

from riskbench.blocks import Chart, Diagram, HeatMap
from riskbench_app.charts import labels
from riskbench_app.charts.canvas import Canvas
from riskbench_app.charts.figures import Drawable, figure
from riskbench_app.charts.layout import NAMES_SHARE, lay_out
from riskbench_app.charts.plot import Plot
from riskbench_app.charts.tree import leaves, pruned
from riskbench_app.export.printed_tables import Item
from riskbench_app.theme import Palette

SCALE = 0.64  # Points to the pixel, which sets labels in 7 point.
TALLEST = 860  # Pixels, which leaves room for headings on a Letter page.
MOST_ROWS = 4  # Pages for one chart.


class Figures:
    """Collects the drawings, which become the pages of one PDF. Widths are given in points."""

    def __init__(self, palette: Palette, full: float, half: float) -> None:
        self.palette, self.full, self.half = palette, int(full / SCALE), int(half / SCALE)
        self.canvases: list[Canvas] = []

    def beside(self, block: Drawable, height: float) -> Item:
        return self._cell(block, figure(block, self.palette).draw(self.half, round(height / SCALE)))

    def halved(self, block: Drawable) -> float:
        """The block's height in points at half width, or 0 if it needs the whole."""
        drawn = figure(block, self.palette)
        if isinstance(drawn, Plot):
            layout = lay_out(drawn.contents, self.half, 200)
            cramped = layout.legend.height > 70 or (layout.names and layout.names.angle == 90)
            cramped = cramped or (drawn.in_rows and self._row_height(drawn) > 32)
        else:
            cramped = not isinstance(block, HeatMap) or len(block.columns) > 6
        height = 0 if cramped else drawn.height_for(self.half)
        return SCALE * height * (height <= 480)

    def _row_height(self, plot: Plot) -> float:
        return labels.rows_height(plot.contents.names, NAMES_SHARE * self.half)

    def alone(self, block: Drawable) -> Iterator[list[Item]]:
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

    def _cell(self, block: Drawable, canvas: Canvas) -> Item:
        self.canvases.append(canvas)
        return {
            "kind": "figure",
            "title": block.title,
            "caption": block.caption,
            "page": len(self.canvases),
            "width": SCALE * math.ceil(canvas.width),
            "height": SCALE * math.ceil(min(canvas.height, TALLEST)),
        }
