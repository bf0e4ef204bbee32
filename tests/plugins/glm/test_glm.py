"""The GLM against statsmodels on generated data, and against R on real data."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st

from books import policies, train_on
from riskbench import TASKS, Context
from riskbench_glm.rating.axes import Axis
from riskbench_glm.solver.design import Design

LOG = sm.families.links.Log()
FAMILIES = {
    "frequency": sm.families.Poisson(),
    "severity": sm.families.Gamma(LOG),
    "claim": sm.families.Binomial(),
    "regression": sm.families.Gaussian(),
}


def glm(train, **options):
    return Context().fit("glm", train, options)


def matrix(train, table):
    """The columns that a coefficient table names, built the plain way."""
    columns = []
    for factor, level in zip(table["Factor"][1:], table["Level"][1:], strict=True):
        values = train.features[factor]
        columns.append(values if level == "per unit" else values == level)
    return np.column_stack([np.ones(len(train)), *columns]).astype(float)


def peer(train, columns):
    family = FAMILIES.get(train.task.id) or sm.families.Tweedie(LOG, var_power=train.task.power)
    return sm.GLM(train.rate, columns, family, var_weights=train.weight).fit(tol=1e-13)


@pytest.mark.parametrize("task", TASKS)
def test_linear_fit_matches_statsmodels(task):
    train = train_on(policies(), task)
    fitted = glm(train, numeric="linear", balance=False)
    table = fitted.coefficients()
    expected = peer(train, matrix(train, table))
    assert len(table) == 7
    assert table["Coefficient"].to_numpy() == pytest.approx(expected.params, rel=1e-5, abs=1e-7)
    assert table["Standard error"].to_numpy() == pytest.approx(expected.bse, rel=1e-6)
    assert fitted.statistics.deviance == pytest.approx(expected.deviance, rel=1e-9)
    assert fitted.statistics.dispersion == pytest.approx(expected.scale, rel=1e-6)
    assert fitted.predict(train) == pytest.approx(expected.mu, rel=1e-6)


@pytest.mark.parametrize("task", TASKS)
def test_splines_match_statsmodels(task):
    train, knots = train_on(policies(), task), [20, 35, 60, 80]
    shapes = [{"feature": "Age", "numeric": "spline", "at": knots}]
    fitted = glm(train, numeric="linear", shapes=shapes, balance=False)
    others = fitted.coefficients().query("Factor != 'Age'")
    hats = [np.interp(train.features["Age"], knots, row) for row in np.eye(4)[1:]]
    expected = peer(train, np.column_stack([matrix(train, others), *hats]))
    assert fitted.predict(train) == pytest.approx(expected.mu, rel=1e-6)


@pytest.fixture
def sketched(monkeypatch):
    """A small book fitted as a large one is: from a sketch, and in several runs of rows."""
    monkeypatch.setattr("riskbench_glm.solver.design.SKETCHED", 100)
    monkeypatch.setattr("riskbench_glm.solver.design.RUN", 1500)
    frame = policies(5000)
    frame.loc[frame.index % 4 > 0, ["Claims", "Amount"]] = 0
    return frame


@pytest.mark.parametrize(
    ("task", "power"),
    [("frequency", 1), ("pure-premium", 1.5), ("pure-premium", 1.8), ("claim", 1)],
)
def test_a_start_from_a_sketch_ends_at_the_same_fit(sketched, task, power):
    train = train_on(sketched, task)
    train = replace(train, task=replace(train.task, power=power))
    # The sketch may well hold this level's claim and none of its other rows.
    rare = [train.rate.argmax(), *np.flatnonzero(train.rate == 0)[:2]]
    region = (
        train.features["Region"]
        .cat.add_categories("Isle")
        .mask(train.features.index.isin(rare), "Isle")
    )
    train = replace(train, features=train.features.assign(Region=region))
    fitted = glm(train, numeric="linear", balance=False, thin=0)
    table = fitted.coefficients()
    expected = peer(train, matrix(train, table))
    assert len(Design.of(train, []).sketch.rate) < len(train) / 3
    assert len(table) == 8
    assert table["Coefficient"].to_numpy() == pytest.approx(expected.params, rel=1e-5, abs=1e-7)
    assert table["Standard error"].to_numpy() == pytest.approx(expected.bse, rel=1e-6)
    assert fitted.statistics.deviance == pytest.approx(expected.deviance, rel=1e-9)


def test_a_sketch_hides_neither_aliasing_nor_separation(sketched):
    frame = sketched.assign(Claims=(sketched["Age"] > sketched["Age"].quantile(0.9)).astype(int))
    train = train_on(frame, "claim")
    train = replace(train, features=train.features.assign(Years=train.features["Age"]))
    assert Design.of(train, []).sketch
    assert set(glm(train, numeric="linear").rules()["Rule"]) == {"Aliased columns", "Separation"}


def test_aic_and_factor_tests_match_statsmodels():
    train = train_on(policies())
    fitted = glm(train, numeric="linear")
    table = fitted.coefficients()
    counts = (train.rate * train.weight).round()
    expected = sm.GLM(counts, matrix(train, table), FAMILIES["frequency"], exposure=train.weight)
    expected = expected.fit(tol=1e-13)
    wald = expected.wald_test(np.eye(len(table))[table["Factor"] == "Region"], scalar=True)
    assert (fitted.aic, fitted.bic) == pytest.approx((expected.aic, expected.bic_llf))
    assert table["p-value"].to_numpy() == pytest.approx(expected.pvalues, abs=1e-6)
    assert fitted.tests().set_index("Factor")["Wald χ²"]["Region"] == pytest.approx(wald.statistic)


@given(st.integers(0, 1000), st.sampled_from(["bands", "spline", "linear"]))
def test_gram_and_gradient_equal_their_dense_forms(seed, kind):
    rng, train = np.random.default_rng(seed), BLANKED
    grids = [
        (Axis("Region", "levels", groups=(("North", "East"), ("West",))),),
        (Axis("Age", kind, np.sort(rng.choice(70, 2 if kind == "linear" else 4, False)) + 18.0),),
        (Axis("Power", "bands", np.array([80.0])), Axis("Fuel", "levels", groups=(("Diesel",),))),
        *((Axis(name, "bands", rng.uniform(30, 80, 1)),) for name in ("Age", "Power", "Age")),
    ]
    design = Design.of(train, grids)
    dense = np.column_stack([design.predictor(unit) for unit in np.eye(design.size)])
    values = rng.normal(0, 0.1, design.size)
    slopes = train.weight * (np.exp(dense @ values) - train.rate)
    assert design.crossed == pytest.approx(dense.T * train.weight @ dense)
    assert design.sweep(values)[1] == pytest.approx(slopes @ dense)


BLANKED = train_on(policies(1500).assign(Age=lambda frame: frame["Age"].mask(frame.index < 40)))

BELGIAN = [  # From R's glm: deviance, bm with its error, and ageph.
    ("frequency", {"target": "nclaims", "exposure": "expo"},
     87304.79706, 0.06387092, 0.00173397, -0.00749822),
    ("severity", {"target": "amount", "counts": "nclaims"},
     41209.44766, 0.00898837, 0.00479342, -0.00131794),
    ("pure-premium", {"target": "amount", "exposure": "expo"},
     11293197.5, 0.07478609, 0.00729645, -0.00796644),
    ("claim", {"target": "nclaims"}, 112693.5584, 0.06097286, 0.00199843, -0.00645290),
]  # fmt: skip


@pytest.mark.parametrize(("task", "roles", "deviance", "bm", "error", "age"), BELGIAN)
def test_belgian_book_matches_r(shared, task, roles, deviance, bm, error, age):
    features = ["coverage", "sex", "fuel", "use", "ageph", "bm", "power", "agec"]
    path = shared / "data/policies/bemtpl97.parquet"
    frame = pd.read_parquet(path, columns=[*features, *roles.values()])
    train = train_on(frame, task, features=features, **roles)
    fitted = glm(train, numeric="linear")
    table = fitted.coefficients().set_index("Factor")
    found = table["Coefficient"]["bm"], table["Standard error"]["bm"], table["Coefficient"]["ageph"]
    assert found == pytest.approx((bm, error, age), abs=1.5e-8)
    assert train.deviance(fitted.predict(train)) == pytest.approx(deviance, rel=1e-9)
    if task == "frequency":
        assert fitted.aic == pytest.approx(125016.881, abs=1e-3)
    if task == "severity":
        assert fitted.statistics.dispersion == pytest.approx(7.504360, rel=1e-6)
