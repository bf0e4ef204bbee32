import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeRegressor

from books import policies, regression
from riskbench import Context
from riskbench_forest import kernels
from riskbench_forest.trees import Ground, Limits


def test_a_weighted_tree_matches_scikit_learn():
    train = regression(policies(1000)[["Age", "Power", "Premium"]], "Premium")
    train = replace(train, weight=np.random.default_rng(0).uniform(0.1, 2, 1000))
    fitted = Context().fit("tree", train, {"depth": 5, "leaf_rows": 7, "prune": False})
    peer = DecisionTreeRegressor(max_depth=5, min_samples_leaf=7)
    peer.fit(train.features, train.rate, train.weight)
    assert fitted.predict(train) == pytest.approx(peer.predict(train.features))


@given(st.integers(0, 1000), st.integers(2, 63), st.booleans())
def test_rows_reach_the_leaves_that_counted_them(seed, levels, spread):
    rng = np.random.default_rng(seed)
    features = {
        "Level": pd.Categorical.from_codes(rng.integers(-1, levels, 700), range(levels)),
        "Size": np.where(rng.random(700) < 0.2, np.nan, rng.normal(size=700)),
    }
    train = replace(
        regression(pd.DataFrame({"X": 1, "Y": rng.normal(size=700)}), "Y"),
        features=pd.DataFrame(features),
    )
    ground = Ground.of(train, 0)
    grown = ground.grow(np.arange(700), np.ones(700), Limits(1, 5, 3, spread=spread), seed)
    reached = np.bincount(grown.tree.leaves(ground.codes, ground.factors))
    leaves = grown.tree.feature < 0
    assert np.array_equal(reached, grown.totals[:, kernels.ROWS] * leaves)
    assert reached[leaves].min() >= 3


@pytest.mark.parametrize("like", [-1, 1])
def test_blanks_join_the_side_they_resemble(like):
    x = np.tile([-2, -1, np.nan, 1, 2], 20)
    train = regression(pd.DataFrame({"X": x, "Y": np.where(np.isnan(x), like, np.sign(x))}), "Y")
    fitted = Context().fit("tree", train, {"depth": 1})
    assert fitted.predict(train) == pytest.approx(train.rate)
    branches = [child.branch for child in next(fitted.explain(train)).root.children]
    assert branches == ["X ≤ 0" + " or blank" * (like < 0), "X > 0" + " or blank" * (like > 0)]


def test_pruning_leaves_the_true_segments():
    frame = policies(1500)[["Age", "Power", "Region"]]
    noise = np.random.default_rng(1).normal(0, 0.3, 1500)
    train = regression(frame.assign(Y=frame["Region"].isin(["East", "West"]) * 2 + noise), "Y")
    _, segments = Context().fit("tree", train).explain(train)
    assert list(segments.frame["Conditions"]) == [
        "Region: North and South",
        "Region: East and West",
    ]


def test_m5_makes_one_rule_of_a_plane():
    frame = policies(300)[["Age", "Power"]]
    train = regression(frame.assign(Y=5 + 2 * frame["Age"] - frame["Power"]), "Y")
    (rules,) = Context().fit("m5", train).explain(train)
    assert rules.frame.to_numpy().tolist() == [["All rows", 300, "5 + 2 × Age − 1 × Power"]]


def test_m5_rules_reproduce_its_predictions():
    frame = policies(600)[["Age", "Power"]]
    train = regression(frame.assign(Y=(frame["Age"] - 50).abs() * frame["Power"]), "Y")
    fitted = Context().fit("m5", train)
    by_rule = pd.Series(np.nan, index=frame.index)
    for conditions, count, formula in next(fitted.explain(train)).frame.to_numpy():
        rows = frame.query(conditions.replace("≤", "<=").replace(";", " and"))
        by_rule[rows.index] = rows.eval(
            re.sub("−", "-", formula).replace("×", "*").replace(",", "")
        )
        assert len(rows) == count
    assert fitted.predict(train) == pytest.approx(by_rule.clip(*fitted.limits), abs=0.1)


def test_m5_is_as_accurate_as_weka(bonds):
    book, row = regression(bonds.select_dtypes("number"), "Spread"), np.arange(len(bonds))
    train, test = book.take(row[row % 5 > 0]), book.take(row[::5])
    error = np.sqrt(test.deviance(Context().fit("m5", train).predict(test)) / len(test))
    assert error <= 1.05 * 241.2
