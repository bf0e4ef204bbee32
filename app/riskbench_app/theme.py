"""Colours and type, shared by the window, the charts and the report."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path

FAMILY = "Inter"
RESOURCES = Path(str(files("riskbench_resources")))
FONTS = RESOURCES / "fonts"
BASELINE = "Mean"
DASHES: tuple[tuple[float, ...], ...] = ((), (4, 2), (0.5, 2), (6, 2, 0.5, 2))  # In line widths.
MARKERS = ("circle", "square", "peak", "diamond", "wedge", "pentagon", "star")
SOLID = 6  # Colour alone tells so many lines apart.


@dataclass(frozen=True)
class Theme:
    window: str  # Behind everything.
    surface: str  # Cards, tables and charts.
    raised: str  # Headers, fields and hovered rows.
    ink: str
    muted: str
    line: str
    accent: str
    on_accent: str
    warning: str
    danger: str
    good: str
    neutral: str  # The baseline model.
    series: tuple[str, ...]  # The other models.
    plain: tuple[str, ...]  # A few series that are not models.
    ordered: tuple[str, ...]  # A ramp for series in sequence, such as origin years.
    heat: tuple[str, ...]  # A ramp from low to high.
    diverging: tuple[str, ...]  # A ramp from below to above.
    dark: bool = False


LIGHT = Theme(
    window="#f5f6f8",
    surface="#ffffff",
    raised="#eef0f4",
    ink="#1a2230",
    muted="#5d6878",
    line="#e0e4ea",
    accent="#1f5fbf",
    on_accent="#ffffff",
    warning="#9a5b00",
    danger="#b8322a",
    good="#14764f",
    neutral="#9197a1",
    series=(
        "#255ebd", "#ec9b0c", "#0d8c6d", "#c83d0f", "#5cb8f4", "#772d71",
        "#f0a4d2", "#6a7919", "#838cff", "#1e4e43", "#c0be64", "#23259e",
    ),
    plain=("#46618a", "#cf9455", "#8fc1bd", "#8a4a55"),
    ordered=("#c5cf6e", "#3fa796", "#2f6aa8", "#2a1f5e"),
    heat=("#f1f5fb", "#a9c6ea", "#4a83cb", "#173f7d"),
    diverging=("#2b62ad", "#9cbfe6", "#f4f4f2", "#f0b68a", "#b8480f"),
)  # fmt: skip
DARK = Theme(
    window="#13161c",
    surface="#1b1f27",
    raised="#262b36",
    ink="#e8ebf0",
    muted="#9ba5b4",
    line="#303744",
    accent="#6ba5f7",
    on_accent="#0d1522",
    warning="#e8b04f",
    danger="#f2857c",
    good="#55c596",
    neutral="#6b737f",
    series=(
        "#5588ea", "#ecaa2f", "#2dc2a3", "#d65822", "#a3d6ff", "#ac5aa5",
        "#df9ed3", "#aaaa62", "#a7acff", "#59a5a5", "#f0e085", "#705cf0",
    ),
    plain=("#7f9cc9", "#dba66b", "#b5e0dc", "#b56c79"),
    ordered=("#6258b8", "#4a8fd0", "#4cc0a8", "#e3ea8f"),
    heat=("#222a38", "#27497c", "#3f7bcb", "#a9cbf7"),
    diverging=("#7db2f5", "#31588e", "#272b33", "#8c4f27", "#f5a163"),
    dark=True,
)  # fmt: skip


class Palette:
    """Gives each model one colour, dash and marker, by its place among `models`."""

    def __init__(self, models: Sequence[str], theme: Theme) -> None:
        self.models, self.theme = tuple(models), theme
        rivals = dict.fromkeys(label for label in models if label != BASELINE)
        self._places = {label: place for place, label in enumerate(rivals)}

    def colour(self, label: str) -> str:
        """The baseline, and any label that is not a model's, is grey."""
        if label not in self._places:
            return self.theme.neutral
        return self.theme.series[self._places[label] % len(self.theme.series)]

    def dash(self, label: str) -> tuple[float, ...]:
        return DASHES[self._places.get(label, 0) // SOLID % len(DASHES)]

    def marker(self, label: str) -> str:
        return MARKERS[self._places.get(label, 0) % len(MARKERS)]


def mixed(colours: Sequence[str], share: float) -> str:
    """The colour so far along a ramp through `colours`."""
    place = share * (len(colours) - 1)
    first = min(int(place), len(colours) - 2)
    start, end = (bytes.fromhex(colour[1:]) for colour in colours[first : first + 2])
    pairs = zip(start, end, strict=True)
    return "#" + bytes(round(a + (b - a) * (place - first)) for a, b in pairs).hex()


@cache
def load_fonts() -> None:
    """Make the bundled font known to Qt. The application must exist first."""
    from PySide6.QtGui import QFontDatabase  # The workbook uses the colours, and no Qt.

    for path in sorted(FONTS.glob("*.otf")):
        QFontDatabase.addApplicationFont(str(path))
