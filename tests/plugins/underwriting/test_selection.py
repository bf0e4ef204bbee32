import numpy as np
import pandas as pd
import pytest

import riskbench
from books import blocks_of, compared, policies
from riskbench_underwriting.declining import selection_curve, standing

CURVE = "Loss-ratio improvement against share declined"
TUNED = {
    "Shallow": {"id": "boosting", "leaves": 3},
    "Deep": {"id": "boosting", "leaves": 24},
    "blend": {"purpose": "selection", "premium": "Premium"},
}


def plainly(results, book, name, loss, share):
    """Decline each fold's highest predicted loss ratios."""
    rows = results.predictions.join(book[[loss, "Premium"]], on="row")
    rank = (rows[name] / rows["Premium"]).groupby(rows["fold"]).rank(ascending=False, pct=True)
    kept = rows[rank > share]
    return 1 - (kept[loss].sum() / kept["Premium"].sum()) / (
        rows[loss].sum() / rows["Premium"].sum()
    )


def curve_of(results, label):
    return next(s for s in blocks_of(results, "risk-selection")[CURVE].series if s.name == label)


@pytest.fixture(scope="module")
def french(shared):
    """French motor data: Dutang and Charpentier, CASdatasets."""
    book = pd.read_parquet(shared / "data/policies/fremotor.parquet")
    return book.drop(columns=book.filter(regex="^(Claims|Loss.)").columns)


def on_french(book, models):
    return riskbench.compare(
        book, task="pure-premium", target="Loss", premium="Premium", group="IDpol", models=models
    )


def test_a_worked_case():
    worst = standing(np.array([4.0, 3, 2, 1]), np.zeros(4, dtype=int), seed=1)
    losses, premium = np.array([60.0, 20, 10, 10]), np.array([20.0, 30, 25, 25])
    curve = selection_curve(worst, losses, premium, np.arange(4), np.array([0, 0.25]), seed=1)
    assert list(curve.improvement) == pytest.approx([0, 1 - (40 / 80) / (100 / 100)])
    assert list(curve.premium_declined) == pytest.approx([0, 0.2])


def test_a_flat_tariff_is_selected_against():
    book = policies(4000).assign(Premium=lambda book: 600 * book["Exposure"])
    results = compared("pure-premium", frame=book, premium="Premium")
    curve = curve_of(results, "GLM")
    assert curve.y[7] == pytest.approx(plainly(results, book, "glm", "Amount", 0.07), abs=0.003)
    assert 0 < curve.low[7] < curve.y[7] < curve.high[7]


def test_random_selection_is_rarely_called_significant():
    rng, significant = np.random.default_rng(0), 0
    for seed in range(100):
        losses = rng.gamma(rng.poisson(0.3, 600), 1000)
        curve = selection_curve(
            rng.random(600), losses, np.ones(600), np.arange(600), np.array([0.07]), seed
        )
        significant += curve.low[0] > 0
    assert significant <= 6


def test_the_real_curve_matches_a_plain_recomputation(french):
    results = on_french(french, "boosting")
    curve = curve_of(results, "Boosting")
    for at in (3, 7, 20):
        assert curve.y[at] == pytest.approx(
            plainly(results, french, "boosting", "Loss", at / 100), abs=1e-9
        )
        assert curve.low[at] < curve.y[at] < curve.high[at]


def test_a_blend_tuned_on_shuffled_losses_finds_nothing(french):
    """Shuffling loss ratios, since shuffled amounts would make cheap policies truly worse."""
    ratios = (french["Loss"] / french["Premium"]).sample(frac=1, random_state=0).to_numpy()
    results = on_french(french.assign(Loss=ratios * french["Premium"]), TUNED)
    table = blocks_of(results, "risk-selection")["Declining the worst 7%"].frame.set_index("Model")
    assert table.loc["Blend", "95% low"] < 0
