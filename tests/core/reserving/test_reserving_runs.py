from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from riskbench import Control, Projection, ReservingStudy, UserError
from riskbench.reserving.checking import checked, lognormal_quantiles
from riskbench.reserving.runner import run_methods
from riskbench.reserving.tails import Tail
from riskbench.saving import storage
from runoffs import NAN, SMALL, known, project, squares, triangles_of


def run(triangles, models=("chain-ladder",), previous=None, progress=lambda _: None, **study):
    models = models if isinstance(models, dict) else {id: {} for id in models}
    study = ReservingStudy.parse({"models": models, **study})
    return run_methods(study, triangles, Control(progress=progress), previous)


def test_the_back_test_by_hand():
    # Without the last diagonal, the factors are 645 / 430 and 345 / 310.
    row = run(triangles_of(SMALL)).leaderboard.iloc[0]
    errors = np.array([335 * 345 / 310 - 380, 215 * 645 / 430 - 340])
    assert row["cells"] == 2
    assert row["absolute_error"] == pytest.approx(np.abs(errors).sum())
    assert row["squared_error"] == pytest.approx(errors @ errors)
    assert row["bias"] == pytest.approx(errors.sum() / (45 + 125))


def test_the_files_have_the_promised_columns():
    files = run(known(squares(2))).files()
    amounts = ["latest", "ultimate", "reserve", "se"]
    quantiles = ["q05", "q25", "q50", "q75", "q95", "q995"]
    assert list(files["reserves.csv"]) == ["Book", "model", "origin", *amounts, "reason"]
    assert list(files["totals.csv"]) == ["Book", "model", *amounts, *quantiles, "reason"]
    sums = files["reserves.csv"].groupby("Book")["reserve"].sum()
    assert sums.tolist() == pytest.approx(files["totals.csv"]["reserve"].tolist())


def test_the_verdict_names_a_clear_winner_and_only_a_clear_one():
    clear = run(known(squares(30, noise=0.3)), ["chain-ladder", "pooled"])
    assert clear.verdict().startswith("Pooled regression beats Chain ladder by")
    close = run(triangles_of(SMALL), {"chain-ladder": {}, "simple": {"id": "level-cape-cod"}})
    assert close.verdict().startswith("No clear winner between")
    twins = run(known(squares(1)), ["chain-ladder", "bootstrap"])
    assert "make the same predictions" in twins.verdict()


def test_a_default_run_leaves_out_what_it_cannot_feed_but_a_named_method_fails():
    default = run(triangles_of(SMALL), ())
    assert not default.failures
    assert "premium" in default.left_out["Cape Cod"]
    edited = default.study.with_settings({"chain-ladder.latest": 2})
    assert not run_methods(edited, triangles_of(SMALL), Control()).failures
    named = run(triangles_of(SMALL), ["chain-ladder", "cape-cod"])
    assert named.leaderboard["status"].tolist() == ["ok", "failed"]
    assert "premium" in named.failures["cape-cod"]


def test_a_method_that_raises_fails_alone_and_the_blend_goes_on():
    models = {
        "link-ratio-ml": {"learners": "oracle"},
        "blend": {"members": "chain-ladder,link-ratio-ml"},
    }
    reserves = run(known(squares(1)), models)
    assert list(reserves.failures) == ["link-ratio-ml"]
    assert 'no model "oracle"' in reserves.failures["link-ratio-ml"]
    assert reserves.totals["reserve"].round(6).nunique() == 1


def test_an_origin_with_no_data_keeps_its_row():
    row = run(triangles_of([SMALL[0], [NAN], *SMALL[2:]])).reserves.iloc[1]
    assert (row["origin"], row["reserve"]) == ("2021", 0)
    assert "No amounts" in row["reason"]


def test_a_whole_diagonal_may_be_missing():
    full = squares(1, size=10)
    holed = replace(full, paid=np.where(full.calendar == 8, NAN, full.paid))
    reserves = run(known(holed), {"blend": {"members": "chain-ladder,cape-cod"}})
    assert not reserves.failures
    assert reserves.totals["ultimate"].to_numpy() == pytest.approx(
        full.paid[..., -1].sum(), rel=0.05
    )


def test_open_claims_at_the_last_age_call_for_a_tail():
    settled = known(squares(1, size=12))
    still_open = replace(settled, incurred=settled.paid * 1.2)
    assert not run(settled).warnings
    assert "20% of paid" in run(still_open).warnings[0]
    assert not run(still_open, tail={"curve": "constant"}).warnings


def test_only_what_changed_runs_again():
    triangles, heard = known(squares(1)), []
    first = run(triangles, ["chain-ladder", "cape-cod"], progress=heard.append)
    assert [len(progress.so_far.entries) for progress in heard if progress.so_far] == [1, 2]
    second = run(triangles, {"chain-ladder": {}, "cape-cod": {"decay": 0.5}}, first)
    assert second.entry("chain-ladder").projection is first.entry("chain-ladder").projection
    assert second.entry("cape-cod").projection is not first.entry("cape-cod").projection
    doubled = run(replace(triangles, paid=2 * triangles.paid), previous=first)
    assert doubled.totals["reserve"][0] == pytest.approx(2 * first.totals["reserve"][0])


def test_reserves_are_stored_whole():
    reserves = run(known(squares(2)), ["bootstrap", "munich"])
    again = storage.loads(storage.dumps(reserves))
    for name, table in reserves.files().items():
        pd.testing.assert_frame_equal(table, again.files()[name])


def test_the_studys_tail_reaches_a_method_that_has_none():
    triangles = known(squares(1))
    plain = project("munich", triangles)
    tailed = project("munich", triangles, tail=Tail(curve="constant", factor=1.1))
    np.testing.assert_allclose(tailed.ultimate, 1.1 * plain.ultimate)


@pytest.mark.parametrize("curve", ["exponential", "inverse-power"])
def test_a_divergent_tail_is_refused(curve):
    rising = triangles_of([[100, 110, 130, 170], [100, 110, 130], [100, 110], [100]])
    assert "diverges" in project("chain-ladder", rising, tail=Tail(curve=curve)).unsuitable[0]


@pytest.mark.parametrize(
    ("given", "words"),
    [
        (np.ones((1, 4, 4)), "must give a Projection"),
        (Projection(np.ones((4, 4))), r"shape \(1, 4, 4\)"),
        (Projection(np.ones((1, 4, 4)), total_se=np.ones(3)), "total_se must have"),
        (Projection(np.ones((1, 4, 4)), se=-np.ones((1, 4, 4))), "not be negative"),
    ],
)
def test_a_malformed_projection_is_refused(given, words):
    with pytest.raises(UserError, match=words):
        checked(given, triangles_of(SMALL))


def test_nan_is_reported_and_known_cells_cannot_be_rewritten():
    triangles = known(squares(2))
    completed = np.ones(triangles.paid.shape)
    completed[1, -1, -1] = np.inf
    own = checked(Projection(completed), triangles)
    assert list(own.unsuitable) == [1]
    assert own.ultimate[0, 0] == triangles.paid[0, 0, -1]


def test_lognormal_quantiles_match_both_moments():
    quantiles = lognormal_quantiles(np.array([100.0, -100]), np.array([20.0, 20]))
    assert quantiles.mean(axis=1) == pytest.approx([100, -100], rel=0.005)
    assert quantiles.std(axis=1) == pytest.approx([20, 20], rel=0.05)
