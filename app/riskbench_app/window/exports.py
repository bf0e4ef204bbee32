"""The files that a project can be exported as."""

from functools import partial

from PySide6.QtWidgets import QWidget

from riskbench.comparing.rating import export_rating_tables
from riskbench.comparing.results import Results
from riskbench.saving.exporting import export
from riskbench.saving.files import replacing
from riskbench.saving.study_file import to_toml
from riskbench_app.window.background import Job
from riskbench_app.window.dialogs import DATA_FILES, ask_item, ask_open, ask_save, tell
from riskbench_app.window.pages.page import Host
from riskbench_app.window.state.errands import write_output, write_prices
from riskbench_app.window.state.pools import control_of, on_worker

TABLES = (".csv", ".xlsx", ".parquet")
RESERVES = {"Reserves by origin": "reserves.csv", "Total reserves": "totals.csv"}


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
        able = [entry for entry in entries if "rating_tables" in entry.offers]
        return {entry.label: entry.name for entry in able if not entry.contender.baseline}

    def rating_tables(self) -> None:
        run, tariffs = self._bench.run, self.tariffs()
        label = ask_item(self._parent, "Which model's rating tables?", tariffs)
        if not (label and isinstance(run, Results)):
            return
        title = "Export rating tables (CSV gives a folder of files)"
        if path := ask_save(self._parent, title, f"{label} rating tables", ".xlsx", ".csv"):
            path = path.with_suffix("") if path.suffix.lower() == ".csv" else path
            write = partial(export_rating_tables, name=tariffs[label], path=path)
            self._host.write(path, lambda job: on_worker(job, write, run))

    def output(self) -> None:
        """One of the tables that the command line writes."""
        run = self._bench.run
        names = (
            {"Held-out predictions": "predictions.parquet"}
            if isinstance(run, Results)
            else RESERVES
        )
        if run and (title := ask_item(self._parent, "Which table?", names)):
            path = ask_save(self._parent, "Export", f"{self._bench.name} {title.lower()}", *TABLES)
            if path:
                write = partial(write_output, name=names[title], path=path)
                self._host.write(path, lambda job: on_worker(job, write, run))

    def pricers(self) -> dict[str, str]:
        run = self._bench.run
        return {e.label: e.name for e in run.finishers} if isinstance(run, Results) else {}

    def prices(self) -> None:
        run, parent, names = self._bench.run, self._parent, self.pricers()
        label = ask_item(parent, "Price with which model?", list(reversed(names)))
        risks = ask_open(parent, "Open the new risks", DATA_FILES) if label else None
        path = risks and ask_save(parent, "Save the prices", f"{risks.stem} prices", *TABLES)
        if not (label and risks and path and isinstance(run, Results)):
            return
        write = partial(write_prices, risks=risks, name=names[label], path=path)

        def work(job: Job) -> None:
            if notes := on_worker(job, write, run):
                job.tell(partial(tell, parent, "About these prices"), " ".join(notes))

        self._host.write(path, work)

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
