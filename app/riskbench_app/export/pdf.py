"""Writes the report as a PDF. Typst gets all text as JSON, so none of it is ever read as markup."""

import json
import shutil
import tempfile
from pathlib import Path

import typst
from PySide6.QtCore import QCoreApplication, Qt
from PySide6.QtGui import QGuiApplication, QImageReader

from riskbench.errors import UserError
from riskbench.saving.exporting import Document
from riskbench_app.charts.figures import as_pdf
from riskbench_app.export.pages import Pages
from riskbench_app.theme import FONTS, LIGHT, RESOURCES, Palette

TEMPLATE = RESOURCES / "report"
PAPERS = {"A4": ("a4", 595.28), "Letter": ("us-letter", 612.0)}  # Typst's name, and points across.
MARGIN = 54


def write_pdf(document: Document, path: Path) -> None:
    if not QCoreApplication.instance():
        QGuiApplication(["riskbench", "-platform", "offscreen"])
    paper, width = PAPERS[document.settings.paper]
    pages = Pages(Palette(document.models, LIGHT), width - 2 * MARGIN)
    with tempfile.TemporaryDirectory(prefix="riskbench-") as temporary:
        folder = Path(temporary)
        logo = document.settings.logo and _placed_logo(document.settings.logo, folder / "logo.png")
        content = pages.content(document) | {"paper": paper, "margin": MARGIN, "logo": logo}
        (folder / "content.json").write_text(json.dumps(content), encoding="utf-8")
        (folder / "figures.pdf").write_bytes(as_pdf(pages.figures.canvases))
        for source in TEMPLATE.glob("*.typ"):
            shutil.copyfile(source, folder / source.name)
        report = typst.compile(str(folder / "report.typ"), font_paths=[str(FONTS)])
    path.write_bytes(report)


def _placed_logo(logo: Path, copy: Path) -> float:
    """Copy the logo as a PNG of modest size, and give its printed width in points."""
    reader = QImageReader(str(logo))
    reader.setAutoTransform(True)
    if (image := reader.read()).isNull():
        raise UserError(
            f"The logo must be a PNG or JPEG picture, and {logo} cannot be read as one "
            f"({reader.errorString().lower()}). Choose another, or none."
        )
    fit, smooth = Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
    image = image.scaled(1200, 400, fit, smooth)
    image.save(str(copy))
    return image.width() / 10
