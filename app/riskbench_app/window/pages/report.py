"""Report: its settings and sections beside a preview of the PDF."""

from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import QBuffer, QMargins, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtPdf import QPdfDocument
from PySide6.QtPdfWidgets import QPdfView
from PySide6.QtWidgets import QCheckBox, QTabWidget, QWidget

from riskbench.errors import reason
from riskbench.runs import Run, fingerprint
from riskbench.saving.exporting import export
from riskbench_app.window.background import Job, Latest
from riskbench_app.window.exports import Exports
from riskbench_app.window.pages.page import Host, Kept, Page, side_panel, waiting
from riskbench_app.window.state.findings import reportable
from riskbench_app.window.state.pools import control_of
from riskbench_app.window.widgets import button, column, empty_state, frame, label, literal, row

PAGE_WIDTH = 900


class Preview(QPdfView):
    def __init__(self, content: bytes) -> None:
        super().__init__()
        document = QPdfDocument(self)
        self._buffer = QBuffer(document)
        self._buffer.setData(content)
        self._buffer.open(QBuffer.OpenModeFlag.ReadOnly)
        document.load(self._buffer)
        self.setAccessibleName("Preview of the report")
        self.setFrameShape(QPdfView.Shape.NoFrame)
        self.setDocument(document)
        self.setPageMode(QPdfView.PageMode.MultiPage)
        self.setZoomMode(QPdfView.ZoomMode.FitToWidth)
        self.setPageSpacing(16)

    def resizeEvent(self, event: QResizeEvent) -> None:
        side = max(24, (self.width() - PAGE_WIDTH) // 2)
        self.setDocumentMargins(QMargins(side, 20, side, 20))
        super().resizeEvent(event)


class ReportPage(Page):
    step = "report"
    about = "A PDF that a reviewer can follow, and a workbook of its tables."

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.page.setContentsMargins(0, 0, 0, 0)
        self.page.setStretch(1, 1)
        self.page.setStretch(2, 0)
        self.page.setSpacing(0)
        self._maker = Latest(self, self._failed)
        self.destroyed.connect(self._maker.drop)
        self._asked: tuple[Run | None, str] = (None, "")
        self._form = self.form_of(
            "report", skip=["omit"], hints={"commentary": {"format": "paragraphs"}}
        )
        self._sections, self._state = Kept(), label("", "help")
        self.boxes: dict[str, QCheckBox] = {}
        self.tabs, exports = QTabWidget(), Exports(host, self)
        self.tabs.addTab(side_panel(self._form), "Front page")
        self.tabs.addTab(side_panel(self._sections), "Sections")
        self._buttons = frame(
            row(
                button("Export PDF…", exports.pdf, "primary"), button("Workbook…", exports.workbook)
            )
        )
        self._tariff = button("Rating tables…", exports.rating_tables)
        foot = frame(
            column(self._state, self._buttons, self._tariff, margins=(20, 10, 20, 12)), "footer"
        )
        self.panel.hold(frame(column(self.tabs, foot, spacing=0), "panel"))
        self._exports = exports

    def show_entry(self, id: str) -> None:
        study, run, findings = self.bench.study, self.bench.run, self.host.findings
        self._form.put(study.report.changes(), {})
        self._buttons.setEnabled(run is not None)
        self._tariff.setVisible(bool(self._exports.tariffs()))
        titles: dict[str, tuple[str, str]] = {
            a.id: (a.step, a.title)
            for a in findings.offered()
            if reportable(a, study) and ((found := findings.section(a)) is None or found.blocks)
        }
        self._sections.keep(lambda: self._checklist(titles), titles)
        for name, box in self.boxes.items():
            box.setChecked(name not in study.report.omit)
        if run is None:
            start = button("Run the models", self.host.run, "primary")
            self.body.keep(lambda: empty_state("report", "No results yet", self.about, start), None)
        else:
            self._preview(run)
        step = findings.progress.get("analyses")
        count = (
            f" ({step.done} of {step.total} analyses)" if step and step.done < step.total else ""
        )
        stale = "It shows the last run, not the changes since." * self.bench.stale
        self._state.setText(f"Updating the preview{count}…" if self._maker.busy else stale)
        self._state.setVisible(bool(self._state.text()))

    def _checklist(self, titles: dict[str, tuple[str, str]]) -> QWidget:
        self.boxes, box, last = {}, column(spacing=9), ""
        for id, (step, title) in titles.items():
            if step != last:
                box.addSpacing(8 * bool(last))
                box.addWidget(label((last := step).upper(), "eyebrow"))
            self.boxes[id] = QCheckBox(literal(title))
            self.boxes[id].clicked.connect(lambda on, id=id: self._include(id, on))
            box.addWidget(self.boxes[id])
        return frame(box)

    def _include(self, id: str, included: bool) -> None:
        others = [other for other in self.bench.study.report.omit if other != id]
        self.bench.edit(("report", "omit"), others if included else [*others, id])

    def _preview(self, run: Run) -> None:
        study = self.bench.study
        key = fingerprint(study.analyses, study.report.changes())
        if self._asked[0] is run and self._asked[1] == key:
            return
        if self._asked[0] is not run or not isinstance(self.body.held, Preview):
            self.body.keep(
                lambda: waiting("report", "Setting the report", "Every analysis goes into it."), run
            )
        self._asked, sections = (run, key), self.host.findings.for_report(run, study)

        def work(job: Job) -> bytes:
            found = sections(job)
            with TemporaryDirectory(prefix="riskbench-") as folder:
                path = Path(folder) / "report.pdf"
                export(run, path, study=study, sections=found, control=control_of(job))
                return path.read_bytes()

        self._maker.start(work, self._show)

    def _show(self, content: bytes) -> None:
        old = self.body.held
        place = old.verticalScrollBar().value() if isinstance(old, Preview) else 0
        view = self.body.keep(lambda: Preview(content), content)
        QTimer.singleShot(0, view, lambda: view.verticalScrollBar().setValue(place))
        self.refresh()

    def _failed(self, error: Exception) -> None:
        self.body.keep(
            lambda: empty_state("warning", "The report could not be set", reason(error)), error
        )
        self.refresh()
