"""Data: the import preview, with the settings that steer reading beside it."""

from functools import partial

import pandas as pd
from PySide6.QtWidgets import QWidget

from riskbench.arrays import Ints
from riskbench.blocks import Action, Note, Table
from riskbench.data.book import Book
from riskbench.data.cells import letters
from riskbench.data.preview import Preview
from riskbench.study import Study
from riskbench.triangles.triangles import Triangles
from riskbench_app.window.dialogs import DATA_FILES, ask_open
from riskbench_app.window.pages.analyses import AnalysesPage
from riskbench_app.window.pages.columns import ColumnsView
from riskbench_app.window.pages.data_panel import DataPanel
from riskbench_app.window.pages.page import waiting
from riskbench_app.window.views.blocks import Blocks, table_card, view_of
from riskbench_app.window.widgets import column, frame, label, notice

MOST_WARNINGS = 3


class DataPage(AnalysesPage):
    step = "data"
    about = "Check how the file was read, and what each column is for."

    def entries(self) -> dict[str, str]:
        loaded, own = self.bench.loaded, {}
        if self._rows() is not None and isinstance(self.bench.study, Study):
            own = {":columns": "Columns and roles", ":rows": "Rows as read"}
        elif isinstance(loaded.data, Triangles):
            own = {":triangle": "Triangle as read"}
        if loaded.preview or not own:
            own[":file"] = "The file as saved"
        others = super().entries()  # One that has an editable twin here is for the report.
        return own | {id: title for id, title in others.items() if title not in own.values()}

    def show_entry(self, id: str) -> None:
        bench, theme = self.bench, self.host.theme
        if not id.startswith(":"):
            super().show_entry(id)
            return
        self._shown = ""
        if bench.loading and self.panel.held is None:  # The settings depend on what is found.
            self.body.keep(
                lambda: waiting("data", "Reading the data", "It is checked as it comes.")
            )
            return
        loaded, rows, data = bench.loaded, self._rows(), bench.loaded.data
        self.panel.keep(lambda: DataPanel(self), type(bench.study)).refresh()
        if self.yields():
            return
        self.banner.keep(self._status, loaded, bench.data_changed)
        if id == ":columns" and rows is not None:
            card = self.body.keep(partial(self._columns, rows), id, tuple(rows.columns), theme)
            card.findChild(ColumnsView).refresh(rows)
        elif id == ":rows" and rows is not None:
            self.body.keep(partial(self._table, rows), id, rows, theme)
        elif id == ":triangle" and isinstance(data, Triangles):
            self.body.keep(partial(self._triangle, data), id, data, theme)
        elif loaded.preview:
            self.body.keep(partial(self._file, loaded.preview), id, loaded.preview, theme)
        else:
            self.body.keep(lambda: None, id)
        if not bench.loading:
            self.host.findings.want(list(self.analyses().values()))

    def _rows(self) -> pd.DataFrame | None:
        loaded = self.bench.loaded
        if loaded.dataset is not None:
            return loaded.dataset.frame
        return loaded.data.frame if isinstance(loaded.data, Book) else None

    def _status(self) -> QWidget | None:
        loaded, boxes = self.bench.loaded, list[QWidget]()
        if loaded.missing:
            kept = " The project's own copy of the data is in use." * (loaded.data is not None)
            text = f"It was at {loaded.missing}.{kept}"
            title = f"{loaded.missing.name} has moved or gone"
            boxes.append(notice(text, "warning", title, {"Find the file…": self._relink}))
        elif loaded.problem:
            boxes.append(self.refusal(loaded.problem, "The data cannot be used yet"))
        if self.bench.data_changed:
            text = "The results shown are those of the data as they were."
            title = "The data file has changed since the last run"
            boxes.append(notice(text, "warning", title, {"Run again": self.host.run}))
        if (data := loaded.data) is not None:
            boxes.append(notice("\n".join(data.notes), "plain", _summary(data)))
        if isinstance(data, Book):
            notes = [
                Note(w, tone="warning", actions=data.remedies.get(w, ())) for w in data.warnings
            ]
            boxes += [view_of(note, self.setting()) for note in notes[:MOST_WARNINGS]]
            if more := notes[MOST_WARNINGS:]:
                boxes.append(label(f"The checks, in the rail, list {len(more)} more.", "muted"))
        return frame(column(*boxes, spacing=10)) if boxes else None

    def _relink(self) -> None:
        study, gone = self.bench.study, self.bench.loaded.missing
        if gone and (found := ask_open(self, f"Find {gone.name}", DATA_FILES)):
            source = study.source.relocated(lambda path: found if path == gone else path)
            self.bench.edit(["source"], source.changes())

    def _columns(self, rows: pd.DataFrame) -> QWidget:
        head = column(
            label("Columns and roles", "heading"),
            label("Proposed from the file. Click a type or a role to change it.", "help"),
            spacing=2,
        )
        view = ColumnsView(self.host, rows)
        return frame(column(head, view, spacing=10, margins=(18, 14, 18, 14)), "card")

    def _table(self, rows: pd.DataFrame) -> QWidget:
        dataset = self.bench.loaded.dataset
        if dataset is not None:
            rows = _numbered(rows, dataset.lines)
        caption = "After filters, formulas and caps."
        formats = dict.fromkeys(rows.columns, ".10g")
        return table_card(
            Table("Rows as read", rows, caption=caption, formats=formats), self.setting()
        )

    def _triangle(self, data: Triangles) -> QWidget:
        cells = pd.DataFrame(data.paid[0], columns=list(data.ages))
        cells.insert(0, "Origin", data.origins)
        which = f" of {data.labels[0]}, the first of {len(data):,}" * (len(data) > 1)
        caption = f"Cumulative {data.basis} amounts{which}, by origin and age."
        return table_card(Table("Triangle as read", cells, caption=caption), self.setting())

    def _file(self, preview: Preview) -> QWidget:
        source = self.bench.study.source.changes()

        def reading(text: str, sheet: str | None, cells: str | None = None) -> Action:
            return Action(text, ("source",), source | {"sheet": sheet, "range": cells})

        notes = []
        if len(preview.blocks) > 1:
            places = [
                reading(
                    " · ".join(filter(None, [b.title, b.sheet, b.range])), b.sheet or None, b.range
                )
                for b in preview.blocks[:12]
            ]
            notes.append(Note("Choose the one to read.", title="Blocks of data", actions=places))
        if len(preview.sheets) > 1:
            sheets = [reading(name, name) for name in preview.sheets if name != preview.sheet]
            notes.append(
                Note(f"This is {preview.sheet}. Read another:", title="Sheets", actions=sheets[:12])
            )
        cells = _numbered(
            pd.DataFrame(preview.rows, dtype=object).rename(columns=letters), preview.lines
        )
        table = Table(
            "The file as saved",
            cells,
            caption="Its first lines, before anything is read into them.",
        )
        card = table_card(table, self.setting())
        return frame(column(*([Blocks(notes, self.setting())] if notes else []), card, spacing=14))


def _numbered(rows: pd.DataFrame, lines: Ints | list[int]) -> pd.DataFrame:
    return pd.concat([pd.DataFrame({"Line": lines}, rows.index, copy=False), rows], axis=1)


def _summary(data: Book | Triangles) -> str:
    if isinstance(data, Book):
        features = len(data.roles.features)
        return f"{len(data):,} rows and {features:,} feature{'s' * (features != 1)}, ready to model"
    count = "One triangle" if len(data) == 1 else f"{len(data):,} triangles"
    return f"{count} of {len(data.origins)} origins by {len(data.ages)} ages, ready to model"
