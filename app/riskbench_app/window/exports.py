"""The files that a project can be exported as."""

from functools import partial

from PySide6.QtWidgets import QWidget

from riskbench.exporting import export
from riskbench.files import replacing
from riskbench.rating import export_rating_tables
from riskbench.results import Results
from riskbench.study_file import to_toml
from riskbench_app.window.background import Job
from riskbench_app.window.dialogs import ask_save, ask_which
from riskbench_app.window.pages.page import Host
from riskbench_app.window.state.pools import control_of, on_worker


class Exports:
    def __init__(self, host: Host, parent: QWidget) -> None:
        self._host, self._bench, self._parent = host, host.bench, parent

    def pdf(self) -> None:
        self._report("Export the report", ".pdf")

    def workbook(self) -> None:
        self._report("Export the report's tables", ".xlsx")

    def study(self) -> None:
        study = self._bench.study
        if path := ask_save(self._parent, "Export the study", self._bench.name, ".toml"):

            def work(job: Job) -> None:
                with replacing(path) as draft:
                    draft.write_text(to_toml(study, path.parent), encoding="utf-8")

            self._host.write(path, work)

    def tariffs(self) -> dict[str, str]:
        """The name of each contender that has rating tables, by its label."""
        run = self._bench.run
        entries = run.finishers if isinstance(run, Results) else []
        return {entry.label: entry.name for entry in entries if "rating_tables" in entry.offers}

    def rating_tables(self) -> None:
        run, tariffs = self._bench.run, self.tariffs()
        label = next(iter(tariffs), None)
        if len(tariffs) > 1:
            detail = "The tables reproduce its prices in any other system."
            label = ask_which(self._parent, "Which model's rating tables?", detail, *tariffs)
        if not (label and isinstance(run, Results)):
            return
        title = "Export rating tables (CSV gives a folder of files)"
        if path := ask_save(self._parent, title, f"{label} rating tables", ".xlsx", ".csv"):
            path = path.with_suffix("") if path.suffix.lower() == ".csv" else path
            write = partial(export_rating_tables, name=tariffs[label], path=path)
            self._host.write(path, lambda job: on_worker(job, write, run))

    def _report(self, title: str, suffix: str) -> None:
        run, study = self._bench.run, self._bench.study
        if run and (path := ask_save(self._parent, title, f"{self._bench.name} report", suffix)):
            sections = self._host.findings.for_report(run, study)
            self._host.write(
                path,
                lambda job: export(
                    run, path, study=study, sections=sections(job), control=control_of(job)
                ),
            )
