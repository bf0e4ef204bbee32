"""The menus and their shortcuts."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from riskbench_app.window.dialogs import ask_words, tell
from riskbench_app.window.widgets import literal

if TYPE_CHECKING:
    from riskbench_app.window.main import Window
    from riskbench_app.window.workspace import Workspace

Key = QKeySequence.StandardKey
Test = Callable[["Workspace"], object]
STEPS = ("data", "explore", "models", "compare", "explain", "decide", "report", "history")


class Menus:
    def __init__(self, window: "Window") -> None:
        self._window, files, bar = window, window.files, window.menuBar()
        self._tests: dict[QAction, Test] = {}
        self.actions: dict[str, QAction] = {}

        menu = bar.addMenu("&File")
        self._add(menu, "&Open…", files.choose, Key.Open)
        self._recent = menu.addMenu("Open &recent")
        menu.aboutToShow.connect(self._list_recent)
        self._add(menu, "New from &pasted cells", files.paste, "Ctrl+Shift+V")
        menu.addSeparator()
        self._on_project(menu, "&Save", lambda _: files.save(), Key.Save)
        self._on_project(menu, "Save &as…", lambda _: files.save(elsewhere=True), "Ctrl+Shift+S")
        self._exports(menu.addMenu("&Export"))
        menu.addSeparator()
        self._on_project(menu, "&Close project", lambda _: files.when_safe(files.close), "Ctrl+W")
        self._add(menu, "&Quit", window.close, "Ctrl+Q")

        menu = bar.addMenu("&Edit")
        self._on_project(menu, "&Undo", lambda w: w.bench.undo(), Key.Undo, lambda w: w.bench.past)
        self._on_project(
            menu, "&Redo", lambda w: w.bench.redo(), Key.Redo, lambda w: w.bench.future
        )

        menu = bar.addMenu("&View")
        for number, step in enumerate(STEPS, 1):
            self._on_project(menu, f"&{step.capitalize()}", partial(_go, step), f"Ctrl+{number}")
        self._add(menu, "&Plugins", window.show_plugins, "Ctrl+9")
        menu.addSeparator()
        self.dark = self._add(menu, "Dar&k theme", window.switch_theme, "Ctrl+Shift+D")
        self.dark.setCheckable(True)

        menu = bar.addMenu("&Run")
        self._on_project(menu, "&Run", lambda w: w.run(), "F5", lambda w: not w.bench.running)
        self._on_project(
            menu,
            "&Cancel the run",
            lambda w: w.bench.cancel(),
            "Shift+F5",
            lambda w: w.bench.running,
        )
        menu.addSeparator()
        self._cluster = self._add(menu, "Fit on a &Dask cluster…", self._switch_cluster)
        self._cluster.setCheckable(True)
        self._add(bar.addMenu("&Help"), "&About Riskbench", self._about)

    def refresh(self) -> None:
        workspace = self._window.workspace
        for action, test in self._tests.items():
            action.setEnabled(workspace is not None and bool(test(workspace)))
        self.dark.setChecked(self._window.theme.dark)
        self._cluster.setChecked(bool(self._window.preferences.get("scheduler")))

    def _exports(self, menu: QMenu) -> None:
        def ran(workspace: "Workspace") -> bool:
            return workspace.bench.run is not None

        self._on_project(menu, "Report as &PDF…", lambda w: w.exports.pdf(), "Ctrl+E", ran)
        self._on_project(menu, "&Workbook…", lambda w: w.exports.workbook(), "Ctrl+Shift+E", ran)
        self._on_project(
            menu,
            "&Rating tables…",
            lambda w: w.exports.rating_tables(),
            "",
            lambda w: w.exports.tariffs(),
        )
        self._on_project(menu, "&Output table…", lambda w: w.exports.output(), "", ran)
        self._on_project(
            menu,
            "Prices for a file of &new risks…",
            lambda w: w.exports.prices(),
            "",
            lambda w: w.exports.pricers(),
        )
        self._on_project(menu, "&Study…", lambda w: w.exports.study())

    def _add(
        self, menu: QMenu, text: str, do: Callable[[], object], keys: Key | str = ""
    ) -> QAction:
        action = self.actions[text.replace("&", "").rstrip("…")] = menu.addAction(text)
        if isinstance(keys, str):
            action.setShortcut(keys)
        else:
            action.setShortcuts(keys)
        action.triggered.connect(self._window.commit_typing)
        action.triggered.connect(lambda: do())
        return action

    def _on_project(
        self, menu: QMenu, text: str, do: Test, keys: Key | str = "", test: Test = lambda w: True
    ) -> None:
        def command() -> None:
            if workspace := self._window.workspace:
                self._window.show_work()
                do(workspace)

        self._tests[self._add(menu, text, command, keys)] = test

    def _list_recent(self) -> None:
        self._recent.clear()
        for path in self._window.preferences.recent:
            self._recent.addAction(literal(str(path)), partial(self._window.files.open, path))
        self._recent.setEnabled(not self._recent.isEmpty())

    def _switch_cluster(self) -> None:
        preferences = self._window.preferences

        def use(words: dict[str, str]) -> None:
            preferences.set("scheduler", words["address"])
            self.refresh()

        if preferences.get("scheduler"):
            use({"address": ""})
        else:
            prompt = "Its scheduler, such as tcp://host:8786. Every run will send your data there."
            ask_words(self._window, "Fit on a Dask cluster", {"address": prompt}, {}, use)
            self.refresh()

    def _about(self) -> None:
        from importlib.metadata import version

        detail = (
            "Compares insurance pricing and reserving models fairly, on data they have not seen."
        )
        tell(self._window, f"Riskbench {version('riskbench')}", detail)


def _go(step: str, workspace: "Workspace") -> None:
    workspace.go(step)
    workspace.steps[step].setFocus()
