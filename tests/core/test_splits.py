import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from riskbench import UserError
from riskbench.splits import Validation, deal, split


def folds_of(frame, groups=None, seed=1, **settings):
    return split(Validation(**settings), pd.DataFrame(frame), groups, seed)


@given(
    st.sampled_from(["k-fold", "leave-one-out", "holdout", "bootstrap"]),
    st.integers(30, 60),
    st.integers(1, 4),
    st.integers(0, 1000),
)
def test_no_group_is_ever_on_both_sides(method, count, size, seed):
    groups = np.random.default_rng(seed).permutation(np.repeat(np.arange(count), size))
    for fold in folds_of({"x": groups}, groups, seed, method=method):
        assert not set(groups[fold.train]) & set(groups[fold.test])
        assert {*fold.train, *fold.test} == set(range(len(groups)))


@given(st.integers(10, 200), st.integers(2, 10), st.integers(1, 3))
def test_each_repeat_holds_every_row_out_once(rows, count, repeats):
    folds = folds_of({"x": range(rows)}, folds=count, repeats=repeats)
    assert len(folds) == count * repeats
    assert (np.bincount(np.concatenate([fold.test for fold in folds])) == repeats).all()
    assert np.ptp([len(fold.test) for fold in folds]) <= 1


def test_a_bootstrap_resample_is_as_large_as_the_book():
    (fold, _) = folds_of({"x": range(3000)}, method="bootstrap", folds=2)
    assert len(fold.train) == 3000
    assert len(fold.test) / 3000 == pytest.approx(np.exp(-1), abs=0.03)


@pytest.mark.parametrize(
    "labels",
    [["train", " Train", "TEST"], [True, True, False], [1.0, 1.0, 0.0], ["TRUE", "true", "FALSE"]],
)
def test_a_split_column_in_any_spelling(labels):
    (fold,) = folds_of({"Split": labels}, method="column", column="Split")
    assert (list(fold.train), list(fold.test)) == ([0, 1], [2])


def test_a_split_column_with_another_label_is_refused():
    with pytest.raises(UserError, match='also holds "valid"'):
        folds_of({"Split": ["train", "valid", "test"]}, method="column", column="Split")


@pytest.mark.parametrize(
    "periods",
    [
        [2023.0, 2021, 2022, 2020, 2019],
        pd.to_datetime(["2023-01-01", "2021-05-01", "2022-12-31", "2020-01-01", "2019-01-01"]),
        pd.Categorical(["2023-10", "2023-9", "2023-2", "2022-12", "2023-1"]),
    ],
)
def test_out_of_time_tests_on_the_latest_whole_period(periods):
    (fold,) = folds_of({"When": pd.Series(periods).repeat(2)}, method="time", column="When")
    assert list(fold.test) == [0, 1]


def test_a_group_that_reaches_into_the_test_rows_does_not_train():
    frame, groups = {"Year": [1.0, 1, 1, 1, 2]}, np.array([0, 1, 2, 3, 0])
    (fold,) = folds_of(frame, groups, method="time", column="Year")
    assert (list(fold.train), list(fold.test)) == ([1, 2, 3], [4])


@pytest.mark.parametrize(
    ("rows", "settings", "words"),
    [
        (3, {"folds": 5}, "5 folds need"),
        (5000, {"method": "leave-one-out"}, "at most 2,000"),
        (4, {"method": "holdout", "share": 0.01}, "none to test on"),
    ],
)
def test_impossible_splits_are_refused(rows, settings, words):
    with pytest.raises(UserError, match=words):
        folds_of({"x": range(rows)}, **settings)


def test_inner_folds_share_the_claims_evenly():
    claims = np.arange(1000) < 10
    fold = deal(1000, 5, np.random.default_rng(0), spread=claims)
    assert list(np.bincount(fold[claims])) == [2] * 5
