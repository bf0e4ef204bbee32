from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from books import policies, train_on
from riskbench import TASKS, Context, Study, UserError
from riskbench.comparing.metrics import gini
from riskbench.plugins.contracts import Outcomes
from riskbench.saving import storage
from riskbench_blending import weighing
from riskbench_blending.blend import blend
from riskbench_blending.options import BlendOptions

PAIR = {"members": ["elm", "tree"]}
BOOKS = {task: train_on(policies(300), task) for task in TASKS}


def priced(rows=2000):
    """Premium follows exposure alone, so the loss ratio varies with the risk."""
    train = train_on(policies(rows), "pure-premium")
    return replace(train, extras={"Premium": 800 * train.weight * np.linspace(0.8, 1.2, rows)})


@given(st.sampled_from(list(TASKS)), st.integers(0, 1000), st.integers(2, 5))
def test_no_other_weights_have_less_deviance(task, seed, members):
    train, rng = BOOKS[task], np.random.default_rng(seed)
    predicted = train.mean * rng.uniform(0.3, 1.7, (members, len(train)))
    weights = weighing.least_deviance(train, predicted)
    assert weights.min() >= 0
    assert weights.sum() == pytest.approx(1)
    others = [*np.eye(members), *rng.dirichlet(np.ones(members), 20)]
    best = min(train.deviance(other @ predicted) for other in others)
    assert train.deviance(weights @ predicted) <= best * (1 + 1e-6)


def test_a_member_that_memorises_earns_little_weight():
    train = train_on(policies(600), "regression")
    models = {"deep": {"id": "elm", "hidden": 450, "penalty": 0}, "elm": {}, "blend": {}}
    study = Study.parse({"task": "regression", "roles": {"target": "Premium"}, "models": models})
    context = Context(members=("deep", "elm"), contenders=study.contenders())
    fitted = blend(train, BlendOptions(), context)
    deep, plain = fitted.members.predict(train)
    assert train.deviance(deep) < train.deviance(plain)
    assert fitted.weights[0] < 0.2


@pytest.mark.parametrize(
    ("models", "members"),
    [
        (["blend"], ("glm", "boosting", "forest")),
        (["elm", "blend"], ("elm", "glm", "boosting", "forest")),
        (["elm", "tree", "stack", "blend"], ("elm", "tree")),
    ],
)
def test_default_members(models, members):
    entries = {name: {} for name in models}
    study = Study.parse({"task": "regression", "roles": {"target": "Y"}, "models": entries})
    assert study.contenders()["blend"].members == members


def test_given_weights_are_scaled_to_one():
    train = BOOKS["frequency"]
    fitted = Context().fit("blend", train, PAIR | {"weights": [3, 1]})
    assert fitted.predict(train) == pytest.approx([0.75, 0.25] @ fitted.members.predict(train))
    assert not fitted.ranks_only


def test_a_score_is_min_max_scaled_loss_ratios():
    train = priced()
    options = PAIR | {"purpose": "ranking", "premium": "Premium", "weights": [1, 1]}
    fitted = storage.loads(storage.dumps(Context().fit("blend", train, options)))
    ratios = fitted.members.predict(train) * train.weight / train.extras["Premium"]
    scaled = [(line - line.min()) / (line.max() - line.min()) for line in ratios]
    assert fitted.ranks_only
    assert fitted.predict(train) == pytest.approx(np.mean(scaled, axis=0))


def test_selection_takes_the_best_weight_of_its_sweep():
    train = priced()
    fitted = Context().fit("blend", train, PAIR | {"purpose": "selection", "premium": "Premium"})
    assert fitted.sweeps[0, round(20 * fitted.weights[0])] == fitted.sweeps.max() > 0.05
    assert "not a price" in next(fitted.explain(train)).text


def test_merits_on_worked_cases():
    losses, premium, scores = (
        np.array([1.0, 1, 0, 8]),
        np.array([2.0, 2, 4, 2]),
        np.array([1.0, 1, 0, 3]),
    )
    assert weighing.improvement(losses, premium, 0.25)(scores) == pytest.approx(0.75)
    held = Outcomes(TASKS["pure-premium"], losses / premium, premium, losses)
    assert weighing.ordering(losses, premium)(scores) == pytest.approx(gini(held, scores))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"members": "elm"}, "two or more"),
        ({"members": "elm,elm"}, "two or more"),
        (PAIR | {"weights": [1]}, "one number for each"),
        (PAIR | {"weights": [0, 0]}, "not all zero"),
        (PAIR | {"purpose": "selection"}, "Name the premium"),
        (PAIR | {"purpose": "ranking", "premium": "Premium"}, "negative on 300 of 300"),
    ],
)
def test_mistakes_are_refused(options, message):
    train = replace(BOOKS["frequency"], extras={"Premium": np.zeros(300)})
    with pytest.raises(UserError, match=message):
        Context().fit("blend", train, options)


@pytest.mark.parametrize("task", TASKS)
def test_a_stack_is_balanced_and_near_its_best_member(task):
    book = train_on(policies(6000), task)
    train, test = book.take(np.arange(0, len(book), 2)), book.take(np.arange(1, len(book), 2))
    fitted = storage.loads(storage.dumps(Context().fit("stack", train, PAIR)))
    best = min(test.deviance(rates) for rates in fitted.members.predict(test))
    assert test.deviance(fitted.predict(test.rows())) < 1.02 * best
    level = np.average(fitted.predict(train.rows()), weights=train.weight)
    assert level == pytest.approx(train.mean, rel=0.01)
    assert set(list(fitted.explain(train))[1].categories) == {"ELM", "Regression tree"}
