from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from riskbench import Projection, ReservingContext
from riskbench_reserving.calibration import _straightened, skewed
from riskbench_reserving.posterior import GAMMA_SD, VAGUE, Sampler
from riskbench_reserving.record import Forecasts
from runoffs import SMALL, known, project, reserve_of, squares, triangles_of


def miss(id, full, options=None):
    ultimate = project(id, known(full), options).ultimate
    return np.abs(ultimate.sum(axis=1) / full.paid[..., -1].sum(axis=1) - 1).mean()


def test_gammas_posterior_is_the_dense_gaussian_one():
    logs = np.log(known(squares(1, size=6)).paid) - 9
    sampler = Sampler(logs, np.arange(6.0), np.random.default_rng(0))
    origin, age = np.nonzero(~np.isnan(logs[0]))

    def dense(gamma):
        design = np.hstack([np.eye(6)[origin], np.eye(6)[age, :5] * (1 - gamma) ** origin[:, None]])
        covariance = design @ design.T / VAGUE + np.diag(sampler.variances[0, age])
        fit = multivariate_normal(cov=covariance).logpdf(logs[0, origin, age])
        return fit - (gamma / GAMMA_SD) ** 2 / 2

    own = [sampler._factorise(np.array([gamma]))[1][0] for gamma in (0.04, -0.02)]
    assert own[0] - own[1] == pytest.approx(dense(0.04) - dense(-0.02), rel=1e-5)


def test_settlement_rate_finds_a_speed_up_that_misleads_the_chain_ladder():
    full = squares(6, size=10, speedup=0.05, noise=0.04)
    gamma = project("settlement-rate", known(full), {"draws": 400}).exhibits[0].columns["Each year"]
    assert gamma[:, 1].mean() == pytest.approx(0.05, abs=0.01)
    assert miss("settlement-rate", full, {"draws": 400}) < miss("chain-ladder", full) / 3


def test_settlement_rate_refuses_only_the_triangle_with_no_logarithm():
    full = squares(2)
    full.paid[1, -1, 0] = 0
    own = project("settlement-rate", known(full), {"draws": 100})
    assert list(own.unsuitable) == [1]
    assert "origin 2027 is not positive" in own.unsuitable[1]


def test_pooling_beats_each_triangles_own_chain_ladder():
    full = squares(30, noise=0.3)
    assert miss("pooled", full) < miss("chain-ladder", full) / 3
    paid_alone = replace(full, incurred=None, premium=None)
    assert miss("pooled", paid_alone) < 1.1 * miss("chain-ladder", full)


def test_learned_link_ratios_follow_a_trend_down_the_columns():
    full = squares(4, size=10, speedup=0.06, noise=0.03)
    options = {"basis": "paid", "learners": ["m5", "mlp"]}
    assert miss("link-ratio-ml", full, options) < 0.8 * miss("chain-ladder", full)
    exhibit = project("link-ratio-ml", known(full), options).exhibits[0]
    assert len(exhibit.rows) == 4
    assert (exhibit.columns["Correlation"] > 0.5).all()


def test_too_few_link_ratios_are_refused():
    assert "10 link ratios" in project("link-ratio-ml", triangles_of(SMALL)).unsuitable[0]


def test_the_blend_favours_the_better_member_and_its_range_holds():
    full = squares(150, size=10, noise=0.3)
    own = project("blend", known(full), {"members": ["chain-ladder", "pooled"]})
    weights = own.exhibits[0].columns["Weight"]
    assert weights.sum(axis=1) == pytest.approx(1)
    assert weights[:, 1].mean() > 0.8
    actual = (full.paid[..., -1] - ReservingContext(known(full)).pattern().latest).sum(axis=1)
    assert np.mean((own.quantiles[:, 9] < actual) & (actual < own.quantiles[:, 189])) > 0.85
    assert (np.diff(own.quantiles) > 0).all()


def test_the_blend_uses_whatever_is_there():
    triangles = replace(known(squares(1)), incurred=None, premium=None)
    exhibit = project("blend", triangles).exhibits[0]
    used = np.array(exhibit.rows)[exhibit.columns["Weight"][0] > 0]
    assert used.tolist() == ["Chain ladder", "Level Cape Cod", "Settlement rate"]
    alone = reserve_of("blend", triangles, {"members": ["chain-ladder"]})
    assert alone == pytest.approx(reserve_of("chain-ladder", triangles))


def test_a_runaway_member_cannot_carry_the_blend_off():
    payments = np.array([100.0, 110, 1e9]).reshape(3, 1, 1, 1)
    cell = np.ones((1, 1, 1))
    forecasts = Forecasts(payments, cell, np.array([[50.0]]), cell > 0, 1)
    assert 100 < forecasts.blended(np.full((3, 1), 1 / 3)).item() < 200


def test_skewing_undoes_straightening():
    standard = np.linspace(-9, 9, len(Projection.LEVELS))
    expected, scale = np.array([100.0, -5, 3]), np.array([20.0, 10, 50])
    again = _straightened(skewed(standard, expected, scale), expected[:, None], scale[:, None])
    np.testing.assert_allclose(again, np.tile(standard, (3, 1)), atol=1e-6)
