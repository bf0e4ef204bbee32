"""What makes a comparison fair, held for every registered model."""

import numpy as np
import pandas as pd
import pytest

from books import compared, policies
from riskbench import Control
from riskbench.plugins.checking.specimens import example_options
from riskbench.plugins.registry import registry
from riskbench.workers import Workers

MODELS = registry().models
BOOK = policies(600).assign(Tariff=lambda book: book["Premium"])


def task_of(id):
    return "frequency" if "frequency" in MODELS[id].tasks else next(iter(MODELS[id].tasks))


def predictions(id, frame=BOOK, **more):
    entry = {id: example_options(MODELS[id].options)}
    results = compared(task_of(id), entry, frame, folds=2, **more)
    assert not results.failures
    return results.predictions


@pytest.fixture(scope="module")
def one_worker():
    with Workers(1) as workers:
        yield Control(workers)


@pytest.mark.parametrize("id", MODELS)
def test_predictions_depend_only_on_the_training_rows(id, one_worker):
    usual = predictions(id)
    first = (usual["fold"] == 0).to_numpy()

    changed, rng = BOOK.copy(), np.random.default_rng(0)
    changed.loc[first, "Claims"] = rng.poisson(2, first.sum())
    changed.loc[first, "Amount"] = changed["Claims"] * 5000.0
    other = predictions(id, changed)
    np.testing.assert_array_equal(other[id][first], usual[id][first])
    assert not np.allclose(other[id][~first], usual[id][~first])

    reordered = predictions(id, BOOK.iloc[:, ::-1], control=one_worker)
    pd.testing.assert_frame_equal(reordered, usual, check_exact=True)


def test_another_seed_gives_other_folds():
    assert not predictions("mean", seed=2)["fold"].equals(predictions("mean")["fold"])
