"""Turns a document's blocks into the plain items that the Typst template sets."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace

from riskbench.blocks import Block, Choice, Note, Section, Table
from riskbench.errors import listed, reason
from riskbench.saving.exporting import Document
from riskbench_app.charts.figures import Drawable
from riskbench_app.export.outline import in_view, names, parts
from riskbench_app.export.printed_figures import Figures
from riskbench_app.export.printed_tables import Item, Tables, clipped
from riskbench_app.theme import Palette

Exhibit = Table | Drawable
GUTTER = 20  # Points, as in the template.


@dataclass(frozen=True)
class Heading:
    text: str
    listed: bool = False  # In the contents.


@dataclass(frozen=True)
class Unprinted:
    text: str


class Pages:
    def __init__(self, palette: Palette, width: float) -> None:
        self.theme, half = palette.theme, (width - GUTTER) / 2
        self.figures, self.tables = Figures(palette, width, half), Tables(palette, width, half)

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
            "footer": clipped(document.title, 110),
            "author": document.settings.author,
            "verdict": document.verdict,
            "commentary": document.settings.commentary.strip(),
            "standings": self.tables.alone(document.standings),
            "warnings": [w | {"text": clipped(w["text"], 330)} for w in warnings],
            "parts": [
                {"title": title, "sections": list(map(self._section, sections))}
                for title, sections in parts(document)
            ],
            "provenance": self.tables.alone(document.provenance),
            "study": document.study,
            "colours": asdict(self.theme),
        }

    def _section(self, section: Section) -> Item:
        try:
            items = list(self._items(section.blocks))
        except Exception as error:  # A plugin's malformed block must not cost the whole report.
            failure = Note(reason(error), title="This section could not be printed", tone="warning")
            items = [_note(failure)]
        first = items[0].get("cells", items[:1]) if items else []
        if len(first) == 1 and first[0].get("title") == section.title:  # The heading says it.
            first[0]["title"] = ""
        return {"id": section.id, "title": section.title, "items": items}

    def _items(self, blocks: Sequence[Block]) -> Iterator[Item]:
        exhibits: list[Exhibit] = []
        asides: dict[str, None] = {}  # They wait, so as not to part two charts that share a row.
        for block in [*_opened(blocks), None]:
            if isinstance(block, Exhibit) and not (asides and isinstance(block, Table)):
                exhibits.append(block)
            elif isinstance(block, Unprinted):
                asides[block.text] = None
            else:
                yield from self._rows(exhibits)
                if asides:
                    yield {"kind": "aside", "text": " ".join(["Not printed here.", *asides])}
                exhibits, asides = [], {}
                if isinstance(block, Heading):
                    yield {"kind": "heading", **asdict(block)}
                elif isinstance(block, Note):
                    yield _note(block)
                elif block:
                    exhibits.append(block)

    def _rows(self, exhibits: Sequence[Exhibit]) -> Iterator[Item]:
        """Two to a row where both read well. A caption that repeats the one before goes."""
        before = [None, *(exhibit.caption for exhibit in exhibits)]
        waiting = [
            replace(exhibit, caption="") if exhibit.caption == caption else exhibit
            for exhibit, caption in zip(exhibits, before, strict=False)
        ]
        while waiting:
            first = waiting.pop(0)
            if waiting and (left := self._halved(first)) and (right := self._halved(waiting[0])):
                yield self._pair((first, waiting.pop(0)), (left, right))
            elif isinstance(first, Table):
                yield self.tables.alone(first)
            else:
                yield from ({"kind": "row", "cells": row} for row in self.figures.alone(first))

    def _halved(self, exhibit: Exhibit) -> float:
        if isinstance(exhibit, Table):
            return self.tables.halved(exhibit)
        return self.figures.halved(exhibit)

    def _pair(self, exhibits: Sequence[Exhibit], heights: Sequence[float]) -> Item:
        """Figures of about the same height are made level."""
        level = max(heights) < 1.5 * min(heights)
        cells = [
            self.tables.beside(exhibit)
            if isinstance(exhibit, Table)
            else self.figures.beside(exhibit, max(heights) if level else height)
            for exhibit, height in zip(exhibits, heights, strict=True)
        ]
        return {"kind": "row", "cells": cells}


def _opened(blocks: Sequence[Block]) -> Iterator[Exhibit | Note | Heading | Unprinted]:
    """The blocks with each choice opened out, and a line on the views that are left out."""
    for block in blocks:
        if isinstance(block, Choice):
            yield from _views(block)
            if block.printed and (rest := list(block.views)[block.printed :]):
                yield Unprinted(f"{block.label}: {listed(rest, most=5)}.")
        else:
            yield block


def _views(choice: Choice) -> Iterator[Exhibit | Note | Heading | Unprinted]:
    """Views have headings, unless the titles in every one of them can name it."""
    views = list(choice.views.items())[: choice.printed]
    headless = all(
        isinstance(block, Exhibit) and (len(view) <= 4 or names(block.title, name))
        for name, view in views
        for block in view
    )
    for name, view in views:
        if headless:
            yield from (
                replace(b, title=in_view(b.title, name)) for b in view if isinstance(b, Exhibit)
            )
        elif view and isinstance(view[0], Note) and view[0].title == name:
            yield Heading(name, listed=True)
            yield from _opened([replace(view[0], title=""), *view[1:]])
        else:
            yield Heading(f"{choice.label}: {name}")
            yield from _opened(view)


def _note(note: Note) -> Item:
    return {"kind": "note", "title": note.title, "text": note.text, "tone": note.tone}
