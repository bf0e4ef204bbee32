import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as reference

from riskbench import TASKS, Outcomes, ratio_interval
from riskbench.comparing import metrics

SEEDS = st.integers(0, 10_000)


def outcomes(task, seed=0, rows=300):
    rng = np.random.default_rng(seed)
    predicted, weight = rng.uniform(0.1, 0.9, rows).round(1), rng.uniform(0.2, 2, rows)
    rate = {
        "frequency": rng.poisson(predicted * weight) / weight,
        "severity": rng.gamma(2, predicted / 2),
        "pure-premium": rng.gamma(rng.poisson(predicted), 1),
        "claim": 1.0 * (rng.random(rows) < predicted),
        "regression": rng.normal(predicted),
    }[task]
    weight = np.ones(rows) if task == "claim" else weight
    return Outcomes(TASKS[task], rate, weight, np.full(rows, 0.5)), predicted


@pytest.mark.parametrize("task", ["frequency", "severity", "pure-premium", "regression"])
def test_deviance_agrees_with_scikit_learn_and_is_per_row(task):
    held, predicted = outcomes(task)
    per_weight = reference.mean_tweedie_deviance(
        held.rate, predicted, sample_weight=held.weight, power=held.task.power
    )
    assert metrics.deviance(held, predicted) == pytest.approx(per_weight * held.weight.mean())


def test_claim_scores_agree_with_scikit_learn_despite_ties():
    held, predicted = outcomes("claim")
    assert metrics.deviance(held, predicted) == pytest.approx(
        2 * reference.log_loss(held.rate, predicted)
    )
    assert metrics.auc(held, predicted) == pytest.approx(
        reference.roc_auc_score(held.rate, predicted)
    )


def test_regression_errors_are_weighted():
    held, predicted = outcomes("regression")
    for ours, theirs in [
        (metrics.mae, reference.mean_absolute_error),
        (metrics.rmse, reference.root_mean_squared_error),
        (metrics.r2, reference.r2_score),
    ]:
        assert ours(held, predicted) == pytest.approx(
            theirs(held.rate, predicted, sample_weight=held.weight)
        )


def test_frequency_errors_are_on_claim_counts():
    held, predicted = outcomes("frequency")
    claims, expected = held.rate * held.weight, predicted * held.weight
    assert metrics.mse(held, predicted) == pytest.approx(np.mean((claims - expected) ** 2))
    assert metrics.correlation(held, predicted) == pytest.approx(
        np.corrcoef(claims, expected)[0, 1]
    )
    assert metrics.balance(held, predicted) == pytest.approx(expected.sum() / claims.sum())
    assert metrics.rae(held, held.baseline) == metrics.rrse(held, held.baseline) == 1


def test_gini_of_a_worked_case():
    held = Outcomes(TASKS["frequency"], np.array([0, 1.0]), np.array([3, 1.0]), np.full(2, 0.25))
    assert metrics.gini(held, np.array([0.1, 0.9])) == pytest.approx(0.75)
    assert metrics.gini(held, np.array([0.9, 0.1])) == pytest.approx(-0.75)
    assert metrics.gini(held, held.baseline) == pytest.approx(0)


@given(SEEDS)
def test_gini_ignores_the_order_of_tied_rows(seed):
    held, predicted = outcomes("pure-premium", seed)
    order = np.argsort(held.rate)
    sorted_by_loss = Outcomes(held.task, held.rate[order], held.weight[order], held.baseline)
    assert metrics.gini(sorted_by_loss, predicted[order]) == pytest.approx(
        metrics.gini(held, predicted)
    )


@given(SEEDS, st.sampled_from(list(TASKS)), st.floats(0.5, 0.99))
def test_no_flat_rate_has_less_deviance_than_the_mean(seed, task, scale):
    held, _ = outcomes(task, seed)
    mean = np.full(len(held.rate), np.average(held.rate, weights=held.weight))
    assert 0 <= metrics.deviance(held, mean) <= metrics.deviance(held, mean * scale)


def test_the_interval_holds_its_level_only_if_clusters_are_named():
    rng, clusters = np.random.default_rng(0), np.repeat(np.arange(80), 5)
    held = {True: 0, False: 0}
    for _ in range(1000):
        bottom = rng.gamma(2, size=400)
        top = 0.3 * bottom + rng.normal(size=80)[clusters]
        for clustered in held:
            _, low, high = ratio_interval(top, bottom, clusters if clustered else None)
            held[clustered] += low < 0.3 < high
    assert 930 <= held[True] <= 970
    assert held[False] < 750
