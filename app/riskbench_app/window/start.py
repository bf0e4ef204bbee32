"""The start page: open, paste or drop data, or take up a recent project or a sample."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from riskbench.samples import SAMPLES
from riskbench_app.window.controls import Elided, Grid, Slot, Tile
from riskbench_app.window.recovery import remains
from riskbench_app.window.widgets import (
    button,
    column,
    frame,
    label,
    notice,
    picture,
    row,
    scrolled,
    tip,
    wide,
)

if TYPE_CHECKING:
    from riskbench_app.window.main import Window


class StartPage(QWidget):
    def __init__(self, window: "Window") -> None:
        super().__init__()
        self._window, self._recent, self._remains = window, Slot(), Slot()
        self.samples = {name: self._sample(name) for name in SAMPLES}
        words = column(
            label("Riskbench", "hero"),
            label("Which model should you use on this data, and how sure can you be?", "lead"),
            spacing=0,
        )
        work = row(self._drop_zone(), self._recent, spacing=20)
        work.setStretch(0, 3)
        work.setStretch(1, 2)
        plugins = button("Plugins", window.show_plugins, "link")
        middle = frame(
            column(
                wide(row(picture("riskbench", 56), words, plugins, spacing=16), 1),
                self._remains,
                work,
                column(
                    label("OR TRY A SIMULATED SAMPLE", "eyebrow"),
                    Grid(self.samples.values(), 195, len(SAMPLES)),
                    spacing=10,
                ),
                spacing=26,
            )
        )
        middle.setMaximumWidth(1160)
        centred = row(None, middle, None)
        centred.setStretch(1, 100)
        self.setLayout(column(scrolled(column(None, centred, None, margins=(40, 20, 40, 36)))))

    def refresh(self) -> None:
        preferences, files = self._window.preferences, self._window.files
        recent: list[QWidget] = [self._link(path) for path in preferences.recent[:4]]
        none = label("The projects and files that you open will be listed here.", "muted")
        lines = column(label("RECENT", "eyebrow"), *(recent or [none]), None, spacing=7)
        self._recent.hold(frame(lines))
        boxes = [
            notice(
                f"Riskbench did not close properly. It kept {left.name} as it was at {left.when}.",
                "warning",
                "Unsaved work can be recovered",
                {"Recover": partial(files.recover, left), "Discard…": partial(files.abandon, left)},
            )
            for left in remains(preferences.recovery)
        ]
        self._remains.hold(frame(column(*boxes)) if boxes else None)

    def _drop_zone(self) -> QWidget:
        files = self._window.files
        lines = [
            picture("open", 36),
            label("Drop a file of policies, claims or triangles here", "heading"),
            label("CSV, Excel or Parquet, just as you keep it. Or a Riskbench project.", "muted"),
        ]
        for line in lines:
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.open = button("Open a file…", files.choose, "primary")
        buttons = row(
            None, self.open, button("Paste from a spreadsheet", files.paste), None, margins=10
        )
        zone = frame(column(None, *lines, buttons, None, spacing=6, margins=20), "drop")
        zone.setMinimumHeight(250)
        return zone

    def _sample(self, name: str) -> Tile:
        sample = SAMPLES[name]
        lines = column(
            label(sample.title, "strong"),
            label(sample.summary, "help"),
            None,
            spacing=6,
            margins=16,
        )
        tile = Tile(lines, sample.title)
        tile.clicked.connect(partial(self._window.files.open_sample, name))
        return tile

    def _link(self, path: Path) -> Tile:
        words = column(Elided(path.name, "strong"), Elided(str(path.parent), "help"), spacing=1)
        mark = picture("compare" if path.suffix == ".riskbench" else "data", 20)
        tile = Tile(wide(row(mark, words, spacing=12, margins=(14, 8, 14, 8)), 1), path.name)
        tile.setToolTip(tip(str(path)))
        tile.clicked.connect(partial(self._window.files.open, path))
        return tile
