"""What must hold for every registered reserving method."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import riskbench
from riskbench.plugins.registry import registry
from riskbench.reserving.cutting import known_at
from runoffs import known, long_form, project, reserve_of, squares, triangles_of

OPTIONS = {
    "bornhuetter-ferguson": {"loss_ratio": 0.7},
    "bootstrap": {"draws": 200},
    "settlement-rate": {"draws": 100},
    "link-ratio-ml": {"learners": ["m5"]},
    "blend": {"members": ["chain-ladder", "munich", "pooled"]},
}
METHODS = {id: OPTIONS.get(id, {}) for id in registry().reserving_methods}
AMOUNTS = ["Paid", "Incurred", "Counts"]


def run(frame):
    return riskbench.reserve(frame, by="Book", counts="Counts", as_of=2027, models=METHODS)


@pytest.fixture(scope="module")
def frame():
    return long_form(squares(2, size=9))


@pytest.fixture(scope="module")
def reserves(frame):
    return run(frame)


def scrambled(frame, cells):
    changed, rng = frame.copy(), np.random.default_rng(1)
    changed.loc[cells, AMOUNTS] *= rng.uniform(1.05, 1.3, (cells.sum(), 3))
    changed.loc[frame["Origin"] > 2027, "Premium"] *= 3
    return changed


def test_no_cell_after_the_valuation_changes_any_estimate(frame, reserves):
    again = run(scrambled(frame, frame["Origin"] + frame["Lag"] - 1 > 2027))
    assert [entry.name for entry in reserves.finishers] == list(reserves.entries)
    assert reserves.entries.keys() == METHODS.keys()
    pd.testing.assert_frame_equal(reserves.reserves, again.reserves, check_exact=True)
    pd.testing.assert_frame_equal(reserves.totals, again.totals, check_exact=True)
    assert reserves.verdict() == again.verdict()
    assert not reserves.outcomes.equals(again.outcomes)


def test_no_removed_cell_changes_a_back_tests_prediction(frame, reserves):
    again = run(scrambled(frame, frame["Origin"] + frame["Lag"] - 1 == 2027))
    for entry in reserves.finishers:
        assert not np.isnan(entry.expected).all()
        np.testing.assert_array_equal(entry.expected, again.entries[entry.name].expected)
        np.testing.assert_array_equal(entry.se, again.entries[entry.name].se)
    assert not reserves.totals.equals(again.totals)


@pytest.mark.parametrize("id", METHODS)
def test_reserves_scale_with_the_currency(id):
    one = known(squares())
    many = replace(
        one, paid=one.paid * 1024, incurred=one.incurred * 1024, premium=one.premium * 1024
    )
    assert reserve_of(id, many, METHODS[id]) == pytest.approx(
        1024 * reserve_of(id, one, METHODS[id]), rel=1e-3
    )


@pytest.mark.parametrize("id", METHODS)
def test_yearly_origins_that_develop_by_quarter(id):
    full = squares(2, size=24, noise=0.05)
    arrays = {name: getattr(full, name)[:, :6] for name in ("incurred", "premium", "counts")}
    full = triangles_of(full.paid[:, :6], ages_per_origin=4, months_per_age=3, **arrays)
    ultimate = project(id, known_at(full, 23), METHODS[id]).ultimate
    np.testing.assert_allclose(ultimate, full.paid[..., -1], rtol=0.15)


CELLS = st.sampled_from([np.nan, 0.0, 0.0, -40.0, 1.0, 25.0, 60.0, 100.0, 1e6])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("id", METHODS)
@settings(max_examples=10)
@given(arrays(float, (3, 6, 6), elements=CELLS))
def test_a_hostile_triangle_gets_an_answer_or_a_reason_and_spares_its_neighbour(id, cells):
    full = squares(2, size=6)
    full.paid[0], full.incurred[0], full.premium[0] = cells[0], cells[1], cells[2, 0]
    own = project(id, known(full), METHODS[id])
    assert np.isfinite(own.ultimate[1]).all()
    assert np.isfinite(own.ultimate[0]).all() or "must be finite" not in own.unsuitable[0]


def test_unscreened_triangles_get_an_answer_or_a_reason(shared):
    path = shared / "data" / "triangles" / "schedule_p_all.parquet"
    models = METHODS | {"bootstrap": {"draws": 100}}
    found = riskbench.reserve(
        path, by="Line,Company", as_of=2007, models=models, settings={"back_test.cuts": 0}
    )
    assert len(found.reserves) == 772 * 10 * len(METHODS)
    for table in (found.reserves, found.totals):
        numbers = table.drop(columns=["Line", "Company"]).select_dtypes("number")
        assert (np.isfinite(numbers).all(axis=1) | (table["reason"] != "")).all()
        assert not np.isinf(numbers).any(axis=None)
        assert not table["reason"].str.contains("must be finite").any()
    assert found.totals.query("model == 'blend'")["reserve"].notna().all()


def test_ten_years_of_months():
    full = replace(squares(1, size=120, noise=0.3), months_per_age=1)
    for id in ("chain-ladder", "bootstrap", "munich", "cape-cod", "settlement-rate"):
        ultimate = project(id, known(full), METHODS[id]).ultimate
        assert ultimate.sum() == pytest.approx(full.paid[..., -1].sum(), rel=0.03)
