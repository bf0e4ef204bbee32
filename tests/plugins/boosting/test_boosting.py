import subprocess
import sys
from dataclasses import replace

import lightgbm
import numpy as np
import pytest

from books import policies, train_on
from riskbench import Context, UserError
from riskbench_boosting.trees import Trees


@pytest.mark.parametrize("leaves", [2, 32, 64])
def test_scores_match_lightgbm(leaves):
    rng = np.random.default_rng(0)
    sizes = np.array([256, 64, 5, 40])
    codes = rng.integers([[0], [0], [1], [1]], sizes[:, None], (4, 4000)).astype(np.uint8)
    target = sum(rng.normal(size=size)[line] for size, line in zip(sizes, codes, strict=True))
    matrix = np.where(codes.T == 0, np.nan, codes.T)
    parameters = {"num_leaves": leaves, "min_data_per_group": 5, "verbosity": -1, "num_threads": 1}
    booster = lightgbm.train(
        parameters, lightgbm.Dataset(matrix, target, categorical_feature=[1, 2]), 70
    )
    trees = Trees.parse([booster.model_to_string()] * 2, 0.5, np.array([0, 0, 0, 20]))
    assert trees.scores(codes, sizes) == pytest.approx(booster.predict(matrix, num_threads=1))
    codes[3], matrix[:, 3] = 0, 20
    assert trees.scores(codes, sizes) == pytest.approx(booster.predict(matrix, num_threads=1))


@pytest.mark.parametrize(("option", "sign"), [("increasing", 1), ("decreasing", -1)])
def test_monotone_constraints_hold(option, sign):
    train = train_on(policies())
    fitted = Context().fit("boosting", train, {option: "Age", "trees": 60})
    grid = [
        replace(train, features=train.features.assign(Age=1.0 * age)) for age in range(18, 85, 3)
    ]
    assert (sign * np.diff([fitted.predict(rows) for rows in grid], axis=0) >= -1e-12).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"increasing": "Region"}, "is a factor"),
        ({"increasing": "Ages"}, 'Did you mean "Age"'),
        ({"increasing": "Age", "decreasing": "Age"}, "both"),
    ],
)
def test_impossible_constraints_are_refused(options, message):
    with pytest.raises(UserError, match=message):
        Context().fit("boosting", train_on(policies(100)), options)


def test_explains_gain_and_learning():
    train = train_on(policies(4000))
    _, gain, curve = Context().fit("boosting", train).explain(train)
    assert set(gain.categories[:2]) == {"Age", "Region"}
    assert curve.series[1].y[0] == pytest.approx(curve.series[0].y.max(), rel=0.01)


def test_it_skips_scikit_learn_and_leaves_lightgbm_whole_for_others():
    script = """
import sys
import riskbench_boosting.library
assert "sklearn" not in sys.modules
import lightgbm
assert lightgbm.LGBMRegressor(verbosity=-1).fit([[0], [1]], [2, 4]).predict([[0]]) == [3]
"""
    subprocess.run([sys.executable, "-c", script], check=True)
