import numpy as np
import pandas as pd
import pytest

import riskbench
from books import ROLES, blocks_of, compared, policies
from riskbench import bands


@pytest.fixture(scope="module")
def results():
    return compared(
        models={"glm": {}, "Tariff": {"id": "column", "column": "Premium"}}, frame=policies(4000)
    )


def series(chart, name):
    return next(one for one in chart.series if one.name == name)


@pytest.mark.parametrize("task", ROLES)
@pytest.mark.parametrize(
    "split", [{"holdout": 0.3}, {"settings": {"validation.method": "leave-one-out"}}]
)
def test_every_analysis_runs_on_every_task(task, split):
    sections = riskbench.analyse(
        compared(task, "glm,Linear=glm", policies(40 if "settings" in split else 500), **split)
    )
    assert {section.failure for section in sections.values()} == {""}
    assert {"leaderboard", "lift", "calibration", "by-factor", "metrics"} <= sections.keys()


def test_actual_by_factor_matches_a_plain_sum(results):
    chart = blocks_of(results, "by-factor")["Actual and expected by Region"]
    sums = policies(4000).groupby("Region")[["Claims", "Exposure"]].sum()
    assert list(chart.categories) == list(sums.index)
    np.testing.assert_allclose(series(chart, "Actual").y, sums["Claims"] / sums["Exposure"])
    np.testing.assert_allclose(chart.exposure.y, sums["Exposure"])


def test_a_level_with_no_claims_still_has_an_interval():
    book = policies().assign(Claims=lambda book: book["Claims"].where(book["Region"] != "West", 0))
    chart = blocks_of(compared(frame=book), "by-factor")["Actual and expected by Region"]
    west = series(chart, "Actual")
    assert west.y[-1] == 0 < west.high[-1]


def test_lift_groups_have_equal_exposure(results):
    actual = series(blocks_of(results, "lift")["Lift: GLM"], "Actual").y
    assert actual.mean() == pytest.approx(results.train().mean, rel=0.005)
    assert actual[-1] > 3 * actual[0]


def test_importance_finds_the_features_that_matter(results):
    chart = blocks_of(results, "importance")["Permutation importance"]
    rise = dict(zip(chart.categories, series(chart, "GLM").y, strict=True))
    assert min(rise["Age"], rise["Region"]) > 5 * max(rise["Fuel"], rise["Power"])


def test_partial_dependence_recovers_the_simulated_slope(results):
    curve = series(blocks_of(results, "dependence")["Partial dependence on Age"], "GLM")
    assert np.polyfit(curve.x, np.log(curve.y), 1)[0] == pytest.approx(-0.02, abs=0.004)


def test_dislocation_counts_the_exposure_that_moves(results):
    chart = blocks_of(results, "disagreement", model="Tariff")["Dislocation from GLM to Tariff"]
    predicted = results.predictions
    dearer = predicted["Tariff"] > 1.5 * predicted["glm"]
    assert chart.series[0].y[-1] == pytest.approx(
        np.average(dearer, weights=policies(4000)["Exposure"])
    )


def test_bands_pool_rare_levels_and_keep_blanks_apart():
    codes, labels = bands(pd.Series(["a", "a", "b", "c", None], dtype="category"), most=2)
    assert (list(codes), labels) == ([0, 0, 1, 1, 2], ["a", "2 others", "(missing)"])
    assert bands(pd.Series(np.arange(2000.0, 2010)), most=2)[1] == ["2000 to 2004", "2005 to 2009"]
