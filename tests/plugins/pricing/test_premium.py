import numpy as np
import pytest

import riskbench
from books import blocks_of, compared, policies, train_on
from riskbench import Context, UserError
from riskbench.samples import motor
from riskbench_pricing.loadings import Loadings, load

COVERS = ("Liability", "Damage", "Theft", "Glass")
LOADINGS = {"trend": 0.1, "trend_years": 2, "reinsurance": 0.05, "fixed_expense": 20,
            "variable_expense": 0.05, "commission": 0.1, "profit": 0.05}  # fmt: skip


def covered(data, covers, **more):
    return riskbench.compare(
        data, task="pure-premium", target="Loss", counts="Claims", premium="Premium", folds=3,
        models="frequency-severity", settings={"roles.covers": covers}, **more,
    )  # fmt: skip


@pytest.fixture(scope="module")
def book():
    return motor.simulate(8000)


@pytest.fixture(scope="module")
def results(book):
    return covered(
        book,
        [{"name": c, "amount": f"{c}Loss", "counts": f"{c}Claims"} for c in COVERS],
        exposure="Exposure",
    )


def test_a_worked_gross_premium():
    loads = load(np.array([100.0]), np.array([0.5]), Loadings(**LOADINGS))
    gross = (100 * 1.21 * 1.05 + 10) / 0.8
    assert 100 + sum(loads.values()) == pytest.approx(gross)
    assert loads["Commission"] == pytest.approx(0.1 * gross)


def test_loadings_that_take_the_whole_premium_are_refused():
    with pytest.raises(UserError, match="must sum below 1"):
        Loadings.parse({"commission": 0.6, "profit": 0.4})


def test_the_excess_over_the_cap_is_spread_back():
    train = train_on(book := policies(), "pure-premium")
    parts = Context().fit("frequency-severity", train, {"cap": 1200}).breakdown(train.rows())
    excess = (book["Amount"] - 1200 * book["Claims"]).clip(lower=0).sum()
    assert train.weight @ parts["Large-loss loading"] == pytest.approx(excess)
    assert train.weight @ sum(parts.values()) == pytest.approx(book["Amount"].sum())


def test_one_huge_claim_changes_the_level_and_not_the_relativities():
    book = policies()
    shocked = book.assign(
        Amount=book["Amount"].mask(book.index == (book["Amount"] / book["Claims"]).idxmax(), 1e7)
    )
    usual, after = (
        Context().fit("frequency-severity", train).predict(train.rows())
        for train in (train_on(frame, "pure-premium") for frame in (book, shocked))
    )
    np.testing.assert_allclose(after / usual, shocked["Amount"].sum() / book["Amount"].sum())


def test_each_cover_reconciles_to_its_losses(results, book):
    table = blocks_of(results, "each-model")["Net premium against losses, by cover"].frame
    expected = [*(book[f"{cover}Loss"].sum() for cover in COVERS), book["Loss"].sum()]
    np.testing.assert_allclose(table["Net premium"], expected)


def test_the_build_up_and_the_dislocation_add_up_to_the_policies(results, book):
    blocks = blocks_of(
        results, "gross-premium", model="frequency-severity", per_policy=True, **LOADINGS
    )
    gross = blocks["Premium by policy"].frame["Gross premium"]
    steps = blocks["Premium build-up"].frame.set_index("Step")["Whole book"]
    assert steps["Net risk premium"] == pytest.approx(book["Loss"].sum())
    assert steps["Gross premium"] == pytest.approx(gross.sum())
    change = gross.groupby(book["Region"]).sum() / book.groupby("Region")["Premium"].sum() - 1
    np.testing.assert_allclose(blocks["Dislocation by Region"].frame["Change"], change)


def test_any_two_models_can_be_multiplied():
    results = compared(
        "pure-premium", {"frequency-severity": {"frequency": "boosting", "severity": "mean"}}
    )
    assert results.verdict().startswith("Frequency × severity beats Mean")


def test_six_real_covers_reach_gross_premium_and_dislocation(shared):
    """French motor data: Dutang and Charpentier, CASdatasets."""
    names = ("Damage", "Fire", "Other", "TPL", "Theft", "Windscreen")
    covers = [{"name": c, "amount": f"Loss{c}", "counts": f"Claims{c}"} for c in names]
    results = covered(shared / "data/policies/fremotor.parquet", covers, group="IDpol")
    blocks = blocks_of(results, "gross-premium", model="frequency-severity", **LOADINGS)
    steps = blocks["Premium build-up"].frame.set_index("Step")["Whole book"]
    assert list(steps.index[:6]) == list(names)
    assert steps["Net risk premium"] == pytest.approx(results.book.numbers("Loss").sum())
    assert blocks["Dislocation by Region"].frame["New premium"].sum() == pytest.approx(
        steps["Gross premium"], rel=1e-3
    )
    assert results.verdict().startswith("Frequency × severity beats Mean")
