from pathlib import Path
from typing import Literal

import pytest
from pydantic import Field
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton

from riskbench import ColumnName, FeatureName, Options, ReservingStudy, Study, UserError
from riskbench.plugins.registry import registry
from riskbench_app.window.forms.compound import Group, editor_for
from riskbench_app.window.forms.editors import Ranged
from riskbench_app.window.forms.form import Form

NAMES = {"columns": {"A": "A", "B": "B"}, "features": {"A": "A", "B": "B"}, "models": {}}


class Shock(Options):
    name: str
    size: float = Field(1, gt=0)


class Everything(Options):
    on: bool = True
    maybe: bool | None = None
    count: int = Field(3, ge=1)
    share: float = Field(0.5, gt=0, lt=1)
    limit: float | None = None
    either: float | Literal["auto"] = "auto"
    kind: Literal["one", "two"] = "one"
    words: str = ""
    file: Path | None = None
    column: ColumnName | None = None
    features: tuple[FeatureName, ...] = ()
    edges: tuple[float, ...] = ()
    pairs: tuple[tuple[FeatureName, FeatureName], ...] = ()
    groups: dict[FeatureName, dict[str, tuple[str, ...]]] = Field(default_factory=dict)
    shock: Shock | None = None
    shocks: tuple[Shock, ...] = ()


@pytest.fixture
def form(qtbot):
    committed = []
    form = Form(Everything, committed.append)
    qtbot.addWidget(form)
    form.put({}, NAMES)
    form.committed = committed
    return form


def enter(qtbot, editor, text):
    editor.line.setText(text)
    qtbot.keyClick(editor.line, Qt.Key.Key_Return)


def test_every_kind_of_value_comes_back_as_it_went_in(form):
    options = Everything(
        on=False, maybe=False, count=7, share=0.123456789, limit=1e-7, either=2, kind="two",
        words=" a, b ", file="x.png", column="Gone", features=("B", "A"), edges=(1000, 2.5),
        pairs=(("A", "B"),), groups={"A": {"N": ("x, y", "007")}}, shock=Shock(name="s"),
        shocks=(Shock(name="t", size=2),),
    )  # fmt: skip
    form.put(options.changes(), NAMES)
    assert Everything(**form.group.value()) == options


def test_a_number_that_is_at_most_zero_gets_a_slider(qapp):
    assert isinstance(editor_for({"type": "number", "minimum": -1, "maximum": 0}, {}), Ranged)


def test_a_long_group_shows_its_fields_in_batches_and_loses_no_value(qtbot):
    group = Group({"properties": {f"x{n}": {"type": "string"} for n in range(40)}}, {})
    qtbot.addWidget(group)
    group.put(values := {"x0": "first", "x39": "last"})
    assert ("x39" in group.editors, group.value()) == (False, values)
    group.findChild(QPushButton).click()
    assert (group.editors["x39"].value(), group.value()) == ("last", values)


def test_a_mistake_shows_beside_its_field_and_is_not_committed(form, qtbot):
    editors, errors = form.group.editors, form.group.errors
    enter(qtbot, editors["count"], "many")
    assert errors["count"].text() == 'This should be a valid integer, but is "many".'
    assert not form.committed
    enter(qtbot, editors["count"], "4")
    assert errors["count"].isHidden()
    assert form.committed == [{"count": 4}]


def test_rows_are_added_and_removed(form, qtbot):
    shocks = form.group.editors["shocks"]
    shocks.add.click()
    (row,) = shocks.rows
    enter(qtbot, row.editors["size"], "2")
    assert form.group.errors["shocks"].text() == "Row 1, name: this needs a value."
    enter(qtbot, row.editors["name"], "Hail")
    assert form.committed == [{"shocks": [{"name": "Hail", "size": 2}]}]
    shocks.rows[row].findChild(QPushButton).click()
    assert form.committed[-1] == {}


def test_a_slider_stays_inside_an_open_range(form, qtbot):
    qtbot.keyClick(form.group.editors["share"].slider, Qt.Key.Key_End)
    assert form.committed == [{"share": 0.99}]


def test_a_slider_moves_by_round_steps(qtbot):
    editor = Ranged({"type": "number", "minimum": 0.001, "maximum": 0.5}, 0.001, 0.5)
    qtbot.addWidget(editor)
    editor.put(0.07)
    qtbot.keyClick(editor.slider, Qt.Key.Key_Right)
    assert editor.value() == "0.08"
    qtbot.keyClick(editor.slider, Qt.Key.Key_Home)
    assert editor.value() == "0.01"


def test_a_refusal_by_the_study_shows_beside_the_field(qtbot):
    def refuse(values):
        raise UserError("Not today.")

    form = Form(Everything, refuse)
    qtbot.addWidget(form)
    form.put({}, NAMES)
    form.group.editors["on"].box.click()
    assert form.group.errors["on"].text() == "Not today."


def test_an_untouched_form_changes_none_of_the_real_options(qtbot):
    found = registry()
    offers = [*found.models.values(), *found.reserving_methods.values(), *found.analyses.values()]
    groups = [f.default for s in (Study, ReservingStudy) for f in s.model_fields.values()]
    classes = {o.options for o in offers} | {type(g) for g in groups if isinstance(g, Options)}
    for options in classes:
        form = Form(options, print)
        qtbot.addWidget(form)
        form.put({}, NAMES)
        if not any(field.is_required() for field in options.model_fields.values()):
            assert options(**form.group.value()) == options()


def test_shorthand_is_spelt_out_and_a_misshapen_value_can_be_put_right(form):
    form.put({"features": "B, A"}, NAMES)
    assert form.group.editors["features"].value() == ["B", "A"]
    form.put({"shocks": "hail", "groups": 3, "count": 0, "unknown": 1}, NAMES)
    shown = {name for name, error in form.group.errors.items() if not error.isHidden()}
    assert shown == {"shocks", "count"}


def test_a_thousands_mark_in_a_list_is_refused_and_never_read_as_two_numbers(form, qtbot):
    enter(qtbot, form.group.editors["edges"], "1,000, 2,500")
    assert '"1,000"' in form.group.errors["edges"].text()
    enter(qtbot, form.group.editors["edges"], "5,10, 2500")
    assert form.committed == [{"edges": [5, 10, 2500]}]
