"""History: the project's runs, and any two of them side by side."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, cast

import pandas as pd
from PySide6.QtWidgets import QWidget

from riskbench.blocks import Note, Table
from riskbench.runs import Run
from riskbench_app.window.background import Job
from riskbench_app.window.controls import Grid, Slot
from riskbench_app.window.dialogs import ask_which
from riskbench_app.window.forms.editors import Pick
from riskbench_app.window.forms.schema import worded
from riskbench_app.window.pages.page import Host, Page
from riskbench_app.window.state.loading import AnyStudy
from riskbench_app.window.state.pools import outcome_of
from riskbench_app.window.views.blocks import Blocks, view_of
from riskbench_app.window.widgets import button, column, empty_state, frame, label, row, wide


class HistoryPage(Page):
    step = "history"
    about = "Every run of this project. Set two side by side to see what a change did."

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self._places = [-2, -1]

    def show_entry(self, id: str) -> None:
        runs = self.bench.runs
        self._places = [place if place < len(runs) else -1 for place in self._places]
        self.body.keep(self._build, *runs, tuple(self._places), self.host.theme)

    def _build(self) -> QWidget:
        runs = self.bench.runs
        if not runs:
            start = button("Run the models", self.host.run, "primary")
            return empty_state("history", "No runs yet", self.about, start)
        if len(runs) == 1:
            hint = label("Change a setting and run again to have a second run to compare.", "muted")
            return frame(column(hint, self._side(1), spacing=14))
        first, second = (runs[place] for place in self._places)
        titles = [f"Run {place % len(runs) + 1}" for place in self._places]
        changes = differences(first, second, titles)
        sides = Grid(map(self._side, (0, 1)), 460, 2, 14)
        return frame(column(view_of(changes, self.setting()), sides, spacing=14))

    def _side(self, side: int) -> QWidget:
        runs = self.bench.runs
        place = self._places[side] % len(runs)
        run, slot = runs[place], Slot()
        pick = Pick({n: f"Run {n + 1} · {r.finished} · {r.title}" for n, r in enumerate(runs)})
        pick.combo.setAccessibleName(("Earlier run", "Later run")[side])
        pick.put(place)
        pick.edited.connect(lambda: self._choose(side, pick.value()))
        restore = button("Restore", partial(self._restore, run))
        restore.setToolTip("Go back to this run's settings and results.")
        slot.hold(label("Scoring…", "muted"))
        setting = self.setting(list(run.labels.values()))

        def show(found: tuple[str, Table]) -> None:
            verdict, table = found
            brief = replace(table, frame=table.frame.iloc[:, :4], caption="")
            slot.hold(Blocks([Note(verdict), brief], setting))

        Job(slot, lambda job: outcome_of(job, run), show, self.host.complain)
        head = wide(row(pick, restore, button("Delete…", partial(self._delete, run)), spacing=6), 0)
        return frame(column(head, slot, None, spacing=12))

    def _choose(self, side: int, place: int) -> None:
        self._places[side] = place
        self.refresh()

    def _restore(self, run: Run) -> None:
        now = self.bench.study
        kept: dict[str, Any] = {"report": now.report}
        if type(now) is type(run.study):
            kept["analyses"] = now.analyses
        self.bench.adopt(cast(AnyStudy, run.study.model_copy(update=kept)))
        self.host.go("compare")

    def _delete(self, run: Run) -> None:
        detail = "Its results and fitted models leave the project. This cannot be undone."
        if ask_which(self, f"Delete the run of {run.finished}?", detail, "Delete"):
            self._places = [-2, -1]
            self.bench.forget(run)


def differences(first: Run, second: Run, titles: list[str]) -> Table | Note:
    before, after = _settings(first), _settings(second)
    lines = [
        (name, before.get(name, _unset(name, first)), after.get(name, _unset(name, second)))
        for name in before | after
        if before.get(name) != after.get(name)
    ]
    if not lines:
        return Note("These two runs have the same settings and data.")
    return Table("What changed", pd.DataFrame(lines, columns=["Setting", *titles]))


def _settings(run: Run) -> dict[str, str]:
    values = run.study.changes()
    models = {label: values.get("models", {}).get(name, {}) for name, label in run.labels.items()}
    rest = {
        worded(key): values[key] for key in values if key not in ("models", "analyses", "report")
    }
    flat = dict(_flat(rest | models, ""))
    return dict.fromkeys(models, "Entered") | flat | {"Data checksum": run.data.digest[:12]}


def _unset(name: str, run: Run) -> str:
    return (
        "Default" if "›" in name or name.lower() in type(run.study).model_fields else "Not entered"
    )


def _flat(values: Mapping[str, Any], within: str) -> Iterator[tuple[str, str]]:
    for key, value in values.items():
        name = f"{within} › {worded(key)}" if within else key
        if isinstance(value, Mapping):
            yield from _flat(value, name)
        elif key != "id":
            yield name, _text(value)[:300]


def _text(value: Any) -> str:
    if isinstance(value, Mapping):
        return ", ".join(f"{worded(key)}: {_text(item)}" for key, item in value.items())
    if isinstance(value, list):
        return "; ".join(
            " × ".join(map(str, v)) if isinstance(v, list) else _text(v) for v in value
        )
    return ("Yes" if value else "No") if isinstance(value, bool) else str(value)
