"""Penalised, selected, component and credibility models against independent answers."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.linear_model import ElasticNet, LinearRegression, PoissonRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from books import policies, train_on
from riskbench import Context, UserError


def fit(id, train, **options):
    return Context().fit(id, train, options)


def correlated(columns=7, rows=120):
    rng = np.random.default_rng(3)
    x = rng.normal(size=(rows, columns)) @ rng.normal(size=(columns, columns))
    frame = pd.DataFrame(x).add_prefix("X")
    outcomes = {
        "Y": x[:, :3].sum(1) + rng.normal(0, 3, rows),
        "N": rng.poisson(np.exp(x[:, 0] / 4)),
    }
    return frame.assign(**outcomes), list(frame)


@pytest.mark.parametrize(("id", "mix"), [("lasso", 1), ("elastic-net", 0.5)])
def test_penalties_match_scikit_learn(id, mix):
    frame, features = correlated()
    frame["Y"] /= frame["Y"].std(ddof=0)
    train = train_on(frame, "regression", target="Y", features=features)
    peer = make_pipeline(StandardScaler(), ElasticNet(0.1, l1_ratio=mix, tol=1e-12))
    expected = peer.fit(train.features, train.rate).predict(train.features)
    assert fit(id, train, penalty=0.1).predict(train) == pytest.approx(expected, abs=1e-5)


def test_poisson_ridge_matches_scikit_learn():
    frame, features = correlated()
    train = train_on(frame, target="N", features=features)
    peer = make_pipeline(StandardScaler(), PoissonRegressor(alpha=0.3, tol=1e-10))
    expected = peer.fit(train.features, train.rate).predict(train.features)
    assert fit("ridge", train, penalty=0.3).predict(train) == pytest.approx(expected, rel=1e-5)


def test_components_match_scikit_learn():
    frame, features = correlated()
    train = train_on(frame, "regression", target="Y", features=features)
    peer = make_pipeline(StandardScaler(), PCA(3), LinearRegression())
    expected = peer.fit(train.features, train.rate).predict(train.features)
    assert fit("pcr", train, components=3).predict(train) == pytest.approx(expected)


def test_branch_and_bound_finds_what_trying_everything_finds():
    frame, features = correlated()
    train = train_on(frame, "regression", target="Y", features=features)

    def residual(names):
        columns = np.column_stack([np.ones(len(frame)), frame[list(names)]])
        return np.linalg.lstsq(columns, frame["Y"])[1][0]

    least = [min(map(residual, combinations(features, size))) for size in range(8)]
    assert fit("best-subset", train).path.deviance == pytest.approx(least)


@pytest.mark.parametrize(
    ("id", "options"),
    [("best-subset", {}), ("stepwise", {}), ("stepwise", {"direction": "backward"})],
)
def test_searches_keep_the_real_factors_whole(id, options):
    fitted = fit(id, train_on(policies()), criterion="bic", **options)
    assert set(fitted.features) == {"Age", "Region"}
    assert list(fitted.coefficients()["Factor"]).count("Region") == 3
    assert fitted.bic == pytest.approx(fitted.path.bic.min(), abs=0.01)


def test_best_subset_refuses_a_huge_search():
    frame, features = correlated(columns=40)
    with pytest.raises(UserError, match="Use stepwise"):
        fit("best-subset", train_on(frame, "regression", target="Y", features=features))


def test_the_one_error_rule_chooses_a_simpler_model():
    train = train_on(policies())
    assert fit("lasso", train, criterion="cv-1se").path.chosen < fit("lasso", train).path.chosen


def test_credibility_by_hand():
    frame = pd.DataFrame({"Class": list("AAABBB"), "Y": [3.0, 5, 7, 6, 12, 9]})
    fitted = fit("credibility", train_on(frame, "regression", target="Y", features=["Class"]))
    z = 3 / (3 + 6.5 / (8 - 6.5 / 3))
    assert (fitted.within, fitted.between) == pytest.approx((6.5, 8 - 6.5 / 3))
    assert list(fitted.classes()["Premium"]) == pytest.approx([7 - 2 * z, 7 + 2 * z])


def test_credibility_passes_over_a_feature_that_only_names_its_rows():
    rng = np.random.default_rng(0)
    risk = np.append(np.arange(190), np.arange(10))  # Ten risks appear twice.
    target = risk % 2 + rng.normal(size=190)[risk] + rng.normal(0, 0.1, 200)
    frame = pd.DataFrame({"Name": [f"N{k}" for k in risk], "Class": risk % 2, "Y": target})
    train = train_on(frame, "regression", target="Y", features=["Class", "Name"])
    assert list(fit("credibility", train).classes()["Class"]) == ["0", "1"]


def test_every_class_code_of_a_large_book_is_a_class(monkeypatch):
    monkeypatch.setattr("riskbench_glm.rating.cutting.SAMPLE", 100)
    frame = policies(1800).assign(Code=np.arange(1800) % 600)
    train = train_on(frame, features=["Code"], target="Claims", exposure="Exposure")
    classes = fit("credibility", train, by="Code").classes()
    assert list(classes["Exposure"]) == pytest.approx(list(frame.groupby("Code")["Exposure"].sum()))


def test_hachemeister_matches_actuar(shared):
    frame = pd.read_csv(shared / "data/small/hachemeister.csv")
    roles = {"target": "ratio", "exposure": "weight", "features": ["quarter", "state"]}
    fitted = fit("credibility", train_on(frame, "regression", **roles))
    structure = fitted.collective, fitted.between, fitted.within
    premiums = [2055.1654, 1523.7063, 1793.4436, 1442.9665, 1603.2854]
    assert structure == pytest.approx((1683.7134, 89638.726, 139120025.9), rel=1e-7)
    assert list(fitted.classes()["Premium"]) == pytest.approx(premiums, abs=1e-4)


@pytest.fixture
def prostate(shared):
    frame = pd.read_csv(shared / "data/small/prostate.csv")
    learn = frame.pop("train").astype(str).str.upper().str.startswith("T")
    rows = train_on(frame, "regression", target="lpsa", features=list(frame.columns.drop("lpsa")))
    return rows.take(np.flatnonzero(learn)), rows.take(np.flatnonzero(~learn))


@pytest.mark.parametrize(
    ("id", "options", "error"),
    [
        ("glm", {"numeric": "linear"}, 0.5212740),
        ("best-subset", {"criterion": "bic"}, 0.4924823),
        ("best-subset", {"criterion": "aic"}, 0.5165135),
        ("pcr", {"components": 7}, 0.4483089),
    ],
)
def test_prostate_errors_match_r(prostate, id, options, error):
    train, test = prostate
    assert test.deviance(fit(id, train, **options).predict(test)) / 30 == pytest.approx(
        error, abs=1e-7
    )


def test_prostate_fits_match_r(prostate):
    least, lasso = fit("glm", prostate[0], numeric="linear"), fit("lasso", prostate[0], penalty=0.2)
    sums = [44.52858, 37.09185, 34.90775, 32.81499, 32.06945, 30.53978, 29.43730, 29.42638]
    kept = {"Intercept": 0.337750, "lcavol": 0.453165, "lweight": 0.402742, "lbph": 0.007452,
            "svi": 0.242173, "pgg45": 0.000161, "age": 0, "lcp": 0, "gleason": 0}  # fmt: skip
    slopes = [dict(m.coefficients()[["Factor", "Coefficient"]].to_numpy()) for m in (least, lasso)]
    assert (least.aic, least.bic) == pytest.approx((155.010102, 177.057028), abs=1e-6)
    assert slopes[0]["lcavol"] == pytest.approx(0.5765432, abs=1e-7)
    assert slopes[1] == pytest.approx(kept, abs=1e-6)
    assert fit("best-subset", prostate[0]).path.deviance[1:] == pytest.approx(sums, abs=1e-5)
