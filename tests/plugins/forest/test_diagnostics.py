from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import riskbench
from books import regression
from riskbench import Context
from riskbench_forest import kernels
from riskbench_forest.diagnostics import diagnose, minimal_depths
from riskbench_forest.options import ForestOptions
from riskbench_forest.regression import beside_regression
from riskbench_forest.stability import Stability
from riskbench_forest.trees import Tree
from riskbench_forest.tuning import tune

FEW = ForestOptions(trees=40)


def simulated(rows, seed=0):
    """A, B and C matter, in that order. The rest are noise."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.uniform(-1, 1, (rows, 6)), columns=["A", "B", "C", "N1", "N2", "N3"])
    frame["N4"] = rng.choice(list("abcdefghij"), rows)
    signal = 4 * frame["A"] + 5 * frame["B"] ** 2 + np.sign(frame["C"])
    return frame.assign(Y=signal + rng.normal(0, 0.5, rows))


def book(rows, seed=0):
    return regression(simulated(rows, seed), "Y")


def test_bags_are_poisson_and_keep_groups_whole():
    rows, repeats = kernels.draw(3, np.arange(200_000) // 2, np.ones(200_000))
    drawn = np.bincount(rows, repeats, 200_000)
    assert np.array_equal(drawn[::2], drawn[1::2])
    assert [drawn.mean(), drawn.var(), np.mean(drawn == 0)] == pytest.approx(
        [1, 1, 1 / np.e], rel=0.02
    )


def test_out_of_bag_error_foretells_new_rows_and_noise_ranks_last():
    train, test = book(800), book(3000, seed=1)
    forest = Context().fit("forest", train, {"trees": 200})
    found = diagnose(forest, train, looks=5)
    assert found.final.mse == pytest.approx(test.deviance(forest.predict(test)) / 3000, rel=0.15)
    assert found.accuracy[5].mse > 1.5 * found.final.mse
    assert list(np.argsort(-found.importance)[:3]) == [0, 1, 2]
    assert found.scaled[:3].min() > 10 > np.abs(found.scaled[3:]).max()
    assert found.depths[:3].max() < found.threshold < found.depths[3:].min()


def test_repeated_rows_of_a_group_do_not_flatter_the_forest():
    once = book(200)
    once = replace(once, rate=np.random.default_rng(5).normal(size=200))
    copies = np.arange(200).repeat(4)
    train = replace(once.take(copies), groups=copies)
    assert diagnose(Context().fit("forest", train, {"trees": 60}), train).final.r2 < 0.05


def test_minimal_depth_on_a_worked_tree():
    tree = Tree(
        np.array([0, 1, 0, -1, -1, -1, -1], np.int32),
        np.array([1, 3, 5, 0, 0, 0, 0], np.int32),
        np.zeros(7),
    )
    depths, threshold = minimal_depths(tree, 4)
    assert list(depths) == [0, 1, 2, 2]
    at_one = 0.75 * (1 - 0.75**2)
    assert threshold == pytest.approx(1 * at_one + 2 * (1 - 0.25 - at_one))


def test_halves_agree_on_signal_and_not_on_noise():
    study = Stability.study(book(600), FEW, repeats=12, seed=0)
    assert study.agreement[0, :3].min() > 0.8
    assert study.agreement[:, -1].max() < 0.7
    _, agreement, ranks, _ = study.blocks()
    assert list(agreement.frame["Rank"]) == ["First", "Second", "Third", "Second last", "Last"]
    assert (ranks.rows[0], ranks.values[0, 0]) == ("A", 1)


def test_tuning_offers_more_features_when_most_are_noise():
    note, chart = tune(book(300), "mine", FEW.model_copy(update={"features_per_split": 1}), 0)
    (action,) = note.actions
    assert action.key == ("models", "mine", "features_per_split")
    assert action.value > 3
    assert chart.series[0].low[0] > 0


def test_leave_one_out_regression_matches_the_hat_matrix():
    train = regression(simulated(60).drop(columns="N4"), "Y")
    design = np.column_stack([np.ones(60), train.features])
    hat = design @ np.linalg.pinv(design)
    press = np.mean(((train.rate - hat @ train.rate) / (1 - np.diag(hat))) ** 2)
    errors = beside_regression(train, FEW, 30, 0).frame["MSE"]
    assert errors.iloc[-1] == pytest.approx(press)
    assert list(errors.iloc[2:4]) == pytest.approx([press, press], rel=0.15)


def test_slow_diagnostics_run_from_a_study():
    models = {"small": {"id": "forest", "trees": 10}}
    results = riskbench.compare(simulated(60), task="regression", target="Y", models=models)
    study = results.study.edited(["analyses", "forest-stability"], {"repeats": 3})
    (section,) = riskbench.analyse(results, ["forest-stability"], study=study).values()
    assert section.blocks[0].text.startswith("Over 3 splits")


def test_slow_diagnostics_need_a_forest_in_the_study():
    results = riskbench.compare(simulated(60), task="regression", target="Y", models=["tree"])
    assert not riskbench.analyse(
        results, ["forest-tuning", "forest-stability", "forest-regression"]
    )


def test_catastrophe_bonds(bonds):
    train = regression(bonds, "Spread")
    found = diagnose(Context().fit("forest", train), train)
    assert len(train) == 799
    assert found.final.r2 >= 0.78
    for order in (np.argsort(-found.importance), np.argsort(found.depths)):
        assert "ExpectedLoss" in train.features.columns[order[:3]]
