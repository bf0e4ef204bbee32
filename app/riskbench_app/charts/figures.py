"""Makes the figure of a block, and paints drawings into images and PDFs."""

import math
from collections.abc import Iterable

from PySide6.QtCore import QBuffer, QMarginsF, QSizeF
from PySide6.QtGui import QColor, QImage, QPageSize, QPainter, QPdfWriter

from riskbench.blocks import Chart, Diagram, HeatMap
from riskbench_app.charts.canvas import Canvas, Figure
from riskbench_app.charts.heatmap import Grid
from riskbench_app.charts.plot import Plot
from riskbench_app.charts.text import TITLE
from riskbench_app.charts.tree import Tree
from riskbench_app.theme import Palette, Theme

Drawable = Chart | HeatMap | Diagram
MARGIN = 20


def figure(block: Drawable, palette: Palette) -> Figure:
    if isinstance(block, Chart):
        return Plot(block, palette)
    return Grid(block, palette) if isinstance(block, HeatMap) else Tree(block, palette)


def titled(canvas: Canvas, title: str, theme: Theme) -> Canvas:
    """The drawing under its title, with a margin, to stand alone."""
    lines = TITLE.wrapped(title, canvas.width)
    top = MARGIN + len(lines) * TITLE.leading + 12
    page = Canvas(canvas.width + 2 * MARGIN, top + canvas.height + MARGIN)
    page.boxes([0], [0], [page.width + 1], [page.height + 1], theme.surface)
    page.text(lines, MARGIN, MARGIN, TITLE, theme.ink)
    page.add(lambda painter: canvas.paint(painter, MARGIN, top))
    return page


def as_image(canvas: Canvas, background: str, ratio: float) -> QImage:
    size = math.ceil(canvas.width * ratio), math.ceil(canvas.height * ratio)
    image = QImage(*size, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(ratio)
    image.fill(QColor(background))
    with QPainter(image) as painter:
        canvas.paint(painter)
    return image


def as_pdf(canvases: Iterable[Canvas]) -> bytes:
    """A vector page for each drawing, a point to the pixel. The pages share their fonts."""
    buffer, painter = QBuffer(), QPainter()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setResolution(72)
    writer.setCreator("Riskbench")
    try:
        for canvas in canvases:
            size = QSizeF(math.ceil(canvas.width), math.ceil(canvas.height))
            exact = QPageSize.SizeMatchPolicy.ExactMatch
            writer.setPageSize(QPageSize(size, QPageSize.Unit.Point, "", exact))
            writer.setPageMargins(QMarginsF())
            if painter.isActive():
                writer.newPage()
            else:
                painter.begin(writer)
            canvas.paint(painter)
    finally:
        if painter.isActive():
            painter.end()
    return bytes(buffer.data().data())
