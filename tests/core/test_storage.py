import io
import json
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
import skops.io
from hypothesis import given
from hypothesis import strategies as st
from sklearn.preprocessing import FunctionTransformer
from sklearn.tree import DecisionTreeRegressor

from riskbench import TASKS, UserError
from riskbench.saving import storage
from riskbench.splits import Validation

PLAIN = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False)
    | st.text()
    | st.binary(),
    lambda inner: (
        st.lists(inner)
        | st.tuples(inner, inner)
        | st.dictionaries(st.text() | st.integers(), inner)
    ),
    max_leaves=8,
)


def crafted(node, **parts):
    buffer = io.BytesIO()
    with ZipFile(buffer, "w") as archive:
        archive.writestr("value.json", json.dumps(node))
        for name, data in parts.items():
            archive.writestr(name, data)
    return buffer.getvalue()


@given(PLAIN)
def test_plain_values_come_back_equal(value):
    assert storage.loads(storage.dumps(value)) == value


def test_arrays_frames_records_and_options_come_back_equal():
    frame = pd.DataFrame({"a": pd.Categorical(["x", None]), "b": [np.nan, 1.5]})
    value = (np.eye(2, dtype=np.int8), frame, TASKS["claim"], Validation(folds=7))
    array, table, *rest = storage.loads(storage.dumps(value))
    np.testing.assert_array_equal(array, value[0], strict=True)
    pd.testing.assert_frame_equal(table, frame)
    assert tuple(rest) == value[2:]


@pytest.mark.parametrize(
    "name",
    [
        "subprocess.Popen",
        "riskbench.saving.files.make_folder",
        "riskbench.saving.storage.ZipFile",
        "riskbench.workers.Workers",
    ],
)
def test_a_file_cannot_name_code_to_run(name):
    with pytest.raises(UserError):
        storage.loads(crafted({"class": name, "fields": {"dict": []}}))


def test_a_pickled_array_is_refused():
    buffer = io.BytesIO()
    np.save(buffer, np.array([{}]), allow_pickle=True)
    with pytest.raises(ValueError, match="allow_pickle"):
        storage.loads(crafted({"npy": "part"}, part=buffer.getvalue()))


def test_an_estimator_loads_but_not_with_a_function_inside():
    tree = DecisionTreeRegressor().fit([[0], [1]], [2, 3])
    assert storage.loads(storage.dumps(tree)).predict([[1]]) == [3]
    with pytest.raises(UserError):
        storage.loads(
            crafted({"skops": "part"}, part=skops.io.dumps(FunctionTransformer(json.loads)))
        )
