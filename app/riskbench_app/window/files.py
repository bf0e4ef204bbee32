"""Opening, saving and closing projects, without ever losing work."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QGuiApplication

from riskbench.errors import UserError
from riskbench.samples import SAMPLES
from riskbench_app.window.background import Job, Latest
from riskbench_app.window.dialogs import DATA, ask_open, ask_save, ask_which
from riskbench_app.window.preparing import prepare
from riskbench_app.window.recovery import Autosave, Remains
from riskbench_app.window.state import opening

if TYPE_CHECKING:
    from riskbench.saving.project import Project
    from riskbench_app.window.main import Window

OPENABLE = f"Projects, studies and data (*.riskbench *.toml {DATA});;All files (*)"


class Files:
    def __init__(self, window: "Window") -> None:
        self._window, self.opener = window, Latest(window, window.complain)
        self._autosave: Autosave | None = None
        self.saving = False

    def choose(self) -> None:
        if path := ask_open(self._window, "Open", OPENABLE):
            self.open(path)

    def open(self, path: Path) -> None:
        path = path.absolute()
        self._begin(path.name, lambda: opening.from_path(path), path)

    def paste(self) -> None:
        if (text := QGuiApplication.clipboard().text()).strip():
            self._begin("the pasted cells", lambda: opening.from_text(text))
        else:
            advice = "Copy cells in a spreadsheet, with their headings, and paste again."
            self._window.complain(UserError(f"The clipboard holds no text. {advice}"))

    def open_sample(self, name: str) -> None:
        folder = self._window.preferences.samples
        self._begin(SAMPLES[name].title, lambda: opening.from_sample(name, folder))

    def recover(self, left: Remains) -> None:
        self._begin(left.name, left.project, Path(left.path) if left.path else None, left.folder)

    def abandon(self, left: Remains) -> None:
        question = f"Discard the unsaved work on {left.name}?"
        if ask_which(self._window, question, "This cannot be undone.", "Discard"):
            left.discard()
            self._window.start.refresh()

    def save(self, *, elsewhere: bool = False, then: Callable[[], object] | None = None) -> None:
        window, bench = self._window, self._window.bench
        if bench is None or self.saving:
            return
        project, path = bench.project, None if elsewhere else bench.path
        if not (path := path or ask_save(window, "Save the project", bench.name, ".riskbench")):
            return

        def ended(saved: bool) -> None:
            self.saving = False
            if saved:
                bench.mark_saved(project, path)
                window.preferences.remember(path)
                if then:  # The project may have been edited while it was being written.
                    self.when_safe(then) if bench.unsaved else then()

        self.saving = True
        window.write(path, lambda job: project.save(path), ended)

    def when_safe(self, then: Callable[[], object]) -> None:
        """Go on once the open project is saved, or the user has let it go."""
        window, bench = self._window, self._window.bench
        if window.writing:
            window.complain(UserError("A file is still being written. Try again when it is done."))
        elif bench is None or not (bench.unsaved or bench.running):
            then()
        else:
            question, detail = (
                f"Save {bench.name} first?",
                "Otherwise its changes and new results are lost.",
            )
            detail += " The run in progress will be stopped." * bool(bench.running)
            answer = ask_which(window, question, detail, "Save", "Don't save")
            if answer == "Save":
                self.save(then=then)
            elif answer:
                then()

    def close(self) -> None:
        self._let_go()
        self._window.show_project(None)

    def _let_go(self) -> None:
        self.opener.drop()
        if self._autosave:
            self._autosave.close()
        self._autosave = None

    def _begin(
        self,
        name: str,
        read: Callable[[], "Project"],
        path: Path | None = None,
        recovered: Path | None = None,
    ) -> None:
        window = self._window

        def work(job: Job) -> "Project":
            prepare()
            return read()

        def done(project: "Project") -> None:
            window.toast.hide()
            # Asked only now, so that a file that fails to open costs nothing.
            self.when_safe(lambda: self._adopt(project, path, recovered))

        window.toast.busy(f"Opening {name}…")
        self.opener.start(work, done)

    def _adopt(self, project: "Project", path: Path | None, recovered: Path | None) -> None:
        from riskbench_app.window.state.workbench import Workbench

        window = self._window
        self._let_go()
        home = path if path and path.suffix.lower() == ".riskbench" else None
        bench = Workbench(project, home, saved=not recovered)
        bench.scheduler = lambda: window.preferences.get("scheduler") or ""
        self._autosave = Autosave(bench, window.preferences.recovery, window.complain, recovered)
        if path:
            window.preferences.remember(path)
        window.show_project(bench)
