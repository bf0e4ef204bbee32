import numpy as np
import pandas as pd
import pytest

from books import regression
from riskbench import Context, UserError
from riskbench_tuning import TunedOptions, candidates


@pytest.fixture(scope="module")
def train():
    rng = np.random.default_rng(0)
    x = rng.uniform(-2, 2, 400)
    return regression(pd.DataFrame({"x": x, "y": x**2 + rng.normal(0, 0.3, 400)}), "y")


def test_it_keeps_the_setting_that_suits_the_data(train):
    search = [{"option": "numeric", "values": "linear,spline"}]
    tuned = Context().fit(
        "tuned", train, {"model": "glm", "fixed": {"numeric": "linear"}, "search": search}
    )
    assert tuned.trials["Setting"][0] == "numeric = spline"
    direct = Context().fit("glm", train, {"numeric": "spline"})
    np.testing.assert_array_equal(tuned.predict(train.rows()), direct.predict(train.rows()))
    assert tuned.rating_tables()[0].title == direct.rating_tables()[0].title


@pytest.mark.parametrize(("budget", "tried"), [(5, 5), (100, 13)])
def test_the_budget_bounds_the_settings_tried(budget, tried):
    search = [{"option": "a", "values": [1, 2, 3]}, {"option": "b", "values": [1, 2, 3, 4]}]
    settings = candidates(TunedOptions(search=search, budget=budget), seed=1)
    assert settings[0] == {}
    assert len({tuple(setting.items()) for setting in settings}) == tried


def test_an_option_that_the_model_lacks_is_named(train):
    with pytest.raises(UserError, match='no glm option "leaves"'):
        Context().fit("tuned", train, {"model": "glm"})
