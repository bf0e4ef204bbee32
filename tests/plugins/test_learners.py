"""What every tree and network model must do, whatever the data."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from books import ROLES, policies, train_on
from riskbench import TASKS, Context, Train
from riskbench.saving import storage

SETTINGS = {
    "boosting": {},
    "forest": {"trees": 40},
    "elm": {},
    "mlp": {},
    "tree": {},
    "m5": {},
    "blend": {"members": ["elm", "tree"]},
}
each_model = pytest.mark.parametrize("model", SETTINGS)


def fit(model, train, **context):
    return Context(**context).fit(model, train, SETTINGS[model])


def assert_sound(model, train):
    fitted = storage.loads(storage.dumps(fit(model, train)))
    predicted = fitted.predict(train.rows())
    assert train.task.admits(predicted).all()
    assert np.average(predicted, weights=train.weight) == pytest.approx(train.mean, rel=0.02)
    assert list(fitted.explain(train))
    return fitted


@each_model
@pytest.mark.parametrize("task", TASKS)
def test_finds_the_signal_and_balances(model, task):
    book = train_on(policies(6000), task)
    train, test = book.take(np.arange(0, len(book), 2)), book.take(np.arange(1, len(book), 2))
    fitted = fit(model, train)
    assert test.deviance(fitted.predict(test.rows())) < 0.98 * test.deviance(train.mean)
    level = np.average(fitted.predict(train.rows()), weights=train.weight)
    assert level == pytest.approx(train.mean, rel=0.01)


@pytest.mark.parametrize("model", ["boosting", "forest", "elm", "mlp", "tree"])
def test_noise_is_shrunk_to_the_mean(model):
    frame = policies(4000).assign(Code=[f"c{k % 150}" for k in range(4000)])
    book = train_on(frame, **ROLES["frequency"], features=("Code", "Fuel", "Power"))
    train, test = book.take(np.arange(600)), book.take(np.arange(600, 4000))
    assert test.deviance(fit(model, train).predict(test.rows())) < 1.02 * test.deviance(train.mean)


@each_model
@pytest.mark.parametrize("task", ["frequency", "claim", "regression"])
@pytest.mark.parametrize(
    "features",
    [
        {},
        {"Flat": [1.0] * 6, "Blank": [np.nan] * 6, "One": pd.Categorical(["a"] * 6)},
        {'a:"b", {c}\n': [1e100, 2, np.nan, 4, -5, 6], "é": pd.Categorical(list("uvwxyz"))},
    ],
    ids=["none", "constant", "awkward"],
)
@pytest.mark.parametrize("rows", [2, 6])
def test_tiny_and_degenerate_tables(model, task, features, rows):
    rate = np.array([1.0, 0, 0, 0, 0, 0])
    frame = pd.DataFrame(features, index=range(6))
    train = Train(features=frame, weight=np.ones(6), rate=rate, task=TASKS[task])
    assert_sound(model, train.take(np.arange(rows)))


@each_model
@pytest.mark.parametrize("task", ["severity", "regression"])
def test_a_constant_target_is_predicted(model, task):
    train = train_on(policies(200), task)
    train = replace(train, rate=np.full(len(train), 1.1))
    assert assert_sound(model, train).predict(train.rows()) == pytest.approx(1.1)


@each_model
def test_one_group_and_a_single_row(model):
    train = train_on(policies(40), "regression")
    assert_sound(model, replace(train, groups=np.zeros(40, dtype=int)))
    assert fit(model, train.take(np.arange(1))).predict(train) == pytest.approx(train.rate[0])


@each_model
def test_blanks_and_a_factor_of_many_levels_carry_signal(model):
    rng = np.random.default_rng(0)
    code, size = rng.integers(1000, size=8000), rng.choice([np.nan, 1, 2, 3], 8000)
    target = rng.normal(size=1000)[code] + 2 * np.isnan(size) + rng.normal(0, 0.3, 8000)
    frame = pd.DataFrame({"Code": [f"c{k}" for k in code], "Size": size, "Y": target})
    book = train_on(frame, "regression", target="Y", features=("Code", "Size"))
    train, test = book.take(np.arange(6000)), book.take(np.arange(6000, 8000))
    assert test.deviance(fit(model, train).predict(test.rows())) < 0.3 * test.deviance(train.mean)


@pytest.mark.parametrize("model", ["boosting", "forest", "elm", "mlp"])
def test_a_sparse_book_is_thinned_without_bias(model):
    """The data and the model share a seed, which must not tie the sample to the feature."""
    rng = np.random.default_rng(0)
    risky, weight = rng.random(60_000) < 0.2, rng.uniform(0.1, 1, 60_000)
    rate = rng.poisson(np.where(risky, 0.15, 0.03) * weight) / weight
    features = pd.DataFrame({"Risky": 1.0 * risky})
    train = Train(features=features, weight=weight, rate=rate, task=TASKS["frequency"])
    predicted = fit(model, train).predict(train.rows())
    for rows in map(np.flatnonzero, (risky, ~risky)):
        assert predicted[rows[0]] == pytest.approx(train.take(rows).mean, rel=0.06)


@each_model
def test_the_unit_of_the_target_does_not_matter(model):
    train = train_on(policies(300), "regression")
    usual = fit(model, train).predict(train.rows())
    tiny = fit(model, replace(train, rate=train.rate / 2**40)).predict(train.rows())
    assert tiny * 2**40 == pytest.approx(usual, rel=1e-6)


@each_model
def test_threads_and_batches_change_nothing(model):
    train = train_on(policies(500))
    together = fit(model, train).predict(train.rows())
    fitted = fit(model, train, threads=2)
    assert np.array_equal(fitted.predict(train.rows()), together)
    assert fitted.predict(train.rows().take(np.array([7]))) == pytest.approx(together[7], rel=1e-12)
