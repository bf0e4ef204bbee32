"""The GLM's rules for awkward data, and an actuary's edits."""

import numpy as np
import pandas as pd
import pytest

from books import policies, train_on
from riskbench import Context, Rows, UserError
from riskbench_glm.glm.options import GlmOptions

ROLES = {"target": "Claims", "exposure": "Exposure"}


def fit(frame=None, **options):
    frame = policies() if frame is None else frame
    features = [name for name in frame if name not in ("Exposure", "Claims", "Amount", "Premium")]
    train = train_on(frame, features=features, **ROLES)
    return Context().fit("glm", train, options), train


def price(fitted, train, **values):
    """The first training risk, with some features changed."""
    features = train.features.iloc[:1].copy()
    for name, value in values.items():
        features[name] = pd.Categorical([value]) if name in train.factors else float(value)
    return fitted.predict(Rows(features=features, weight=np.ones(1)))[0]


def counted(fitted):
    return {(rule, factor): count for rule, factor, count, _ in fitted.rulings}


def test_the_largest_level_is_the_base_and_prices_unseen_levels():
    fitted, train = fit()
    assert "North" not in set(fitted.coefficients()["Level"])
    assert price(fitted, train, Region="Mars") == price(fitted, train, Region="North")


def test_aliased_columns_are_counted_and_change_nothing():
    frame = policies()
    twice = frame.assign(Zone=frame["Region"].str.lower(), Watts=frame["Power"] * 736.0)
    (plain, rows), (fitted, train) = fit(frame, numeric="linear"), fit(twice, numeric="linear")
    assert counted(fitted) == {("Aliased columns", "Watts"): 1, ("Aliased columns", "Zone"): 3}
    assert fitted.predict(train) == pytest.approx(plain.predict(rows))


def test_a_level_with_no_claims_is_cheap_but_not_free():
    frame = policies()
    frame.loc[frame["Region"] == "East", "Claims"] = 0
    fitted, train = fit(frame)
    assert counted(fitted) == {("No claims", "Region"): 1}
    assert 0.005 < price(fitted, train, Region="East") / price(fitted, train, Region="North") < 0.1


def test_thin_levels_are_pooled():
    frame = policies()
    frame.loc[:59, "Region"] = [f"Isle {k % 20}" for k in range(60)]
    fitted, train = fit(frame)
    assert counted(fitted) == {("Thin levels", "Region"): 20}
    assert price(fitted, train, Region="Isle 1") == price(fitted, train, Region="Isle 2")


@pytest.mark.parametrize("numeric", ["spline", "bands", "linear"])
def test_missing_numbers_get_their_own_relativity(numeric):
    frame = policies()
    frame["Age"] = frame["Age"].mask(frame.index < 300)
    fitted, train = fit(frame, numeric=numeric)
    assert counted(fitted) == {("Missing values", "Age"): 300}
    expected = (fitted.predict(train) * train.weight)[:300].sum()
    assert expected == pytest.approx(frame["Claims"][:300].sum())


def test_splines_stay_flat_beyond_the_data_and_lines_carry_on():
    spline, train = fit()
    line, _ = fit(numeric="linear")
    assert price(spline, train, Age=90) == price(spline, train, Age=1e9)
    assert (
        0 < price(line, train, Age=1e9) < price(line, train, Age=120) < price(line, train, Age=90)
    )


def test_perfect_separation_gives_finite_chances():
    frame = policies()
    frame["Claims"] = (frame["Age"] > 50).astype(int)
    train = train_on(frame, "claim")
    fitted = Context().fit("glm", train, {"numeric": "linear"})
    chances = fitted.predict(train)
    assert ("Separation", "All") in counted(fitted)
    assert 1e-6 < chances.min() < chances.max() < 1 - 1e-6
    assert np.mean((chances > 0.5) == train.rate) > 0.97


def test_a_thin_book_says_so():
    thin, ample = (fit(policies(rows)) for rows in (67, 2000))
    titles = [
        [getattr(b, "title", "") for b in model.explain(rows)] for model, rows in (thin, ample)
    ]
    assert ["This book is too thin for a GLM" in each for each in titles] == [True, False]


def test_no_table_shows_a_p_value_of_zero():
    train = train_on(
        policies().assign(Premium=lambda frame: frame["Age"] + frame.index % 2), "regression"
    )
    fitted = Context().fit("glm", train)
    tables = [b for b in fitted.explain(train) if "p-value" in getattr(b, "frame", ())]
    assert fitted.tests()["p-value"].min() == fitted.coefficients()["p-value"].min() == 0
    assert [table.frame["p-value"].min() for table in tables] == [1e-300, 1e-300]
    assert all("1e-300 means that or less" in table.caption for table in tables)


def test_a_knot_that_no_row_reaches_gets_no_coefficient():
    frame = policies()
    frame["Age"] = frame["Age"].clip(lower=30.3)
    fitted, _ = fit(frame, shapes="Age:spline:-19.1/30.3/60/200/300", bases="Age:60")
    levels = fitted.coefficients().query("Factor == 'Age'")["Level"]
    assert list(levels) == ["at 30.3", "at 200"]
    assert not fitted.rulings


def test_edits_written_as_text_shape_the_fit():
    fitted, train = fit(
        shapes="Age:bands:30/60,Power:linear",
        groups="Region:South/West",
        bases="Region:East,Age:20",
        fixed="Fuel:Diesel:1.25",
    )
    levels = list(fitted.coefficients()["Level"][1:])
    assert levels == ["30 to 59", "60 and over", "per unit", "North", "South and West"]
    diesel, petrol = (price(fitted, train, Fuel=fuel) for fuel in ("Diesel", "Petrol"))
    assert diesel / petrol == pytest.approx(1.25)
    assert fitted.predict(train) @ train.weight == pytest.approx(train.rate @ train.weight)


def test_an_interaction_of_factors_fits_every_cell():
    fitted, train = fit(interactions="Region:Fuel")
    gaps = pd.Series((fitted.predict(train) - train.rate) * train.weight)
    assert gaps.groupby([train.features["Region"], train.features["Fuel"]]).sum().abs().max() < 1e-3
    assert (fitted.coefficients()["Factor"] == "Region × Fuel").sum() == 3


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"shapes": "Agee:linear"}, 'Did you mean "Age"'),
        ({"shapes": "Region:linear"}, "is a factor"),
        ({"groups": "Age:20/21"}, "Give it bands"),
        ({"groups": "Region:East/West,Region:West/North"}, "is in two"),
        ({"groups": "Region:Eastt/Wst"}, 'Did you mean "East"'),
        ({"clusters": "Age:3"}, 'no factor "Age"'),
        ({"bases": "Region:Nort"}, 'Did you mean "North"'),
        ({"bases": "Age:young"}, "give a number"),
        ({"fixed": "Fuel:Diesel:0"}, "above 0"),
        ({"fixed": "Fuel:Diesel:2", "bases": "Fuel:Diesel"}, "Choose another"),
        ({"fixed": "Age:30:2", "shapes": "Age:spline"}, "needs levels or bands"),
        ({"interactions": "Age:Age"}, "twice"),
        ({"interactions": "Age"}, "first:second"),
    ],
)
def test_mistaken_edits_are_explained(options, words):
    with pytest.raises(UserError, match=words):
        fit(policies(300), **options)


def test_edits_round_trip_as_plain_data():
    options = GlmOptions.parse({"interactions": [["Age", "Power"], "Age:Region:30/60:West"]})
    assert options.interactions[1].first_cuts == ("30", "60")
    assert GlmOptions.parse(options.changes()) == options


@pytest.mark.parametrize("task", ["frequency", "claim"])
def test_one_wild_value_with_no_claim_does_not_move_a_straight_line(task):
    book = policies(4000)
    wild = book.assign(Age=book["Age"].mask(book.index == book["Claims"].idxmin(), 30_000))
    usual, strayed = (
        Context().fit("glm", train_on(frame, task), {"numeric": "linear"}) for frame in (book, wild)
    )
    assert strayed.statistics.deviance == pytest.approx(usual.statistics.deviance, abs=2)
    assert not strayed.rules()["Rule"].eq("Separation").any()
