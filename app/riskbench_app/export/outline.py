"""The order and grouping of a document's sections, which the PDF and the workbook share."""

import re
from collections.abc import Iterator
from dataclasses import replace

from riskbench.blocks import Block, Note, Section, Step, Table
from riskbench.saving.exporting import Document

PARTS: dict[Step, str] = {
    "data": "Data and exclusions",
    "explore": "Exploration",
    "compare": "Comparison",
    "explain": "Inside the models",
    "decide": "Decisions",
}


def parts(document: Document) -> Iterator[tuple[str, list[Section]]]:
    """Each step's title and sections, without what the summary has already given."""

    def in_summary(block: Block) -> bool:
        if isinstance(block, Table):
            return block.title == document.standings.title
        return isinstance(block, Note) and block.text == document.verdict

    sections = [
        replace(section, blocks=[block for block in section.blocks if not in_summary(block)])
        if section.id == "leaderboard"
        else section
        for section in document.sections
    ]
    for step, title in PARTS.items():
        if held := [section for section in sections if section.step == step and section.blocks]:
            yield title, held


def in_view(title: str, view: str) -> str:
    """A block's title, naming its view unless it does already."""
    if names(title, view) or not (title and view):
        return title or view
    return f"{title} ({view})" if ":" in title else f"{title}: {view}"


def names(title: str, view: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(view)}(?!\w)", title))
