"""Writes the report as a PDF. Typst gets all text as JSON, so none of it is ever read as markup."""

import json
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from importlib.resources import files
from pathlib import Path
from textwrap import shorten
from typing import Any

import typst
from PySide6.QtCore import QCoreApplication, Qt
from PySide6.QtGui import QGuiApplication, QImageReader

from riskbench.blocks import Block, Choice, Note, Table
from riskbench.errors import UserError, listed
from riskbench.exporting import Document
from riskbench_app.charts.figures import Drawable, as_pdf
from riskbench_app.export.outline import in_view, names, parts
from riskbench_app.export.printed_figures import Figures
from riskbench_app.export.printed_tables import printed_table
from riskbench_app.theme import FONTS, LIGHT, Palette

Item = dict[str, Any]
TEMPLATE = Path(str(files("riskbench_resources"))) / "report"
PAPERS = {"A4": ("a4", 595.28), "Letter": ("us-letter", 612.0)}  # Typst's name, and points across.
MARGIN = 54
MOST_WARNINGS = 4  # On the summary page.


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


class Pages:
    """Turns blocks into the plain items that the template sets."""

    def __init__(self, palette: Palette, width: float) -> None:
        self.palette, self.width = palette, width
        self.figures = Figures(palette, width)
        self._explained: set[tuple[str, str]] = set()

    def content(self, document: Document) -> Item:
        warnings = [
            _note(block)
            for section in document.sections
            for block in section.blocks
            if section.step == "data" and isinstance(block, Note) and block.tone == "warning"
        ]
        return {
            "title": document.title,
            "subtitle": document.subtitle,
            "author": document.settings.author,
            "footer": shorten(document.title, 110, placeholder="…"),
            "verdict": document.verdict,
            "commentary": document.settings.commentary.strip(),
            "standings": self._table(document.standings),
            "warnings": warnings[:MOST_WARNINGS],
            "more_warnings": len(warnings[MOST_WARNINGS:]),
            "parts": [
                {
                    "title": title,
                    "sections": [
                        {"title": s.title, "items": self._items(s.title, s.blocks)}
                        for s in sections
                    ],
                }
                for title, sections in parts(document)
            ],
            "provenance": self._table(document.provenance),
            "study": document.study,
            "colours": asdict(self.palette.theme),
        }

    def _items(self, heading: str, blocks: Sequence[Block]) -> list[Item]:
        items: list[Item] = []
        drawings: list[Drawable] = []
        asides: list[Item] = []  # They wait, so as not to part two charts that could share a row.
        for block in [*_printed(blocks), None]:
            if isinstance(block, Drawable):
                drawings.append(block)
            elif isinstance(block, dict) and block["kind"] == "aside":
                asides += [block] * (block not in asides)
            else:
                items += [*self.figures.rows(drawings), *asides]
                drawings, asides = [], []
                if block is not None:
                    items.append(self._table(block) if isinstance(block, Table) else block)
        # A title that only repeats the heading above it goes.
        first = items[0].get("cells", items[:1]) if items else []
        if len(first) == 1 and first[0].get("title") == heading:
            first[0]["title"] = ""
        return items

    def _table(self, table: Table) -> Item:
        """A column is explained under the first table that has it."""
        terms = [term for term in table.help.items() if term[1] and term not in self._explained]
        terms = [term for term in terms if term[0] in table.frame.columns]
        self._explained.update(terms)
        return printed_table(table, self.palette, self.width) | {"terms": terms}


def _printed(blocks: Sequence[Block]) -> Iterator[Table | Drawable | Item]:
    """The blocks with each choice opened out, and a line on the views that are left out."""
    for block in blocks:
        if isinstance(block, Note):
            yield _note(block)
        elif isinstance(block, Choice):
            for name, view in list(block.views.items())[: block.printed]:
                yield from _view(block.label, name, view)
            if rest := list(block.views)[block.printed :]:
                yield {"kind": "aside", "text": f"Further views in the window: {listed(rest)}."}
        else:
            yield block


def _view(label: str, name: str, view: Sequence[Block]) -> Iterator[Table | Drawable | Item]:
    """A view has a heading, unless its blocks' own titles can name it."""
    if view and isinstance(view[0], Note) and view[0].title == name:
        yield {"kind": "heading", "text": name, "listed": True}
        view = [replace(view[0], title=""), *view[1:]]
    elif len(view) == 1 and not isinstance(view[0], Choice):
        view = [replace(view[0], title=in_view(view[0].title, name))]
    elif not all(isinstance(b, Table | Drawable) and names(b.title, name) for b in view):
        yield {"kind": "heading", "text": f"{label}: {name}", "listed": False}
    yield from _printed(view)


def _note(note: Note) -> Item:
    return {"kind": "note", "title": note.title, "text": note.text, "tone": note.tone}
