"""The views, and the judgement that their actions put in the study."""

from dataclasses import replace

import numpy as np
import pytest

from riskbench import Choice, Control, Projection, ReservingStudy, UserError, analyse
from riskbench.reserving.analyses import riskbench_analyses
from riskbench.reserving.checking import NORMAL
from riskbench.reserving.runner import run_methods
from riskbench.reserving.views.ranges import summed
from riskbench.saving.study_file import from_toml, to_toml
from runoffs import SMALL, known, squares, triangles_of

ANALYSES = {analysis.id: analysis for analysis in riskbench_analyses()}
STUDY = ReservingStudy(models={"chain-ladder": {}, "level-cape-cod": {}})


def run(study=STUDY, triangles=None):
    return run_methods(study, triangles or triangles_of(SMALL), Control())


def view(reserves, id, **options):
    return list(ANALYSES[id].run(reserves, ANALYSES[id].options.parse(options)))


def clicked(reserves, action, **answers):
    """As the window does: fill in what is asked, edit the study, save it, and run again."""
    assert answers.keys() == action.asks.keys()
    study = reserves.study.applied(replace(action, value=action.value | answers))
    return run(from_toml(to_toml(study)), reserves.triangles)


def ultimates(reserves, name="chain-ladder"):
    return reserves.entry(name).projection.ultimate


@pytest.mark.parametrize(
    "triangles",
    [
        squares(12),
        triangles_of(SMALL),
        triangles_of([[1, 2], [3]]),
        triangles_of([[0, 0, 0], [0, 0], [0]]),
    ],
)
def test_every_view_runs(triangles):
    study = STUDY.edited(["layout", "as_of"], triangles.origins[-1])
    sections = analyse(run(study, triangles), only=ANALYSES)
    assert {id: section.failure for id, section in sections.items() if section.failure} == {}
    assert {"reserves", "cash-flows", "factors", "tail-sensitivity"} <= sections.keys()


def test_many_triangles_show_a_total_and_the_largest_or_the_one_named():
    reserves = run(triangles=known(squares(12)))
    choice = view(reserves, "reserves")[-1]
    assert isinstance(choice, Choice)
    assert (len(choice.views), next(iter(choice.views))) == (9, "All 12 triangles")
    assert list(view(reserves, "reserves", segment="Book 7")[-1].views) == ["Book 7"]


def test_excluding_a_link_ratio_and_taking_it_back():
    before = run()
    after = clicked(before, view(before, "factors")[0].actions[2, 0][0], reason="A large claim")
    assert ultimates(after)[0, 3] == pytest.approx(260 * 645 / 430 * 725 / 645 * 352 / 345)
    assert view(after, "overrides")[0].frame["Reason"].tolist() == ["A large claim"]
    ratios = view(after, "factors")[0]
    assert ratios.struck == [(2, 0)]
    assert after.study.applied(ratios.actions[2, 0][0]) == before.study


def test_an_override_for_one_triangle_spares_the_others():
    before = run(triangles=known(squares(2)))
    table = view(before, "factors")[0].views["Book 1"][1]
    after = clicked(before, table.actions[0][0], factor="9", reason="Benchmark")
    changed = ultimates(after) != ultimates(before)
    assert np.argwhere(changed).tolist() == [[1, 7]]


def test_the_back_test_says_whether_it_includes_overrides():
    before = run()
    after = clicked(before, view(before, "factors")[1].actions[0][0], factor="2", reason="Why not")
    expected = before.entry("chain-ladder").expected
    assert (after.entry("chain-ladder").expected == expected).all()
    assert "leaves out your" in after.standings().caption
    included = run(after.study.edited(["back_test", "judgement"], True))
    assert (included.entry("chain-ladder").expected != expected).any()
    assert "includes your" in included.standings().caption


def test_a_tail_and_a_prior_set_by_hand():
    before = run()
    tail = view(before, "tail-sensitivity")[0].actions[3][0]
    tailed = clicked(before, tail, factor="1.1", reason="Industry pattern")
    np.testing.assert_allclose(ultimates(tailed), 1.1 * ultimates(before))
    nil = clicked(before, view(before, "priors")[0].actions[3][0], ultimate="0", reason="Commuted")
    assert ultimates(nil, "level-cape-cod")[0, 3] == 260


def test_selecting_a_method_for_each_origin():
    def select(reserves, row, label):
        actions = view(reserves, "reserves")[-1].actions[row]
        return clicked(reserves, next(a for a in actions if label in a.label), reason="Maturity")

    reserves = select(select(run(), 4, "Chain ladder"), 3, "Level Cape Cod")
    expected = [*ultimates(reserves)[0, :3], ultimates(reserves, "level-cape-cod")[0, 3]]
    assert ultimates(reserves, "selected")[0].tolist() == expected
    assert "Your selection puts the reserve" in reserves.verdict()
    assert "selected" not in [entry.name for entry in reserves.tested]


@pytest.mark.parametrize(
    ("item", "words"),
    [
        ({"origin": "2021", "age": "1", "reason": " "}, "reason"),
        ({"origin": "1999", "age": "1", "reason": "Old"}, 'origin .* "1999"'),
        ({"origin": "2020", "age": "4", "reason": "Late"}, "Set a tail"),
    ],
)
def test_an_override_needs_a_reason_and_a_cell(item, words):
    with pytest.raises(UserError, match=words):
        run(STUDY.edited(["judgement", "exclusions"], [item]))


def test_cash_flows_add_up_to_the_reserve_and_are_discounted_from_mid_year():
    reserves = run(STUDY.edited(["tail", "curve"], "exponential"))
    _, flows, following = view(reserves, "cash-flows", method="chain-ladder", discount=0.05)
    _, plain, discounted = flows.frame.to_numpy().T
    assert plain[-1] == pytest.approx(reserves.reserve(reserves.entry("chain-ladder")).sum())
    assert discounted[1] == pytest.approx(plain[1] / 1.05**1.5)
    assert following.frame["Chain ladder"].iloc[-1] == pytest.approx(plain[0])


@pytest.mark.parametrize(("correlation", "sd"), [(0, 2), (0.5, 10**0.5), (1, 4)])
def test_the_total_of_four_normal_reserves(correlation, sd):
    total = summed(np.tile(NORMAL, (4, 1)), correlation, seed=0)
    assert total[Projection.LEVELS == 0.95] == pytest.approx(1.645 * sd, rel=0.04)
