from unittest.mock import patch

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from riskbench import counting

ROWS = st.lists(
    st.tuples(
        st.sampled_from([0.0, -0.0, 1.0, 1e300, np.nan]),
        st.sampled_from(["a", "b", None]),
        st.sampled_from(["P9", "P10", "P11", None]),
        st.sampled_from(["2020-01-01", "2020-01-02", None]),
    ),
    min_size=1,
    max_size=12,
)


@given(ROWS)
def test_counts_agree_with_pandas(rows):
    kinds = {0: float, 1: pd.CategoricalDtype(["a", "b"]), 2: "str", 3: "M8[s]"}
    frame = pd.DataFrame(rows).astype(kinds)
    with patch.object(counting, "RUN", 5):
        assert counting.duplicates(frame).tolist() == frame.duplicated().tolist()
        assert [counting.distinct(frame[n]) for n in frame] == frame.nunique().tolist()


def test_long_columns_are_coded_and_summed_in_runs():
    rng = np.random.default_rng(0)
    column = pd.Series(rng.random(70_000).round(6)).mask(rng.random(70_000) < 0.01)
    codes, values = counting.coded(column)
    np.testing.assert_array_equal(codes, pd.factorize(column, sort=True)[0])
    np.testing.assert_array_equal(counting.looked_up(np.append(values, np.nan), codes), column)
    narrow = rng.integers(-1, 128, 70_000).astype(np.int8)
    sums = column.fillna(0).groupby(narrow).sum().drop(-1)
    np.testing.assert_allclose(counting.summed(narrow, 128, column.fillna(0).to_numpy()), sums)
