import numpy as np
import pandas as pd
import pytest

import riskbench
from books import blocks_of, compared, policies
from riskbench import UserError
from riskbench.comparing.quoting import price_range
from riskbench.samples import cat_bonds

RISK = {"Age": 30, "Power": 80, "Region": "North", "Fuel": "Diesel"}


@pytest.fixture(scope="module")
def results():
    return compared(holdout=0.3)


def test_a_file_in_another_shape_gives_the_held_out_predictions(results, tmp_path):
    new = policies().take(results.held_out).drop(columns=["Claims", "Amount"]).iloc[:, ::-1]
    new.assign(Region=new["Region"].str.upper()).to_csv(
        tmp_path / "new.csv", sep=";", decimal=",", index=False
    )
    priced = riskbench.predict(results, tmp_path / "new.csv", "glm", out=tmp_path / "out.csv")
    np.testing.assert_allclose(priced["glm"], results.predictions["glm"])
    np.testing.assert_allclose(pd.read_csv(tmp_path / "out.csv")["glm"], priced["glm"])


def test_what_lies_outside_experience_is_counted(results):
    risks = pd.DataFrame([RISK, RISK | {"Region": "Moon", "Age": 120}, RISK | {"Age": 3}])
    notes = "\n".join(riskbench.predict(results, risks).attrs["notes"])
    assert "Region: 1 of 3 rows" in notes
    assert "Age: 2 of 3 rows" in notes
    assert "for one unit" in notes


@pytest.mark.parametrize(
    ("risks", "words"),
    [
        (pd.DataFrame([RISK]).rename(columns={"Power": "Powr"}), 'Did you mean "Powr"'),
        (pd.DataFrame([RISK | {"Exposure": -1}]), "blank or negative"),
        (pd.DataFrame([RISK | {"Age": "old"}]), "old"),
    ],
)
def test_risks_that_cannot_be_priced_are_refused(results, risks, words):
    with pytest.raises(UserError, match=words):
        riskbench.predict(results, risks)


def test_a_quote_is_the_prediction_for_one_unit(results):
    price = riskbench.predict(results, pd.DataFrame([RISK]), "glm")["glm"][0]
    places = [riskbench.quote(results, RISK, offered=price * k).iloc[0] for k in (0.1, 1, 10)]
    assert places[0]["price"] == pytest.approx(price)
    assert [place["offer"] for place in places] == ["below", "within", "above"]


def test_the_mean_is_quoted_from_every_fold():
    results = compared(models="mean")
    _, price, low, high, _ = riskbench.quote(results, RISK).iloc[0]
    assert (low + high) / 2 / price == pytest.approx(1 / results.leaderboard["balance"][0])


def test_a_quote_says_what_was_assumed_and_what_is_unfamiliar(results):
    blocks = blocks_of(results, "quote", risk={"Age": "120", "Region": "north"})
    assert "Age" in blocks["Outside experience"].text
    assert "Region" not in blocks["Outside experience"].text
    sources = blocks["The risk"].frame.set_index("Feature")["Source"]
    assert (sources["Age"], sources["Power"]) == ("Entered", "Typical of the book")


def coverage(bonds, target, features, model):
    """How often the 90% range holds bonds that neither the fit nor the range has seen."""
    held = []
    for part in range(5):
        new = np.arange(len(bonds)) % 5 == part
        results = riskbench.compare(
            bonds[~new], task="regression", target=target, features=features, models=model
        )
        prices = riskbench.predict(results, bonds[new], model)[model]
        for price, actual in zip(prices, bonds[target][new], strict=True):
            low, high = price_range(results, results.entry(model), price, 0.9)
            held.append(low <= actual <= high)
    return np.mean(held)


def test_the_range_holds_its_level_on_simulated_bonds():
    features = ["ExpectedLoss", "IssueYear", "PerilAndRegion"]
    assert 0.87 <= coverage(cat_bonds.simulate(), "Spread", features, "glm") <= 0.93


def test_the_range_holds_its_level_on_real_bonds(shared):
    features = [
        "ExpectedLoss", "Probabilityof1stLoss", "Amount", "MaturityTerm", "SPRating", "TriggerType",
        "RiskModeler", "IssueYear",
    ]  # fmt: skip
    target = "SpreadPremiumtoLIBOR"
    bonds = pd.read_csv(shared / "data/small/catbonds.csv")[[*features, target]].dropna()
    share = coverage(bonds, target, features, "forest")
    print(f"The 90% range held {share:.1%}")
    assert 0.85 <= share <= 0.95


def test_derived_and_capped_features_are_made_again():
    source = {"derived": {"Young": "Age < 25"}, "caps": {"Power": 100}}
    settings = {"glm.numeric": "linear"}
    results = compared(holdout=0.3, features="Young,Power", source=source, settings=settings)
    priced = riskbench.predict(results, policies().take(results.held_out), "glm")
    np.testing.assert_allclose(priced["glm"], results.predictions["glm"])


def test_a_date_can_be_quoted_and_is_reported_as_a_date():
    book = policies().assign(
        Start=pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(2000), "D")
    )
    results = compared(frame=book, features="Age,Start", holdout=0.3)
    priced = riskbench.predict(results, pd.DataFrame({"Age": [40], "Start": ["2031-05-01"]}), "glm")
    quoted = riskbench.quote(results, {"age": 40, "Start": "2031-05-01"}).set_index("model")
    assert quoted.loc["glm", "price"] == pytest.approx(priced["glm"][0])
    assert "training range of 2020-01-0" in priced.attrs["notes"][-1]


def test_severity_prices_one_claim_where_there_is_none_and_keeps_the_files_columns():
    risks = pd.DataFrame([RISK | {"Claims": count, "glm": 7} for count in (0, 1, 3)])
    priced = riskbench.predict(compared("severity", holdout=0.3), risks, "glm")
    assert list(priced["glm"] / priced["glm"][1]) == pytest.approx([1, 1, 3])
    assert list(priced["glm (given)"]) == [7] * 3


def test_the_studys_words_for_a_blank_hold_for_new_risks():
    book = policies().assign(
        Age=lambda book: book["Age"].mask(book.index % 9 == 0, 999).astype(str)
    )
    results = compared(frame=book, holdout=0.3, source={"blanks": ["999"]})
    priced = riskbench.predict(results, book.take(results.held_out), "glm")
    np.testing.assert_allclose(priced["glm"], results.predictions["glm"])
