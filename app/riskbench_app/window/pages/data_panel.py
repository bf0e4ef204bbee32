"""The settings beside the import preview."""

from PySide6.QtWidgets import QTabWidget, QWidget

from riskbench.study import Study
from riskbench.tasks import TASKS
from riskbench_app.window.forms.editors import Pick
from riskbench_app.window.forms.form import Form
from riskbench_app.window.forms.schema import Schema
from riskbench_app.window.pages.page import Page, side_panel
from riskbench_app.window.state.loading import Undecided
from riskbench_app.window.widgets import button, column, frame, label, row

KINDS = {id: task.label for id, task in TASKS.items()} | {"reserve": "Reserves, from triangles"}
PREPARING = ("filters", "derived", "caps", "claims", "exclude_lines", "drop_bad_rows")
HINTS: dict[str, Schema] = {
    "filters": {"items": {"type": "string", "blank": "Condition"}},
    "derived": {
        "title": "Derived columns",
        "additionalProperties": {"type": "string", "blank": "Formula"},
    },
    "sheet": {"choices": "sheets"},
    "caps": {"propertyNames": {"choices": "columns"}},
}


class DataPanel(QWidget):
    def __init__(self, page: Page) -> None:
        super().__init__()
        self._bench = page.bench
        self.kind, self.tabs = Pick(KINDS), QTabWidget()
        self.kind.combo.setAccessibleName("What to predict")
        self.kind.edited.connect(lambda: page.bench.propose(self.kind.value()))
        again = button("Propose roles again", self.kind.edited.emit, "link")
        asked = column(label("What to predict", "strong"), self.kind, row(again, None), spacing=4)
        none = {role: {"blank": "None"} for role in ("exposure", "counts", "premium", "group")}
        tables = isinstance(page.bench.study, Study)
        self._field = "roles" if tables else "layout"
        self.forms: dict[str, Form] = {
            self._field.capitalize(): page.form_of("roles", skip=("features", "ignore"), hints=none)
            if tables
            else page.form_of("layout"),
            "Reading": page.form_of("source", skip=("text", "types", *PREPARING), hints=HINTS),
            "Preparing": page.form_of("source", only=PREPARING, hints=HINTS),
        }
        for place, (title, form) in enumerate(self.forms.items()):
            self.tabs.addTab(side_panel(*([] if place else [frame(asked)]), form), title)
        self.tabs.currentChanged.connect(self.refresh)
        onward = button("Choose models", lambda: page.host.go("models"))
        foot = frame(row(None, onward, margins=(20, 10, 20, 10)), "footer")
        self.setLayout(column(frame(column(self.tabs, foot, spacing=0), "panel")))

    def refresh(self) -> None:
        """Only the tab in view is filled in."""
        study, place = self._bench.study, self.tabs.currentIndex()
        if not self._bench.loading:
            kind = study.task if isinstance(study, Study) else "reserve"
            self.kind.put(None if isinstance(study, Undecided) else kind)
        values = getattr(study, "source" if place else self._field).changes()
        list(self.forms.values())[place].put(values, self._bench.names())
