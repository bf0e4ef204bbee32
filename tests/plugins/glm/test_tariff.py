"""The tariff's limits and accuracy, and pricing from exported tables alone."""

import numpy as np
import pandas as pd
import pytest

import riskbench
from books import FEATURES, ROLES, policies, train_on
from riskbench import Context, Rows, UserError


def rugged(rows=12_000, seed=0):
    """A jump at age 25, a corner, 80 trades that matter, and some blanks."""
    rng, frame = np.random.default_rng(seed + 100), policies(rows, seed)
    trade = rng.integers(80, size=rows)
    corner = (frame["Region"] == "East") & (frame["Power"] >= 100)
    rate = 0.4 * np.where(frame["Age"] < 25, 3, 1) * np.where(corner, 3, 1)
    claims = rng.poisson(rate * np.exp(0.4 * np.sin(trade)) * frame["Exposure"])
    return frame.assign(
        Trade=[f"T{k}" for k in trade],
        Claims=claims,
        Amount=rng.gamma(2 * claims, 500),
        Age=frame["Age"].mask(frame.index % 50 == 0),
    )


def rows_of(frame):
    return train_on(frame, features=[*FEATURES, "Trade"], **ROLES["frequency"])


def tables(fitted):
    return {tuple(axis.feature for axis in term.grid): term for term in fitted.rating.terms}


def test_it_finds_jumps_groups_and_corners_and_beats_the_glm():
    train, test = rows_of(rugged()), rows_of(rugged(seed=1))
    tariff, glm = (Context().fit(id, train) for id in ("tariff", "glm"))
    found = tables(tariff)
    assert 25 in found["Age",].grid[0].points
    assert ("Power", "Region") in found
    assert test.deviance(tariff.predict(test)) < 0.98 * test.deviance(glm.predict(test))


@pytest.mark.parametrize("limits", [{}, {"bands": 6, "tables": 1, "cells": 8}])
def test_tables_keep_to_their_limits(limits):
    fitted = Context().fit("tariff", rows_of(rugged()), limits)
    limits = {"bands": 30, "tables": 8, "cells": 150} | limits
    crossed = [term for key, term in tables(fitted).items() if len(key) == 2]
    assert (
        max(len(t.effects) for key, t in tables(fitted).items() if len(key) == 1) <= limits["bands"]
    )
    assert 1 <= len(crossed) <= limits["tables"]
    assert max(term.grid[0].spare * term.grid[1].spare for term in crossed) <= limits["cells"]


def test_a_book_with_no_interaction_gets_no_two_way_table():
    fitted = Context().fit("tariff", train_on(policies(8000)))
    assert max(map(len, tables(fitted))) == 1


@pytest.mark.parametrize(("task", "rows"), [("pure-premium", 200), ("regression", 100)])
def test_small_books_keep_up_with_a_glm_of_the_true_form(task, rows):
    test, leads = train_on(policies(5000, 99), task), []
    for seed in range(8):
        train = train_on(policies(rows, seed), task)
        glm, tariff = (Context().fit(id, train).predict(test) for id in ("glm", "tariff"))
        leads.append((test.deviance(glm) - test.deviance(tariff)) / test.deviance(train.mean))
    assert np.mean(leads) > -0.001
    assert min(leads) > -0.012


@pytest.mark.parametrize("task", ROLES)
def test_a_small_book_balances(task):
    train = train_on(policies(300), task)
    predicted = Context().fit("tariff", train).predict(train)
    assert np.average(predicted, weights=train.weight) == pytest.approx(train.mean, rel=1e-3)


def test_an_exact_target_gets_joined_bands():
    frame = policies(600).eval("Premium = 3 * Age + Power")
    train = train_on(frame.assign(Premium=frame["Premium"] + frame["Exposure"]), "regression")
    fitted = Context().fit("tariff", train)
    assert tables(fitted)["Age",].grid[0].kind == "spline"
    assert train.deviance(fitted.predict(train)) < 1e-4 * train.deviance(train.mean)


def test_monotone_factors_hold_against_the_data():
    train = rows_of(rugged())
    found = tables(Context().fit("tariff", train, {"increasing": "Age,Power"}))
    assert not any({"Age", "Power"} & set(key) for key in found if len(key) == 2)
    assert np.diff(found["Power",].effects[:-1]).min() >= 0
    assert np.diff(found["Age",].effects[:-1]).min() >= 0
    assert np.ptp(found["Power",].effects) > 0.3
    with pytest.raises(UserError, match="is a factor"):
        Context().fit("tariff", train, {"decreasing": "Region"})


def price_from(workbook, risk, base_formula):
    """One risk's price, by the rules that the workbook states and nothing else."""
    additive = "+" in base_formula.split(".")[0]
    total = workbook["Base rate"]["Base"][0]
    for number, kind, *features, _ in workbook["Tables"].to_numpy():
        sheets = [name for name in workbook if name.startswith(f"{number} ")]
        table = workbook[sheets[0]]
        values = table.iloc[:, -1]
        if kind == "two-way":
            rows = values[
                np.all([fits(table, workbook[sheets[-1]], f, risk[f]) for f in features], 0)
            ]
            factor = rows.item() if len(rows) else float(not additive)
        else:
            factor = one_way(table, values, kind, features[0], risk[features[0]], additive)
        total = total + factor if additive else total * factor
    return total / (1 + total) if base_formula.startswith("Odds") else total


def one_way(table, values, kind, feature, value, additive):
    if kind == "levels":
        listed = dict(zip(table[f"{feature} level"], values, strict=True))
        return listed.get(value, listed["(any other)"])
    if np.isnan(value):
        return values[table["Row"] == "(missing)"].item()
    if kind == "bands":
        return values[fits(table, None, feature, value) & (table["Row"] != "(missing)")].item()
    knots = table[f"{feature} knot"].dropna().to_numpy()
    value = np.clip(value, knots[0], knots[-1]) if kind == "spline" else value
    k = np.clip(np.searchsorted(knots, value) - 1, 0, len(knots) - 2)
    t, a, b = (value - knots[k]) / (knots[k + 1] - knots[k]), values[k], values[k + 1]
    return (1 - t) * a + t * b if additive else a ** (1 - t) * b**t


def fits(table, groups, feature, value):
    if f"{feature} group" in table:
        own = groups[(groups["Feature"] == feature) & (groups["Level"] == value)]
        return table[f"{feature} group"].isin(own["Group"])
    low, high = table[f"{feature} from"].fillna(-np.inf), table[f"{feature} below"].fillna(np.inf)
    return (low <= value) & (value < high)


@pytest.mark.parametrize("task", ["pure-premium", "claim", "regression"])
def test_the_workbook_alone_reproduces_predictions(task, tmp_path):
    features, frame = [*FEATURES, "Trade"], rugged(6000)
    edits = {"shapes": ["Power:linear"], "interactions": ["Age:Region", "Fuel:Power:Diesel:90"]}
    models = {"glm": edits, "tariff": {}, "banded": {"id": "glm", "numeric": "bands"}}
    results = riskbench.compare(
        frame, task=task, features=features, holdout=0.1, models=models, **ROLES[task]
    )
    risks = rugged(60, seed=2)[features].astype({"Power": float})
    risks.loc[:5, "Age"], risks.loc[6:9, "Power"] = (
        [5, 24, 25, 25.5, 200, np.nan],
        [1, 90, 400, np.nan],
    )
    risks.loc[10, "Region"], risks.loc[11, "Trade"] = "Mars", "Astronaut"
    kinds = {
        name: "category" if name in ("Region", "Fuel", "Trade") else float for name in features
    }
    rows = Rows(features=risks.astype(kinds), weight=np.ones(len(risks)))
    for name in models:
        riskbench.export_rating_tables(results, name, path := tmp_path / f"{name}.xlsx")
        workbook = pd.read_excel(
            path, None, engine="openpyxl", keep_default_na=False, na_values=[""]
        )
        formula = workbook["Base rate"]["Formula"][0]
        prices = [price_from(workbook, risk, formula) for risk in risks.to_dict("records")]
        assert prices == pytest.approx(results.model(name).predict(rows), rel=1e-9)
