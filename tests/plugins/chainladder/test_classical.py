import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from riskbench import ReservingContext
from riskbench.reserving.judgement import Judgement
from riskbench_chainladder.mack import mack_errors, one_year_errors
from runoffs import NAN, SMALL, known, project, reserve_of, squares, triangles_of


def judged(**lists):
    items = {kind: [{**item, "reason": "Test"}] for kind, item in lists.items()}
    return {"judgement": Judgement.parse(items)}


def test_zero_is_a_value_and_a_blank_is_not():
    zero = triangles_of([[10, 20], [0, 5], [4]])
    blank = triangles_of([[10, 20], [NAN, 5], [4]])
    assert reserve_of("chain-ladder", zero) == pytest.approx(4 * 1.5)
    assert reserve_of("chain-ladder", blank) == pytest.approx(4 * 1.0)


def test_an_origin_at_zero_gets_a_note_and_a_prior_projects_it():
    triangles = triangles_of([*SMALL[:3], [0]])
    [(_, note)] = project("chain-ladder", triangles).notes
    assert "cannot project 2023" in note
    assert "Bornhuetter-Ferguson" in note
    prior = judged(priors={"origin": "2023", "ultimate": 400})
    own = project("bornhuetter-ferguson", triangles, **prior)
    developed = 1 / ReservingContext(triangles).pattern().to_ultimate[0, 0]
    assert own.ultimate[0, -1] == pytest.approx(400 * (1 - developed))
    assert "2021 and 2022 follow the chain ladder" in own.notes[0][1]


@pytest.mark.parametrize("rows", [[[0, 5], [0, 7], [3]], [[-100, 5], [101, 7], [3]]])
def test_a_factor_with_no_base_is_refused_until_it_is_set(rows):
    triangles = triangles_of(rows)
    assert "no development factor from age 1" in project("chain-ladder", triangles).unsuitable[0]
    assert reserve_of("chain-ladder", triangles, **judged(factors={"age": "1", "factor": 2})) == 3


def test_bornhuetter_ferguson_assumes_no_prior():
    assert "needs a prior" in project("bornhuetter-ferguson", known(squares(1))).unsuitable[0]


def test_benktander_runs_from_bornhuetter_ferguson_to_the_chain_ladder():
    triangles, prior = known(squares()), {"loss_ratio": 0.9}
    once = reserve_of("benktander", triangles, prior | {"iterations": 1})
    often = reserve_of("benktander", triangles, prior | {"iterations": 100})
    assert once == pytest.approx(reserve_of("bornhuetter-ferguson", triangles, prior))
    assert often == pytest.approx(reserve_of("chain-ladder", triangles), rel=1e-4)


def test_cape_cod_with_the_true_trend_recovers_the_ultimates():
    full = squares(1, noise=0)
    full = replace(full, paid=full.paid * 1.1 ** np.arange(8)[:, None])
    ultimate = project("cape-cod", known(full), {"trend": 0.1}).ultimate
    np.testing.assert_allclose(ultimate, full.paid[..., -1])


def test_the_incurred_reserve_includes_case_reserves_open_at_the_last_age():
    paid = triangles_of(SMALL)
    own = project("incurred-chain-ladder", replace(paid, incurred=paid.paid * 1.25))
    plain = project("chain-ladder", paid)
    np.testing.assert_allclose(own.ultimate, 1.25 * plain.ultimate)
    np.testing.assert_allclose(own.completed[..., :4], plain.completed)


def test_yearly_errors_add_up_to_macks_over_the_whole_run_off():
    pattern = ReservingContext(known(squares())).pattern()
    se, total = mack_errors(pattern)
    by_origin, whole = one_year_errors(pattern, diagonals=8)
    np.testing.assert_allclose(by_origin, se[..., -1])
    np.testing.assert_allclose(whole, total)
    assert (one_year_errors(pattern, diagonals=1)[1] < total).all()


def test_a_calendar_effect_fails_macks_test():
    full = squares(1, size=12, noise=0.02)
    inflated = np.diff(full.paid, prepend=0) * np.where(full.calendar % 2, 1.5, 1)
    columns = project("chain-ladder", known(triangles_of(inflated.cumsum(2)))).exhibits[2].columns
    assert columns["Statistic"][0, 1] < columns["Lower limit"][0, 1]


def test_the_bootstrap_range_holds_on_over_dispersed_poisson_triangles():
    means = 4000 * np.diff(1 - 0.6 ** np.arange(11))
    full = triangles_of(20.0 * np.random.default_rng(0).poisson(means, (200, 10, 10)).cumsum(2))
    triangles = known(full)
    actual = (full.paid[..., -1] - ReservingContext(triangles).pattern().latest).sum(axis=1)
    low, high = project("bootstrap", triangles, {"draws": 400}).quantiles[:, [9, 189]].T
    assert 0.83 <= np.mean((low < actual) & (actual < high)) <= 0.95


def test_a_cells_worked_error_matches_the_simulated_total_with_recoveries_too():
    means = np.array([900, 300, -200, 100, -80])
    paid = np.random.default_rng(0).normal(means, np.sqrt(5 * np.abs(means)), (1, 12, 5)).cumsum(2)
    paid[0, 3, 1:] = NAN  # The only origin still to develop, and not the last.
    own = project("bootstrap", triangles_of(paid), {"draws": 20_000})
    assert own.se[0, 3, -1] == pytest.approx(own.total_se[0], rel=0.02)
    mean = own.exhibits[0].columns["Value"][0, 0]
    assert mean == pytest.approx(own.ultimate[0, 3] - paid[0, 3, 0], rel=0.02)


def test_thirty_years_of_months_take_little_memory():
    triangles = known(squares(1, size=360))
    tracemalloc.start()
    project("chain-ladder", triangles)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50 * triangles.paid.nbytes
