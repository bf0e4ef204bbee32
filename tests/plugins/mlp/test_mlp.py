import numpy as np
import pandas as pd
import pytest

from books import train_on
from riskbench import TASKS, Context, Link
from riskbench_mlp import kernels


@pytest.mark.parametrize("task", TASKS.values(), ids=TASKS)
def test_back_propagation_gives_the_slope_of_the_deviance(task):
    rng = np.random.default_rng(0)
    network = rng.normal(0, 0.5, (6, 4)).astype(np.float32)
    lines, rate, rows = rng.normal(size=(8, 3)).astype(np.float32), rng.random(8), np.arange(8)
    weight = rng.random(8)

    def loss(weights):
        rates = Link(task.family).rates(kernels.outputs(weights, lines, rows))
        return np.mean(weight * task.deviance(rate, rates)) / 2

    state = np.zeros((4, 6, 4), dtype=np.float32)
    state[0] = network
    link = {"gaussian": kernels.IDENTITY, "binomial": kernels.LOGIT}.get(task.family, kernels.LOG)
    kernels.descend(
        state, lines, rate, weight, rows, 8, 0, (link, 1.0 * task.power, 0.0), (0.0, 0.0, 1.0)
    )
    nudges = 0.003 * np.eye(24, dtype=np.float32).reshape(24, 6, 4)
    slopes = [(loss(network + nudge) - loss(network - nudge)) / 0.006 for nudge in nudges]
    assert state[2].ravel() / 0.1 == pytest.approx(slopes, abs=1e-3)


@pytest.mark.parametrize("options", [{}, {"epochs": 100}])
def test_learns_a_pure_interaction(options):
    a, b = np.random.default_rng(0).uniform(-1, 1, (2, 1200))
    frame = pd.DataFrame({"A": a, "B": b, "Y": a * b})
    book = train_on(frame, "regression", target="Y", features=("A", "B"))
    train, test = book.take(np.arange(800)), book.take(np.arange(800, 1200))
    fitted = Context().fit("mlp", train, options)
    assert test.deviance(fitted.predict(test)) < 0.1 * test.deviance(train.mean)
