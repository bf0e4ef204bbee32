import subprocess
import sys
import threading
import time
from functools import partial

import numpy as np
import psutil
import pytest

import riskbench
from books import ROLES, compared, policies
from riskbench import Control, UserError, Workers
from riskbench.workers import Cancelled, Limits, default_workers


@pytest.mark.parametrize("task", ROLES)
def test_a_glm_beats_the_mean_at_every_task(task):
    results = compared(task, frame=policies(4000))
    board = results.leaderboard.set_index("model")
    assert results.verdict().startswith("GLM beats Mean by")
    assert (
        board.loc["mean", "gap_low"] < board.loc["glm", "explained"] < board.loc["mean", "gap_high"]
    )
    assert board["train_balance"].tolist() == pytest.approx([1, 1], abs=0.01)
    assert board.loc["mean", "gini"] == pytest.approx(0)


def test_predictions_are_expected_targets_by_the_rows_of_the_input():
    book = policies(300)
    book.loc[:9, ["Exposure", "Claims"]] = 0
    book["Split"] = np.where(book.index % 3, "train", "test")
    predicted = compared(models="mean", frame=book, split_column="Split").predictions
    train, test = book.query("Split == 'train'"), book.query("Split == 'test' and Exposure > 0")
    assert predicted["row"].tolist() == test.index.tolist()
    frequency = train["Claims"].sum() / train["Exposure"].sum()
    np.testing.assert_allclose(predicted["mean"], frequency * test["Exposure"])


def test_repeating_the_folds_does_not_narrow_the_interval():
    once, often = (
        compared(settings={"validation.repeats": repeats}).leaderboard.iloc[1] for repeats in (1, 4)
    )
    width = (often["gap_high"] - often["gap_low"]) / (once["gap_high"] - once["gap_low"])
    assert width == pytest.approx(1, abs=0.15)


def test_copies_of_a_policy_in_one_group_do_not_narrow_the_interval():
    book = policies(1500).assign(Policy=np.arange(1500))
    given = {"column": {"column": "Premium"}}
    single = compared(models=given, frame=book).leaderboard.iloc[1]
    copied = compared(
        models=given, frame=book.loc[book.index.repeat(4)], group="Policy"
    ).leaderboard.iloc[1]
    assert copied["gap_low"] == pytest.approx(single["gap_low"])


def test_models_that_cannot_be_told_apart_are_said_to_tie():
    results = compared(models={"glm": {}, "Twin": {"id": "glm"}})
    assert results.verdict().startswith("No clear winner between GLM and Twin. GLM beats Mean by")


def test_nothing_is_said_to_beat_the_mean_on_noise():
    book = policies().assign(Claims=lambda book: np.random.default_rng(1).poisson(book["Exposure"]))
    assert "beats the mean" in compared(frame=book).verdict()


def test_a_rerun_fits_only_what_changed():
    first = compared(models="glm,elm,blend")
    second = riskbench.run(
        first.study, data=policies(), settings={"glm.numeric": "linear"}, previous=first
    )
    same = {
        name
        for name in first.entries
        if second.entries[name].predicted is first.entries[name].predicted
    }
    assert same == {"mean", "elm"}
    afresh = riskbench.run(second.study, data=policies())
    np.testing.assert_array_equal(
        second.entries["blend"].predicted, afresh.entries["blend"].predicted
    )
    other_data = riskbench.run(first.study, data=policies(seed=1), models="mean", previous=first)
    assert other_data.entries["mean"].key != first.entries["mean"].key


def test_a_blend_outlives_a_failed_rival_but_not_a_named_member():
    book = policies(500).assign(Tariff=-1.0)
    broken = {"id": "column", "column": "Tariff", "rebalance": False}
    named = {"id": "blend", "members": ["glm", "Broken"]}
    results = compared(
        models={"glm": {}, "elm": {}, "Broken": broken, "blend": {}, "Named": named}, frame=book
    )
    assert results.failures.keys() == {"Broken", "Named"}
    assert "must be positive" in results.failures["Broken"]
    assert results.failures["Named"] == "Its member Broken failed."
    assert results.leaderboard["status"].tolist() == ["ok"] * 4 + ["failed"] * 2


def test_progress_carries_the_leaderboard_as_it_fills():
    heard = []
    compared(control=Control(progress=heard.append))
    assert [step.done for step in heard if step.name == "glm"] == [0, 1, 2, 3, 4]
    assert [len(step.so_far.leaderboard) for step in heard if step.so_far] == [1, 2]


def test_cancelling_leaves_the_workers_usable():
    cancel = threading.Event()
    with pytest.raises(Cancelled):
        compared(control=Control(progress=lambda step: step.done and cancel.set(), cancel=cancel))
    assert not compared().failures


@pytest.mark.parametrize(
    ("more", "words"),
    [
        ({"target": "Claimz"}, 'Did you mean "Claims"'),
        ({"models": {"column": {"column": "Claims"}}}, "is an outcome"),
        ({"folds": 3, "holdout": 0.2}, "one way to split"),
        ({"split_column": "Splat"}, "no column"),
    ],
)
def test_mistakes_are_refused_before_any_fit(more, words):
    with pytest.raises(UserError, match=words):
        compared(**more)


def test_a_run_that_cannot_fit_in_memory_is_refused_with_advice(monkeypatch):
    scarce = psutil.virtual_memory()._replace(available=100_000)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: scarce)
    with pytest.raises(UserError, match=r"GB is free\. Filter the rows"):
        compared()


@pytest.mark.parametrize(("share", "together"), [(0.6, False), (0.01, True)])
def test_jobs_that_do_not_fit_in_memory_together_take_turns(share, together, tmp_path):
    # Each job leaves a mark, waits a while for the other's, and clears its own if none came.
    script = """
import pathlib, sys, time
own, other = (pathlib.Path(sys.argv[1], name) for name in sys.argv[2])
own.touch()
deadline = time.monotonic() + float(sys.argv[3])
while not other.exists() and time.monotonic() < deadline:
    time.sleep(0.01)
sys.exit(0 if other.exists() else own.unlink() or 1)
"""
    command = [sys.executable, "-c", script, tmp_path]
    wait = "60" if together else "1.5"
    jobs = {names: partial(subprocess.call, [*command, names, wait]) for names in ("ab", "ba")}
    with Workers(2) as workers:
        met = dict(workers.run(jobs, bytes_each=share * psutil.virtual_memory().available))
    assert list(met.values()) == [0 if together else 1] * 2


def test_dropping_jobs_as_they_end_loses_no_other():
    with Workers(2) as workers:
        for pause in (0.001, 0.004):
            jobs = {key: partial(time.sleep, pause) for key in range(120)}
            ended = {}
            for key, outcome in workers.run(
                jobs, limits=Limits(seconds=60), needless=lambda k, e=ended: k == 10 and 8 in e
            ):
                ended[key] = outcome
            assert [ended[key] for key in jobs if key != 10] == [None] * 119


def test_a_huge_book_is_held_once_and_gives_the_same_results(monkeypatch, tmp_path):
    usual = compared()
    monkeypatch.setattr("riskbench.verbs.LODGED_ROWS", 0)
    lodged, workers = compared(out=tmp_path, report=False), default_workers()
    assert lodged.predictions.equals(usual.predictions)
    assert riskbench.Project.open(tmp_path).results().book.frame.equals(usual.book.frame)
    assert not riskbench.analyse(lodged, ["by-factor"])["by-factor"].failure
    held, copied = ((workers.folder / workers.lend(r).name).stat().st_size for r in (lodged, usual))
    assert held < copied - usual.book.frame.memory_usage().sum()


def test_a_temporary_folder_that_cannot_be_written_is_named():
    with Workers(1) as workers:
        workers.folder.rmdir()
        with pytest.raises(UserError, match="set TMPDIR"), workers.share(np.zeros(9)):
            pass
