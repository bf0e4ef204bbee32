"""The interaction search, level clustering and editing, through to the edits they offer."""

import numpy as np
import pytest

import riskbench
from books import FEATURES, ROLES, policies, train_on
from riskbench import TASKS, Context
from riskbench.samples.motor import simulate
from riskbench_glm.analyses.interactions import CHANCE, search

MOTOR = "Brand,DriverAge,Fuel,NoClaimYears,Power,Region,Use,VehicleAge"


def compare(frame, features, models="glm"):
    roles = ROLES["frequency"]
    return riskbench.compare(
        frame, task="frequency", features=features, holdout=0.3, models=models, **roles
    )


def blocks(results, id):
    section = riskbench.analyse(results, [id])[id]
    assert not section.failure
    return section.blocks


def deviance(results, name):
    return results.losses(results.entry(name)).sum()


def test_the_planted_interaction_ranks_first_and_closes_the_gap():
    frame = simulate()
    results = compare(frame, MOTOR, "glm,boosting")
    verdict, ranking, _ = blocks(results, "interactions")
    edit = verdict.actions[0].value
    assert ranking.frame["Pair"][0] == "DriverAge × Power"
    assert list(ranking.frame["Proposed"]).count("Yes") == 1
    assert float(*edit["first_cuts"]) == pytest.approx(60, abs=2)
    assert float(*edit["second_cuts"]) == pytest.approx(50, abs=3)
    after = riskbench.run(results.study.applied(verdict.actions[0]), data=frame, previous=results)
    gap = deviance(results, "glm") - deviance(results, "boosting")
    assert deviance(results, "glm") - deviance(after, "glm") > max(0.7 * gap, 20)
    assert not blocks(after, "interactions")[0].actions


def test_nothing_is_proposed_without_the_surcharge():
    (verdict,) = blocks(compare(simulate(surcharge=1), MOTOR), "interactions")
    assert "None is proposed" in verdict.text


@pytest.mark.parametrize("task", [task for task in TASKS if task != "regression"])
@pytest.mark.parametrize("rows", [300, 4000])
def test_noise_is_not_proposed(task, rows):
    for seed in range(4):
        train = train_on(policies(rows, seed), task)
        found = search(train, Context().fit("glm", train).rating, 3)[2]
        assert all(pair.chance >= CHANCE for pair in found)


@pytest.fixture(scope="module")
def trades():
    """Thirty trades in three true classes."""
    rng, frame = np.random.default_rng(1), policies(20_000)
    trade = rng.integers(30, size=len(frame))
    claims = rng.poisson(np.array([0.2, 0.5, 1.2])[trade % 3] * frame["Exposure"])
    frame = frame.assign(Trade=[f"{'ABC'[k % 3]}{k}" for k in trade], Claims=claims)
    return frame, compare(frame, [*FEATURES, "Trade"])


def test_clustering_recovers_the_classes_and_serves_as_a_factor(trades):
    frame, results = trades
    views = blocks(results, "level-clusters")[0].views
    assert "little or nothing" in views["Region"][0].text
    after = riskbench.run(results.study.applied(views["Trade"][0].actions[0]), data=frame)
    groups = after.model("glm").rating.terms[-1].grid[0].groups
    assert [{level[0] for level in group} for group in groups] == [{"A"}, {"B"}, {"C"}]
    assert deviance(after, "glm") < deviance(results, "glm")
    assert not blocks(after, "level-clusters")[0].views["Trade"][0].actions


def test_every_edit_on_offer_can_be_fitted(trades):
    _, results = trades
    answers = {"at": "30, 50", "relativity": "1.1", "levels": "North, East"}
    views, train = blocks(results, "glm-factors")[0].views, results.train()
    before = results.model("glm").coefficients()
    for note, table in (views["Age"], views["Region"]):
        changed = []
        for action in (*note.actions, *table.actions[1], *table.actions[2]):
            edit = action.value | {field: answers[field] for field in action.asks}
            fitted = Context().fit("glm", train, {action.key[-1]: [edit]})
            changed.append(not fitted.coefficients().equals(before))
        assert sum(changed) >= len(changed) - 1  # One row may be the base already.
