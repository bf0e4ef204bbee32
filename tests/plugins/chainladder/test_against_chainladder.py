"""Agreement with the chainladder package, on the public triangles that it ships."""

import chainladder as cl
import numpy as np
import pytest

from riskbench import ReservingContext
from riskbench.reserving.tails import Tail
from runoffs import project, reserve_of, triangles_of

pytestmark = pytest.mark.filterwarnings("ignore")
PREMIUM = np.linspace(20_000, 38_000, 10)


@pytest.fixture(scope="module")
def theirs():
    return cl.load_sample("raa")


@pytest.fixture(scope="module")
def ours(theirs):
    return triangles_of(theirs.values[0], premium=PREMIUM[None])


def same(projection, fitted):
    np.testing.assert_allclose(projection.ultimate[0], fitted.ultimate_.values.ravel(), rtol=1e-6)


@pytest.mark.parametrize(
    ("options", "settings"),
    [
        ({}, {}),
        ({"average": "simple"}, {"average": "simple"}),
        ({"last_sigma": "log-linear"}, {"sigma_interpolation": "log-linear"}),
    ],
)
def test_mack(ours, theirs, options, settings):
    developed = cl.Development(**{"sigma_interpolation": "mack"} | settings).fit_transform(theirs)
    fitted, own = cl.MackChainladder().fit(developed), project("chain-ladder", ours, options)
    same(own, fitted)
    np.testing.assert_allclose(own.total_se, fitted.total_mack_std_err_.values.ravel())
    by_origin = np.nan_to_num(fitted.mack_std_err_.values[0, 0, :, -1])
    np.testing.assert_allclose(own.se[0, :, -1], by_origin)


@pytest.mark.parametrize(
    ("options", "settings"),
    [
        ({"latest": 3}, {"n_periods": 3}),
        ({"drop_extremes": True}, {"drop_high": True, "drop_low": True}),
    ],
)
def test_averages(ours, theirs, options, settings):
    fitted = cl.Chainladder().fit(cl.Development(**settings).fit_transform(theirs))
    same(project("chain-ladder", ours, options), fitted)


@pytest.mark.parametrize(
    ("id", "options", "method"),
    [
        ("bornhuetter-ferguson", {"loss_ratio": 0.7}, cl.BornhuetterFerguson(apriori=0.7)),
        ("benktander", {"loss_ratio": 0.7}, cl.Benktander(apriori=0.7, n_iters=2)),
        ("cape-cod", {}, cl.CapeCod()),
        ("cape-cod", {"decay": 0.8}, cl.CapeCod(decay=0.8)),
    ],
)
@pytest.mark.parametrize("tail", [1.0, 1.08])
def test_expected_loss_methods(ours, theirs, id, options, method, tail):
    premium = theirs.latest_diagonal.copy()
    premium.values = PREMIUM.reshape(premium.shape)
    fitted = method.fit(cl.TailConstant(tail).fit_transform(theirs), sample_weight=premium)
    same(project(id, ours, options, tail=Tail(curve="constant", factor=tail)), fitted)


@pytest.mark.parametrize("curve", ["exponential", "inverse-power"])
def test_tail_curves(ours, theirs, curve):
    fitted = cl.TailCurve(curve.replace("-", "_"), extrap_periods=40).fit(theirs)
    pattern = ReservingContext(ours, tail=Tail(curve=curve, until=50)).pattern()
    assert pattern.to_ultimate[0, 9] == pytest.approx(fitted.tail_.values.item(), rel=1e-6)


@pytest.mark.parametrize("rule", ["mack", "log-linear"])
def test_munich(rule):
    sample = cl.load_sample("mcl")
    developed = cl.Development(sigma_interpolation=rule).fit_transform(sample)
    adjusted = cl.MunichAdjustment(paid_to_incurred=("paid", "incurred")).fit_transform(developed)
    ultimates = cl.Chainladder().fit(adjusted).ultimate_
    both = triangles_of(sample["paid"].values[0], incurred=sample["incurred"].values[0])
    columns = project("munich", both, {"last_sigma": rule}).exhibits[0].columns
    for name in ("Paid", "Incurred"):
        np.testing.assert_allclose(columns[name][0], ultimates[name.lower()].values.ravel())


@pytest.mark.parametrize("name", ["raa", "genins"])
def test_bootstrap_moments(name):
    sample = cl.load_sample(name)
    resampled = cl.BootstrapODPSample(n_sims=5000, random_state=1).fit_transform(sample)
    totals = np.nansum(cl.Chainladder().fit(resampled).ibnr_.values, axis=(1, 2, 3))
    triangles = triangles_of(sample.values[0])
    own = project("bootstrap", triangles)
    assert own.exhibits[0].columns["Value"][0, 0] == pytest.approx(totals.mean(), rel=0.03)
    assert own.total_se[0] == pytest.approx(totals.std(), rel=0.05)
    assert reserve_of("bootstrap", triangles) == reserve_of("chain-ladder", triangles)
