"""The default models on French motor data (Dutang and Charpentier, CASdatasets)."""

import pytest

import riskbench


def test_the_default_models_reach_their_marks(shared):
    results = riskbench.compare(
        shared / "data/policies/fremtpl2.parquet",
        task="frequency",
        target="ClaimNb",
        exposure="Exposure",
        ignore="IDpol,ClaimTotal",
        split_column="Split",
    )
    board = results.leaderboard.set_index("model")
    deviance = 100 * board["deviance"]
    assert deviance["mean"] == pytest.approx(25.445, abs=5e-4)
    marks = {"glm": 24.00, "elm": 24.10, "forest": 23.72, "boosting": 23.58, "blend": 23.58}
    assert {id: deviance[id] for id, mark in marks.items() if not deviance[id] <= mark} == {}
    assert board["train_balance"].between(0.99, 1.01).all()
