"""What the window remembers between launches, all in one folder."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import QSettings

MOST_RECENT = 8


class Preferences:
    def __init__(self, folder: Path) -> None:
        self.samples = folder / "samples"
        self.recovery = folder / "recovery"
        self._settings = QSettings(str(folder / "window.ini"), QSettings.Format.IniFormat)

    def get(self, key: str) -> Any:
        return self._settings.value(key)

    def set(self, key: str, value: object) -> None:
        self._settings.setValue(key, value)

    @property
    def recent(self) -> list[Path]:
        held = self.get("recent") or []
        return [Path(name) for name in ([held] if isinstance(held, str) else held)]

    def remember(self, path: Path) -> None:
        paths = dict.fromkeys([path, *self.recent])
        self.set("recent", [str(path) for path in paths][:MOST_RECENT])
