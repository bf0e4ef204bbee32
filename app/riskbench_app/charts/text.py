"""Measures and wraps plain text. Nothing here reads markup."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QFontMetricsF

from riskbench_app.theme import FAMILY, load_fonts

HUMP = re.compile(r"(?<=[a-z])[A-Z]")  # Where a word starts within a name such as ExpectedLoss.
FIGURE = re.compile(r"[-+−±<>(×]? ?[\d∞][\d\s.,%×+−)e-]*(to [-+−]?[\d.,%]+)?")


@dataclass(frozen=True)
class Type:
    size: int  # In pixels.
    bold: bool = False
    tabular: bool = False

    @property
    def leading(self) -> int:
        return round(self.size * 1.3)

    def width(self, text: str) -> float:
        return _width(self, text)

    def widest(self, lines: Sequence[str]) -> float:
        return max(map(self.width, lines), default=0)

    def shortened(self, text: str, room: float) -> str:
        """One line. The middle goes, since long names often differ only at the end."""
        text = " ".join(_lines(text))
        if self.width(text) <= room:
            return text
        return _metrics(self).elidedText(text, Qt.TextElideMode.ElideMiddle, room)

    def wrapped(self, text: str, room: float, most: int = 1000) -> list[str]:
        """Lines no wider than `room`. Beyond `most` lines, the last is shortened."""
        lines: list[str] = []
        rest = _lines(text)
        while rest and len(lines) < most - 1:
            cut = self._cut(rest[0], room)
            lines.append(rest[0][:cut].rstrip())
            rest[:1] = filter(None, [rest[0][cut:]])
        return [*lines, self.shortened(" ".join(rest), room)] if rest else lines

    def _cut(self, line: str, room: float) -> int:
        if self.width(line) <= room:
            return len(line)
        start = _metrics(self).elidedText(line, Qt.TextElideMode.ElideRight, room)
        fits = max(1, len(start) - 1)
        while fits < len(line) and self.width(line[: fits + 1].rstrip()) <= room:
            fits += 1
        humps = [hump.start() for hump in HUMP.finditer(line[: fits + 1])]
        return max(line.rfind(mark, 1, fits) + 1 for mark in " _/") or max(humps, default=fits)


def are_figures(texts: Sequence[str]) -> bool:
    """Whether a column of text, such as "1.9 to 2.7", should be set to the right like numbers."""
    return any(texts) and all(map(FIGURE.fullmatch, filter(None, texts)))


def _lines(text: str) -> list[str]:
    return text.replace("\t", " ").splitlines()


LABEL = Type(12)
FIGURES = Type(11, tabular=True)
SMALL = Type(11)
AXIS = Type(11, bold=True)
TITLE = Type(15, bold=True)


@cache
def font(type: Type) -> QFont:
    load_fonts()
    # A face of its own keeps tabular digits searchable in a PDF, as a font feature would not.
    face = QFont([f"{FAMILY} Figures", FAMILY] if type.tabular else [FAMILY])
    face.setPixelSize(type.size)
    face.setWeight(QFont.Weight.DemiBold if type.bold else QFont.Weight.Normal)
    face.setHintingPreference(QFont.HintingPreference.PreferNoHinting)  # Paper measures the same.
    face.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
    face.setFeature(QFont.Tag("calt"), 0)  # Inter would turn "->" into an arrow.
    return face


@cache
def _metrics(type: Type) -> QFontMetricsF:
    return QFontMetricsF(font(type))


@lru_cache(maxsize=20_000)
def _width(type: Type, text: str) -> float:
    return _metrics(type).horizontalAdvance(text)
