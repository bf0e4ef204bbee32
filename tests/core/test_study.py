from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from riskbench import Action, Study, UserError
from riskbench.saving.study_file import from_toml, read_study, to_toml

NAMES = st.text(st.characters(exclude_categories=["Cs"]), min_size=1, max_size=12)


def study(**more):
    return Study.parse({"task": "frequency", "roles": {"target": "Claims"}, **more})


@given(NAMES, st.lists(NAMES, max_size=3), NAMES, st.floats(0.01, 0.99), st.integers(0, 2**31 - 1))
def test_a_study_round_trips_through_toml(target, features, name, share, seed):
    written = study(
        seed=seed,
        roles={"target": target, "features": features},
        validation={"method": "holdout", "share": share},
        models={name: {"id": "glm", "numeric": "bands"}, "boosting": {}},
    )
    read = from_toml(to_toml(written))
    assert read == written
    assert list(read.models) == list(written.models)


def test_paths_follow_the_folder_when_it_moves(tmp_path):
    (old := tmp_path / "old" / "out").mkdir(parents=True)
    (old / "study.toml").write_text(to_toml(study(source={"path": old.parent / "book.csv"}), old))
    old.parent.rename(tmp_path / "new")
    assert read_study(tmp_path / "new/out/study.toml").source.path == tmp_path / "new" / "book.csv"


def test_the_mean_always_enters_and_a_lone_blend_brings_its_members():
    contenders = study(models={"blend": {}}).contenders()
    assert list(contenders) == ["mean", *contenders["blend"].members, "blend"]
    assert len(contenders["blend"].members) >= 2


def test_one_model_can_enter_twice():
    entered = study(models={"glm": {}, "Banded": {"id": "glm", "numeric": "bands"}}).contenders()
    assert [(c.id, c.label) for c in entered.values()][1:] == [("glm", "GLM"), ("glm", "Banded")]


def test_setting_one_default_model_keeps_the_others():
    changed = study().with_settings({"glm.numeric": "bands"})
    assert changed.contenders().keys() == study().contenders().keys()
    assert changed.contenders()["glm"].options == {"numeric": "bands"}


def test_settings_are_validated_together():
    changed = study().with_settings({"validation.method": "time", "validation.column": "Year"})
    assert changed.validation.describe().endswith("by Year")


def test_actions_add_to_a_list_once_and_take_it_out_again():
    add = Action("Ignore", ("roles", "ignore"), "Id", append=True)
    twice = study().applied(add).applied(add)
    assert twice.roles.ignore == ("Id",)
    assert twice.applied(Action("Keep", add.key, "Id", remove=True)) == study()


@pytest.mark.parametrize(
    ("models", "words"),
    [
        ({"bosting": {}}, 'Did you mean "boosting"'),
        ({"glm": {"numerc": "bands"}}, 'Did you mean "numeric"'),
        ({"glm": {"numeric": "curvy"}}, "glm.numeric: .* but is 'curvy'"),
        ({"column": {}}, "column.column needs a value"),
        ({"frequency-severity": {}}, "does not suit frequency"),
        ({"blend": {"members": ["blend", "glm"]}}, "member of itself"),
        ({"row": {"id": "glm"}}, "cannot be called"),
        ({"mean": {"id": "glm"}}, "cannot be called"),
    ],
)
def test_mistakes_in_the_contenders_are_named(models, words):
    with pytest.raises(UserError, match=words):
        study(models=models).contenders()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("task = ", "not valid TOML"),
        ('task = "frequency"', "roles needs a value"),
        ("tsk = 1", '"task"'),
    ],
)
def test_mistakes_in_the_file_are_named(text, words):
    with pytest.raises(UserError, match=words):
        from_toml(text, Path())


def test_a_setting_can_reach_names_with_dots():
    settings = {"GLM v1.2.numeric": "bands", 'quote.risk."veh.type"': "A"}
    changed = study(models={"GLM v1.2": {"id": "glm"}}).with_settings(settings)
    assert changed.models["GLM v1.2"]["numeric"] == "bands"
    assert changed.analyses["quote"] == {"risk": {"veh.type": "A"}}
