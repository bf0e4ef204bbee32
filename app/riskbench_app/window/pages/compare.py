"""Compare: the run as it goes, and then its verdict."""

from PySide6.QtWidgets import QLabel, QProgressBar, QWidget

from riskbench_app.theme import Palette
from riskbench_app.window.controls import Elided, Grid
from riskbench_app.window.pages.analyses import AnalysesPage
from riskbench_app.window.pages.page import Kept, Page
from riskbench_app.window.state.running import Running
from riskbench_app.window.views.blocks import view_of
from riskbench_app.window.widgets import column, frame, label, row, tip, wide


class ComparePage(AnalysesPage):
    step = "compare"
    about = "Which model does best on data it has not seen, and how sure is that?"

    def entries(self) -> dict[str, str]:
        return {} if self.bench.running else super().entries()

    def show_entry(self, id: str) -> None:
        if running := self.bench.running:
            self.panel.keep(lambda: None)
            self.banner.keep(lambda: None)
            inputs = running, tuple(running.steps), self.host.theme
            self.body.keep(lambda: RunView(running, self), *inputs).refresh()
        else:
            super().show_entry(id)


class RunView(QWidget):
    """A bar for each contender, over the leaderboard so far."""

    def __init__(self, running: Running, page: Page) -> None:
        super().__init__()
        self._running = running
        self._setting = page.setting([step.label for step in running.steps.values()])
        self.bars: dict[str, QProgressBar] = {}
        self._states: dict[str, QLabel] = {}
        self._left, self.board = label("", "muted", wrap=False), Kept()
        cells = [self._cell(name, self._setting.palette) for name in running.steps]
        where = f" on {running.scheduler}" * bool(running.scheduler)
        head = row(label(f"Fitting and testing{where}", "heading", wrap=False), None, self._left)
        card = frame(column(head, Grid(cells, 270, 4, 20), spacing=14, margins=18), "card")
        self.setLayout(column(card, self.board, spacing=14))

    def refresh(self) -> None:
        running = self._running
        self._left.setText(time_left(running))
        for name, step in running.steps.items():
            self.bars[name].setRange(0, max(1, step.total))
            self.bars[name].setValue(0 if step.failure else step.done)
            state = "Done" if step.done == step.total else f"{step.done:,} of {step.total:,} fits"
            self._states[name].setText("Failed" if step.failure else state)
            self._states[name].setToolTip(tip(step.failure))
        table = running.standings
        self.board.keep(lambda: view_of(table, self._setting) if table else None, table)

    def _cell(self, name: str, palette: Palette) -> QWidget:
        title = self._running.steps[name].label
        bar = self.bars[name] = QProgressBar(textVisible=False)
        bar.setAccessibleName(title)
        bar.setStyleSheet(f"::chunk {{ background: {palette.colour(title)}; }}")
        state = self._states[name] = label("", "help", wrap=False)
        return frame(column(wide(row(Elided(title, "strong"), state), 0), bar, spacing=6))


def time_left(running: Running) -> str:
    seconds = running.seconds_left
    if seconds is None:
        return "Starting…"
    if seconds >= 90:
        return f"About {seconds / 60:.0f} minutes left"
    return f"About {5 * round(seconds / 5)} seconds left" if seconds > 5 else "Nearly done"
