"""Drawing a chart against a plain pyqtgraph plot, and writing a large table against pandas."""

import os
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyqtgraph as pg
from timing import best_of, ratio

from riskbench import Chart, Series, Table
from riskbench.blocks import Section
from riskbench.saving.exporting import Document
from riskbench.study import Report
from riskbench_app.export.workbook import write_workbook
from riskbench_app.theme import LIGHT, Palette
from riskbench_app.window.views.chart import ChartView

rng = np.random.default_rng(1)


def charts(name, lines, points):
    x, ys = np.arange(points), rng.normal(size=(lines, points)).cumsum(axis=1)
    palette = Palette([f"Model {n}" for n in range(lines)], LIGHT)
    named = list(zip(palette.models, ys, strict=True))
    block = Chart(name, [Series(m, x, y, model=m) for m, y in named], x_label="x", y_label="y")

    def ours():
        view = ChartView(block, palette)
        view.resize(720, 400)
        view.grab()

    def plain():
        plot = pg.PlotWidget(labels={"left": "y", "bottom": "x"})
        plot.addLegend()
        for model, y in named:
            plot.plot(
                x, y, name=model, pen=pg.mkPen(palette.colour(model), width=1.4), antialias=True
            )
        plot.resize(720, 400)
        plot.grab()

    ratio(name, 1000 * best_of(ours), "PlotWidget", 1000 * best_of(plain, 2), "ms")


def workbook(rows, path):
    frame = pd.DataFrame(rng.lognormal(5, 1, (rows, 6))).add_prefix("Amount ")
    frame.insert(0, "Region", rng.choice(list("ABCDEFGH"), rows))
    small = Table("Small", frame.head())
    section = Section("large", "Large", "decide", [Table("Large", frame)])
    report = Document("", "", Report(), "", small, [], [section], small, "")
    ours = best_of(lambda: write_workbook(report, path), 1)
    peer = best_of(lambda: frame.to_excel(path, index=False, engine="xlsxwriter"), 1)
    ratio(f"Workbook, {rows:,} rows", ours, "pandas", peer)


if __name__ == "__main__":
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    pg.mkQApp()
    charts("Six models, 50 points each", 6, 50)
    charts("One line, 20,000 points", 1, 20_000)
    with tempfile.TemporaryDirectory() as folder:
        workbook(50_000, Path(folder) / "tables.xlsx")
