import numpy as np
import pytest

import riskbench
from books import blocks_of
from riskbench import UserError
from riskbench.samples import farm
from riskbench_underwriting.chain import Chain
from riskbench_underwriting.options import Scenario, Underwriting
from riskbench_underwriting.position import GROUPS, Position

OPTIONS = {"inflation": "Inflation", "case_reserve": "CaseReserve", "premium_index": 0.03}
DATES = {"loss_date": "LossDate", "payment_date": "PaymentDate", "paid": "Paid"}


@pytest.fixture(scope="module")
def book():
    return farm.simulate(8000)


@pytest.fixture(scope="module")
def results(book):
    return riskbench.compare(
        book, task="pure-premium", target="ClaimAmount", counts="Claims", premium="Premium",
        features="Crop,Drought,FarmSize,Pests", models="glm", folds=3,
    )  # fmt: skip


@pytest.fixture(scope="module")
def chain(results):
    return Chain(results, Underwriting(**OPTIONS))


def test_a_worked_position():
    position = Position(
        cost=np.array([100.0, 200, 300]),
        inflation=np.array([0.1, 0.1, 0]),
        reserve=np.array([50.0, 0, 500]),
        premium=np.array([400.0, 320, 350]),
    )
    assert list(position.risk_premium) == pytest.approx([110, 220, 300])
    assert list(position.adequacy) == pytest.approx([345, 320, -150])
    assert list(position.obligation) == pytest.approx([165, 220, 800])
    assert list(position.band([150, 300])) == [0, 1, 2]
    assert [GROUPS[g] for g in position.group(0.25, 0.9)] == ["Profitable", "At risk", "Onerous"]


def test_the_chain_learns_inflation_and_reserves(chain, book):
    base, dry = chain.baseline, (book["Drought"] == "Yes").to_numpy()
    assert base.inflation[dry].mean() == pytest.approx(book["Inflation"][dry].mean(), abs=1e-3)
    assert base.reserve.sum() == pytest.approx(book["CaseReserve"].sum(), rel=0.01)
    np.testing.assert_allclose(base.premium, 1.03 * book["Premium"])


@pytest.mark.parametrize(
    "shock", [{"claims": 2}, {"inflation": 0.1}, {"feature": "FarmSize", "times": 1.5}]
)
def test_a_scenario_changes_only_its_segment(chain, book, shock):
    after = chain.under(Scenario(name="Test", segment="Crop", equals="Maize", **shock))
    maize = (book["Crop"] == "Maize").to_numpy()
    for name, before in chain.baseline.amounts().items():
        np.testing.assert_array_equal(after.amounts()[name][~maize], before[~maize])
    assert after.risk_premium[maize].sum() > 1.05 * chain.baseline.risk_premium[maize].sum()


def test_a_shock_to_one_band(chain):
    top = chain.baseline.band(chain.limits) == 3
    after = chain.under(Scenario(name="Test", band=4, claims=1.5))
    np.testing.assert_allclose(after.cost / chain.baseline.cost, np.where(top, 1.5, 1))


def test_drought_everywhere_leaves_dry_farms_as_they_were(chain, book):
    rise = (
        chain.under(Scenario(name="Test", feature="Drought", becomes="Yes")).cost
        / chain.baseline.cost
    )
    assert rise[book["Drought"] == "Yes"] == pytest.approx(1)
    assert (rise[book["Drought"] == "No"] > 1.3).all()


def test_a_changed_input_reaches_a_policy_modelled_at_no_cost(results):
    chain = Chain(results, Underwriting())
    chain.modelled.cost[0] = chain.baseline.cost[0] = 0
    assert 0 < chain.under(Scenario(name="Test", feature="Drought", becomes="Yes")).cost[0] < np.inf


def test_a_level_that_does_not_exist_is_refused(chain):
    with pytest.raises(UserError, match='Did you mean "Maize"'):
        chain.under(Scenario(name="Test", segment="Crop", equals="Maise"))


def test_the_tables_reconcile(results, book):
    blocks = blocks_of(
        results, "underwriting", limits=[1000, 3000], per_policy=True, **OPTIONS, **DATES
    )
    each = blocks["Underwriting by policy"].frame
    by_band = blocks["Bands by predicted cost"].frame
    referred = (each["Risk premium"] >= 3000).to_numpy()
    assert (each["Band"] == "Refer").tolist() == referred.tolist()
    assert by_band["Actual loss ratio"][2] == pytest.approx(
        book["ClaimAmount"][referred].sum() / book["Premium"][referred].sum()
    )
    tests = blocks["Stress tests"].frame.set_index("Test")["Total obligation"]
    assert tests["Baseline"] == pytest.approx(each["Total obligation"].sum())
    assert tests["All claims × 1.5"] == pytest.approx(1.5 * tests["Baseline"])
    stressed = blocks["Stress tests"].frame.set_index("Test").loc["All claims × 1.5"]
    before, after = (np.digitize(times * each["Risk premium"], [1000, 3000]) for times in (1, 1.5))
    assert stressed["Moved up"] == pytest.approx(np.mean(after > before))
    assert stressed["Referred"] == pytest.approx(np.mean(after == 2))
    policy_level, _, chain_ladder = blocks["Reserves two ways"].frame["Reserve"]
    assert chain_ladder == pytest.approx(policy_level, rel=0.4)


def test_real_crop_insurance_runs_through_bands_and_stresses(shared):
    """USDA Risk Management Agency data, by way of the rfcip package."""
    results = riskbench.compare(
        shared / "data/small/us_crop.csv", task="pure-premium", target="gross_indemnity",
        exposure="gross_liability", premium="gross_premium",
        features="state,fund_abb,reinsurance_year",
        models="glm,elm", source={"drop_bad_rows": True},
    )  # fmt: skip
    shock = {"name": "Texas", "segment": "state", "equals": "TX", "claims": 2}
    blocks = blocks_of(results, "underwriting", inflation_rate=0.03, scenarios=[shock])
    assert blocks["Bands by predicted cost"].frame["Policies"][:-1].sum() == len(results.book)
    tests = blocks["Stress tests"].frame.set_index("Test")["Risk premium"]
    assert tests["Baseline"] < tests["Texas"] < tests["All claims × 1.5"]
