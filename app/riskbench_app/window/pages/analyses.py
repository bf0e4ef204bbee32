"""The steps that show analyses: Explore, Explain and Decide, and the base of Data and Compare."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QProgressBar, QWidget

from riskbench.blocks import Choice, Section
from riskbench.comparing.quoting import typical_risk
from riskbench.comparing.results import Results
from riskbench.plugins.contracts import Analysis
from riskbench_app.window.background import Job
from riskbench_app.window.forms.compound import Shape
from riskbench_app.window.forms.form import Form
from riskbench_app.window.forms.schema import Names, Schema, schema_of
from riskbench_app.window.pages.page import Page, side_panel, waiting
from riskbench_app.window.views.blocks import Blocks
from riskbench_app.window.widgets import button, column, empty_state, frame, label


class AnalysesPage(Page):
    _shown = ""  # The analysis whose blocks are in the body.
    _idle: tuple[str, ...] = ()  # Its settings that would add nothing.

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
            self.banner.keep(lambda: None)
            bench = self.bench
            state = bench.loading, bench.loaded.data is None, not bench.running, not bench.run
            self.body.keep(self._nothing, *state)
            return
        findings.want([analysis, *analyses.values()])
        section, held = findings.section(analysis), self.body.held
        again = id == self._shown and isinstance(held, Blocks)
        self._show_options(analysis, section)
        if self.yields():
            return
        if section and section.blocks:
            place = self.body.height() if again else 0
            build = partial(Blocks, section.blocks, self.setting(), place)
            self.body.keep(build, section, self.host.theme)
        elif section:
            self.body.keep(lambda: self._blank(analysis), id, "blank")
        elif analysis.on_request:
            self._show_request(analysis)
        elif again:
            self.updating = True  # The old blocks stay until the new ones come.
        else:
            self.body.keep(lambda: waiting(self.step, analysis.title, "Working it out…"), id)
        self._shown = id

    def _show_request(self, analysis: Analysis) -> None:
        findings = self.host.findings
        working = findings.working(analysis)
        view = self.body.keep(lambda: self._on_request(analysis, working), analysis.id, working)
        if working and (step := findings.progress.get(analysis.id)):
            view.findChild(QProgressBar).setRange(0, step.total)
            view.findChild(QProgressBar).setValue(step.done)

    def _show_options(self, analysis: Analysis, section: Section | None) -> None:
        """A few simple settings stand above the blocks; more get the panel."""
        fields, names = schema_of(analysis.options).get("properties", {}), self.bench.names()
        values, hints = self.bench.study.analyses.get(analysis.id, {}), self._hints(analysis)
        if section or analysis.id != self._shown:
            self._idle = tuple(
                name
                for name in fields
                if name not in values and _idle(fields[name], names, section)
            )
        kinds = [field.get("type") for name, field in fields.items() if name not in self._idle]
        across = len(kinds) <= 2 and not {"object", "array"} & set(kinds)
        commit = partial(self._set, analysis)

        def build() -> QWidget:
            shape: Shape = "across" if across else "down"
            form = Form(analysis.options, commit, skip=self._idle, hints=hints, shape=shape)
            return frame(column(form)) if across else side_panel(label("Settings", "heading"), form)

        place, other = (self.banner, self.panel) if across else (self.panel, self.banner)
        other.keep(lambda: None)
        if holder := place.keep(build if kinds else lambda: None, analysis.id, hints, self._idle):
            holder.findChild(Form).put(values, names)

    def _set(self, analysis: Analysis, values: dict[str, Any]) -> None:
        self.current = analysis.id
        self.bench.edit(
            ("analyses", analysis.id), values if analysis.on_request else values or None
        )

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
        for name in run.schema.dates:
            features[name] = typical | {
                "title": name,
                "type": "string",
                "blank": "Typical (YYYY-MM-DD)",
            }
        fields = schema_of(analysis.options)["properties"]
        return {n: {"properties": features} for n in fields if fields[n].get("form") == "risk"}

    def _on_request(self, analysis: Analysis, working: bool) -> QWidget:
        findings, bench = self.host.findings, self.bench

        def start() -> None:
            bench.edit(("analyses", analysis.id), bench.study.analyses.get(analysis.id, {}))
            self.current = analysis.id
            findings.start(analysis)
            self.refresh()

        if not working:
            text = "This takes a while, so it waits for you. Once run, it joins the report."
            return empty_state(self.step, analysis.title, text, button("Run it", start, "primary"))
        bar = QProgressBar(maximum=0, textVisible=False)
        bar.setFixedWidth(240)
        cancel = button("Cancel", lambda: findings.cancel(analysis))
        return empty_state(self.step, analysis.title, "You can carry on meanwhile.", bar, cancel)

    def _blank(self, analysis: Analysis) -> QWidget:
        run = self.bench.run
        if (field := next(iter(self._hints(analysis)), None)) and isinstance(run, Results):
            fill = partial(self.bench.edit, ("analyses", analysis.id, field))
            work = partial(Job, self, lambda job: typical_risk(run), fill, self.host.complain)
            start = button("Start from a typical risk", work, "primary")
            return empty_state(self.step, analysis.title, "Describe the risk on the right.", start)
        needs = analysis.needs or "a task, model, role or setting that this study does not have"
        return empty_state(self.step, f"{analysis.title}: nothing to show", f"It needs {needs}.")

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


def _idle(field: Schema, names: Names, section: Section | None) -> bool:
    """Whether a setting picks a triangle when there is no other, or the blocks offer them all."""
    if field.get("choices") != "segments":
        return False
    choices = [block for block in section.blocks if isinstance(block, Choice)] if section else []
    segments = names["segments"].keys()
    return not section or len(segments) < 2 or any(segments <= c.views.keys() for c in choices)


class ExplorePage(AnalysesPage):
    step = "explore"
    about = "Get to know the data before any model does."


class ExplainPage(AnalysesPage):
    step = "explain"
    about = "See what each model has learned, and what drives its answers."


class DecidePage(AnalysesPage):
    step = "decide"
    about = "See what the models mean for prices, underwriting and reserves."

    def first(self, ids: list[str]) -> str:
        """The decision that the study sets up, or else the first that has something to show."""
        analyses, listed = self.analyses(), self.bench.study.analyses

        def rank(id: str) -> tuple[bool, ...]:
            section = self.host.findings.section(analyses[id])
            blank = section is not None and not section.blocks and not self._hints(analyses[id])
            return id not in listed, blank, analyses[id].on_request

        return min(ids, key=rank, default="")
