"""What every model of the family must do, on plain and on hard books."""

import numpy as np
import pandas as pd
import pytest

from books import ROLES, policies, train_on
from riskbench import TASKS, Context, UserError
from riskbench.saving import storage
from riskbench_glm.models import MODELS

IDS = [model.id for model in MODELS]
QUICK = {"glm": {}, "tariff": {}, "credibility": {}}


def fit(id, train):
    return Context().fit(id, train, QUICK.get(id, {"folds": 2}))


def halves(train, rows):
    return train.take(np.arange(rows)), train.take(np.arange(rows, len(train)))


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("id", IDS)
def test_it_learns_balances_stores_and_explains(id, task):
    train, test = halves(train_on(policies(5000), task), 800)
    fitted = fit(id, train)
    restored = storage.loads(storage.dumps(fitted))
    assert test.deviance(fitted.predict(test)) < test.deviance(train.mean)
    assert np.average(fitted.predict(train), weights=train.weight) == pytest.approx(
        train.mean, 0.006
    )
    assert np.array_equal(restored.predict(test), fitted.predict(test))
    assert list(restored.explain(train))


def hard_book(case):
    rng, frame = np.random.default_rng(1), policies(9000 if case == "5,000 levels" else 1500)
    rows = {"5,000 levels": 7000, "wide": 40, "tiny": 12}.get(case, 500)
    if case == "5,000 levels":
        frame["Postcode"] = [f"P{code}" for code in rng.permutation(len(frame)) % 5000]
    elif case == "collinear":
        frame = frame.assign(Months=frame["Age"] * 12, Zone=frame["Region"].str.upper())
    elif case == "no claims":
        frame.loc[frame["Region"] == "East", "Claims"] = 0
    elif case == "wide":
        frame = frame.join(pd.DataFrame(rng.normal(size=(len(frame), 45))).add_prefix("Noise"))
    elif case == "constant":
        frame = frame.assign(Age=40, Power=np.where(frame.index % 2, 1, np.nan), Fuel="Petrol")
    return frame, rows


@pytest.mark.parametrize(
    "case", ["5,000 levels", "collinear", "no claims", "wide", "tiny", "constant"]
)
@pytest.mark.parametrize("task", ["frequency", "regression"])
@pytest.mark.parametrize("id", IDS)
def test_hard_books_get_a_sound_fit_or_a_clear_message(id, task, case):
    frame, rows = hard_book(case)
    features = [name for name in frame if name not in ("Exposure", "Claims", "Amount", "Premium")]
    train, test = halves(train_on(frame, task, features=features, **ROLES[task]), rows)
    if (id, case) == ("best-subset", "wide"):
        with pytest.raises(UserError, match="stepwise"):
            fit(id, train)
        return
    fitted = fit(id, train)
    assert test.deviance(fitted.predict(test)) < 1.3 * test.deviance(train.mean)
    assert fitted.rating_tables()
    list(fitted.explain(train))


@pytest.mark.parametrize("id", ["glm", "tariff"])
@pytest.mark.parametrize("task", ["severity", "pure-premium"])
def test_a_huge_claim_leaves_the_fit_balanced(id, task):
    frame = policies(3000)
    frame.loc[frame["Amount"].idxmax(), "Amount"] *= 200
    train = train_on(frame, task)
    assert np.average(fit(id, train).predict(train), weights=train.weight) == pytest.approx(
        train.mean, 0.006
    )
