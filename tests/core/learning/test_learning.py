from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from books import policies, train_on
from riskbench import (
    TASKS,
    Bins,
    Columns,
    Inputs,
    Learning,
    Link,
    Train,
    chances,
    thinned,
)


def table(rate, task="regression", **features):
    rate = np.asarray(rate, dtype=float)
    return Train(
        features=pd.DataFrame(features), weight=np.ones(len(rate)), rate=rate, task=TASKS[task]
    )


@given(arrays(float, st.integers(1, 600), elements=st.floats(-1e12, 1e12) | st.just(np.nan)))
def test_codes_keep_order_and_mark_blanks(values):
    bins, (codes,) = Bins.learn(table(np.zeros(len(values)), x=values), 0)
    assert np.array_equal(codes == 0, np.isnan(values))
    assert (np.diff(codes[np.argsort(values)][: np.count_nonzero(codes)].astype(int)) >= 0).all()
    assert codes.max() < bins.sizes[0] <= 256


def test_a_long_tail_keeps_its_detail():
    values = np.random.default_rng(0).lognormal(0, 2, 50_000)
    _, (codes,) = Bins.learn(table(values, x=values), 0)
    assert len(set(codes[values > np.quantile(values, 0.999)])) > 5


@given(
    st.sampled_from(list(TASKS.values())),
    arrays(float, 20, elements=st.floats(-4, 4)),
    st.floats(0.01, 0.99),
)
def test_balanced_rates_are_admitted_and_average_the_mean(task, scores, mean):
    weight = np.arange(1.0, 21)
    link = Link(task.family).balanced(scores, weight, mean)
    assert np.average(link.rates(scores), weights=weight) == pytest.approx(mean, rel=1e-6)
    assert task.admits(link.rates(scores * 1e6)).all()


def test_thinning_keeps_every_claim_and_the_exposure():
    rng = np.random.default_rng(0)
    train = table(rng.random(200_000) < 0.02, "frequency", x=np.zeros(200_000))
    train = replace(train, weight=rng.uniform(0.1, 1, len(train)))
    index, weight = thinned(train, chances(train, 3), 0)
    assert len(index) < len(train) / 10
    assert weight @ train.rate[index] == pytest.approx(train.weight @ train.rate)
    assert weight.sum() == pytest.approx(train.weight.sum(), rel=0.03)


def test_a_level_score_has_not_seen_its_own_row():
    rng = np.random.default_rng(0)
    code = rng.integers(500, size=3000)
    noise = rng.normal(size=3000)
    train = table(rng.normal(size=500)[code] + noise, code=pd.Categorical(code))
    columns, (crossed,) = Columns.learn(train, 0)
    assert abs(np.corrcoef(crossed, noise)[0, 1]) < 0.05
    assert np.corrcoef(columns.arrays(train)[0], noise)[0, 1] > 0.1
    assert columns.scores["code"][0] == 0


def test_inputs_are_standardised_and_held_in_range():
    train = train_on(policies(500))
    inputs, seen = Inputs.learn(train, 0)
    matrix = inputs.matrix(seen, np.arange(500))
    assert matrix.mean(axis=0) == pytest.approx(0, abs=1e-9)
    assert matrix[:, 0].std() == pytest.approx(1)
    old = inputs.columns.arrays(replace(train, features=train.features.assign(Age=1e6)))
    assert inputs.matrix(old, np.arange(1))[0, 0] == matrix[:, 0].max()


def test_learning_stops_at_the_peak_whatever_the_level():
    rate = np.array([1.0, 2, 3])
    steps = iter(np.arange(0.25, 10, 0.25))
    learning = Learning.watch(
        TASKS["regression"], rate, np.ones(3), lambda: next(steps) * rate - 50, 5, 30, patience=2
    )
    assert (learning.kept, learning.steps[-1]) == (20, 30)
    assert learning.explained.max() == pytest.approx(1)
