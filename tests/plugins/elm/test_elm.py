from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import PoissonRegressor, Ridge

from books import policies, train_on
from riskbench import Context


def fitted_and_hidden(train, **options):
    fitted = Context().fit("elm", train, options)
    arrays = fitted.layer.inputs.columns.arrays(train)
    batches = fitted.layer.batches(arrays, np.arange(len(train)))
    return fitted, np.vstack([hidden for _, hidden in batches])


@pytest.mark.parametrize("activation", ["relu", "tanh", "sigmoid", "sine"])
def test_output_weights_are_a_weighted_ridge(activation):
    train = train_on(policies(5000), "regression")
    train = replace(train, weight=np.linspace(0.1, 3, len(train)))
    fitted, hidden = fitted_and_hidden(train, hidden=20, penalty=0.01, activation=activation)
    ridge = Ridge(0.01 * train.weight.sum()).fit(hidden, train.rate, train.weight)
    assert fitted.predict(train) == pytest.approx(ridge.predict(hidden))


def test_no_penalty_is_the_pseudoinverse():
    train = train_on(policies(15), "regression")
    fitted, hidden = fitted_and_hidden(train, hidden=60, penalty=0)
    weights = np.linalg.pinv(hidden - hidden.mean(axis=0), 1e-9) @ (train.rate - train.mean)
    assert fitted.weights == pytest.approx(weights, abs=1e-6)
    assert fitted.predict(train) == pytest.approx(train.rate)


def test_frequency_is_a_penalised_poisson_regression():
    train = train_on(policies())
    fitted, hidden = fitted_and_hidden(train, hidden=20, penalty=0.01)
    peer = PoissonRegressor(alpha=0.01 * train.mean, tol=1e-9, max_iter=1000)
    peer.fit(hidden, train.rate, train.weight)
    assert fitted.predict(train) == pytest.approx(peer.predict(hidden), rel=0.005)
