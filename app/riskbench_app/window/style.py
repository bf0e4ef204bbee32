"""The window's look: a style sheet filled in from a theme, and icons in any colour."""

from dataclasses import asdict
from functools import cache
from pathlib import Path
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QGuiApplication, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from riskbench_app.theme import FAMILY, RESOURCES, Theme, load_fonts, mixed

ICONS = RESOURCES / "icons"
GREY = "#7d8797"  # Legible in both themes.
RAIL_INK = "#b7c2d4"


def apply_theme(theme: Theme) -> None:
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    if application.font().family() != FAMILY:
        load_fonts()
        font = QFont(FAMILY)
        font.setPixelSize(13)
        font.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
        application.setStyle("Fusion")
        application.setFont(font)
        application.setWindowIcon(icon("riskbench"))
    colours = asdict(theme) | {
        "icons": ICONS.as_posix(),
        "tick": "tick-dark" if theme.dark else "tick-light",
        "rail": "#0d1015" if theme.dark else "#16233b",
        "rail_ink": RAIL_INK,
        "edge": mixed([theme.line, theme.muted], 0.22),
        "hover": mixed([theme.accent, theme.ink], 0.2),
        "tint": mixed([theme.surface, theme.accent], 0.11),
        "tint_edge": mixed([theme.surface, theme.accent], 0.35),
        "warning_tint": mixed([theme.surface, "#f0a818"], 0.13),
        "warning_edge": mixed([theme.surface, "#f0a818"], 0.45),
        "danger_tint": mixed([theme.surface, theme.danger], 0.09),
        "danger_edge": mixed([theme.surface, theme.danger], 0.4),
    }
    sheet = Template(Path(__file__).with_suffix(".qss").read_text()).substitute(colours)
    if sheet != application.styleSheet():
        application.setStyleSheet("")  # Qt replaces one sheet with another far more slowly.
        application.setPalette(_palette(theme))
        application.setStyleSheet(sheet)


def system_is_dark() -> bool:
    return QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark


@cache
def icon(name: str, colour: str = GREY) -> QIcon:
    drawing = (ICONS / f"{name}.svg").read_text().replace("currentColor", colour)
    pixmap = QPixmap(128, 128)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(drawing.encode()).render(painter)
    return QIcon(pixmap)


@cache
def dot(colour: str) -> QIcon:
    """The mark of a model's colour."""
    pixmap = QPixmap(64, 64)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour))
        painter.drawEllipse(12, 12, 40, 40)
    mark = QIcon(pixmap)
    mark.addPixmap(pixmap, QIcon.Mode.Selected)
    return mark


def _palette(theme: Theme) -> QPalette:
    role, palette = QPalette.ColorRole, QPalette(QColor(theme.surface), QColor(theme.window))
    for colour, roles in (
        (theme.ink, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (theme.surface, (role.Base, role.ToolTipBase)),
        (theme.raised, (role.AlternateBase, role.Dark)),
        (theme.accent, (role.Highlight, role.Link, role.Accent)),
        (theme.on_accent, (role.HighlightedText,)),
        (GREY, (role.PlaceholderText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(GREY))
    return palette
