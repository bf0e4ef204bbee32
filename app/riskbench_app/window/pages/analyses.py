"""The steps that show analyses: Explore, Explain and Decide, and the base of Data and Compare."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QProgressBar, QWidget

from riskbench.plugins.contracts import Analysis
from riskbench.quoting import typical_risk
from riskbench.results import Results
from riskbench_app.window.background import Job
from riskbench_app.window.forms.form import Form
from riskbench_app.window.forms.schema import Schema, schema_of
from riskbench_app.window.pages.page import Page, side_panel, waiting
from riskbench_app.window.views.blocks import Blocks
from riskbench_app.window.widgets import button, empty_state, label


class AnalysesPage(Page):
    _shown = ""  # The analysis whose blocks are in the body.

    def analyses(self) -> dict[str, Analysis]:
        """All but those found not to apply. One with settings stays, as they may make it apply."""
        findings = self.host.findings
        return {
            a.id: a
            for a in findings.offered(self.step)
            if a.options.model_fields or (found := findings.section(a)) is None or found.blocks
        }

    def entries(self) -> dict[str, str]:
        return {id: analysis.title for id, analysis in self.analyses().items()}

    def show_entry(self, id: str) -> None:
        analyses, findings = self.analyses(), self.host.findings
        if (analysis := analyses.pop(id, None)) is None:
            self._shown = ""
            self.panel.keep(lambda: None)
            bench = self.bench
            state = bench.loading, bench.loaded, bench.running, bench.run
            self.body.keep(self._nothing, *state)
            return
        findings.want([analysis, *analyses.values()])
        self._show_options(analysis)
        section, working = findings.section(analysis), findings.working(analysis)
        if section and section.blocks:
            setting = self.setting()
            self.body.keep(lambda: Blocks(section.blocks, setting), section, self.host.theme)
        elif section:
            self.body.keep(lambda: self._blank(analysis), id, "blank")
        elif analysis.on_request:
            view = self.body.keep(lambda: self._on_request(analysis, working), id, working)
            if (
                working
                and (step := findings.progress.get(id))
                and (bar := view.findChild(QProgressBar))
            ):
                bar.setRange(0, step.total)
                bar.setValue(step.done)
        elif id != self._shown or not isinstance(self.body.held, Blocks):
            self.body.keep(lambda: waiting(self.step, analysis.title, "Working it out…"), id)
        self.body.setEnabled(section is not None or not isinstance(self.body.held, Blocks))
        self._shown = id

    def refresh(self) -> None:
        self.body.setEnabled(True)  # Superseded blocks stay, greyed, until the new ones come.
        super().refresh()

    def _show_options(self, analysis: Analysis) -> None:
        if not analysis.options.model_fields:
            self.panel.keep(lambda: None)
            return
        hints = self._hints(analysis)

        def build() -> QWidget:
            form = Form(analysis.options, lambda values: self._set(analysis, values), hints=hints)
            return side_panel(label("Settings", "heading"), form)

        form = self.panel.keep(build, analysis.id, hints).findChild(Form)
        form.put(self.bench.study.analyses.get(analysis.id, {}), self.bench.names())

    def _set(self, analysis: Analysis, values: dict[str, Any]) -> None:
        self.bench.edit(("analyses", analysis.id), values or None)

    def _hints(self, analysis: Analysis) -> dict[str, Schema]:
        """A field that holds a risk gets an editor for each of the models' features."""
        run = self.bench.run
        if not isinstance(run, Results):
            return {}
        typical = {"optional": True, "blank": "Typical"}
        features: Schema = {name: typical | {"title": name} for name in run.schema.features}
        for name, levels in run.schema.levels.items():
            features[name] |= {"names": levels}
        for name, (low, high) in run.schema.ranges.items():
            features[name] |= {
                "type": "number",
                "blank": f"Typical (seen {low:,.6g} to {high:,.6g})",
            }
        fields = schema_of(analysis.options)["properties"]
        return {n: {"properties": features} for n in fields if fields[n].get("form") == "risk"}

    def _on_request(self, analysis: Analysis, working: bool) -> QWidget:
        findings, bench = self.host.findings, self.bench

        def start() -> None:
            bench.edit(("analyses", analysis.id), bench.study.analyses.get(analysis.id, {}))
            findings.start(analysis)
            self.refresh()

        if not working:
            text = "This takes a while, so it waits for you. Once run, it joins the report."
            return empty_state(self.step, analysis.title, text, button("Run it", start, "primary"))
        bar = QProgressBar(maximum=0, textVisible=False)
        bar.setFixedWidth(240)
        cancel = button("Cancel", lambda: findings.stop(analysis.id))
        return empty_state(self.step, analysis.title, "You can carry on meanwhile.", bar, cancel)

    def _blank(self, analysis: Analysis) -> QWidget:
        run = self.bench.run
        if (field := next(iter(self._hints(analysis)), None)) and isinstance(run, Results):
            fill = partial(self.bench.edit, ("analyses", analysis.id, field))
            work = partial(Job, self, lambda job: typical_risk(run), fill, self.host.complain)
            start = button("Start from a typical risk", work, "primary")
            return empty_state(self.step, analysis.title, "Describe the risk on the right.", start)
        text = "It needs settings on the right, or models or roles that this study does not have."
        return empty_state(self.step, f"{analysis.title}: nothing to show yet", text)

    def _nothing(self) -> QWidget:
        bench, go = self.bench, self.host.go
        if bench.running:
            return waiting(self.step, "The models are running", "This page fills in when they end.")
        if bench.loading:
            return waiting("data", "Reading the data", "A large file takes a few seconds.")
        if bench.loaded.data is None:
            back = button("Go to Data", lambda: go("data"), "primary")
            return empty_state(
                "warning", "The data need attention", "The Data step says why.", back
            )
        if bench.run is None:
            run = button("Run the models", self.host.run, "primary")
            return empty_state(self.step, "No results yet", self.about, run)
        text = "Nothing in this step applies to these models and roles."
        return empty_state(self.step, "Nothing to show", text)


class ExplorePage(AnalysesPage):
    step = "explore"
    about = "Get to know the data before any model does."


class ExplainPage(AnalysesPage):
    step = "explain"
    about = "See what each model has learned, and what drives its answers."


class DecidePage(AnalysesPage):
    step = "decide"
    about = "See what the models mean for prices, underwriting and reserves."
