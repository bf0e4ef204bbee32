"""Trees and networks beside their peers, each on one thread.

The data is freMTPL2 (Dutang and Charpentier, CASdatasets) and the public catastrophe bonds.
"""

import multiprocessing
import sys

import lightgbm
import numpy as np
import pandas as pd
import psutil
from sklearn.ensemble import RandomForestRegressor
from threadpoolctl import threadpool_limits
from timing import SHARED, best_of, ratio

from riskbench import TASKS, Context, Train
from riskbench_forest.options import ForestOptions
from riskbench_forest.stability import Stability

BOND_NUMBERS = ["Amount", "ExpectedLoss", "IssueYear", "MaturityTerm", "Probabilityof1stLoss"]
BOND_FACTORS = ["RiskModeler", "SPRating", "TriggerType"]


def rows_of(features, rate, weight, task):
    factors = features.select_dtypes(exclude="number").fillna("(missing)").astype("category")
    features = features.select_dtypes("number").astype(float).join(factors).sort_index(axis=1)
    rate, weight = np.asarray(rate, float), np.asarray(weight, float)
    return Train(features=features, rate=rate, weight=weight, task=TASKS[task])


def motor():
    frame = pd.read_parquet(SHARED / "policies/fremtpl2.parquet")
    features = frame.drop(columns=["IDpol", "ClaimNb", "ClaimTotal", "Exposure", "Split"])
    book = rows_of(features, frame["ClaimNb"] / frame["Exposure"], frame["Exposure"], "frequency")
    return [book.take(np.flatnonzero(frame["Split"] == side)) for side in ("train", "test")]


def coded(rows):
    codes = {name: rows.features[name].cat.codes for name in rows.factors}
    return rows.features.assign(**codes).to_numpy(np.float32)


def race(title, test, ours, peer_name, peer, repeats=2):
    """Each side fits and then predicts the test rows."""
    deviances = {}

    def timed(name, work):
        return best_of(lambda: deviances.update({name: test.deviance(work())}), repeats)

    ratio(title, timed("Riskbench", ours), peer_name, timed(peer_name, peer))
    scores = (f"{name} {100 * value / len(test):.3f}" for name, value in deviances.items())
    print("  test deviance per policy × 100:", ", ".join(scores))


def forest():
    train, test = motor()

    def peer():
        model = RandomForestRegressor(100, min_samples_leaf=200, max_features=1 / 3, random_state=0)
        return model.fit(coded(train), train.rate, train.weight).predict(coded(test))

    def ours():
        return Context(1).fit("forest", train).predict(test)

    race("Forest of 100 trees, 610,000 rows", test, ours, "scikit-learn", peer)


def boosting():
    train, test = motor()

    def peer():
        learn, check = (
            lightgbm.Dataset(part.features, part.rate, weight=part.weight)
            for part in map(train.take, next(train.folds(10, 1)))
        )
        parameters = {"objective": "poisson", "verbosity": -1, "num_threads": 1}
        stopping = [lightgbm.early_stopping(20, verbose=False)]
        model = lightgbm.train(parameters, learn, 2_000, [check], callbacks=stopping)
        return model.predict(test.features, num_threads=1)

    def ours():
        return Context(1).fit("boosting", train).predict(test)

    race("Early-stopped boosting, 610,000 rows", test, ours, "LightGBM", peer)


def plain_stability(train, repeats):
    """Out-of-bag R², per-tree permutation importance and minimal depth, on each half."""
    rng, x, found = np.random.default_rng(0), coded(train), []
    for _ in range(repeats):
        for half in np.array_split(rng.permutation(len(x)), 2):
            model = RandomForestRegressor(700, max_features=3, min_samples_split=6, oob_score=True)
            model.fit(x[half], train.rate[half])
            rises, depths = np.zeros((2, x.shape[1]))
            for tree, bag in zip(model.estimators_, model.estimators_samples_, strict=True):
                out = np.delete(half, bag)
                copies = np.tile(x[out], (x.shape[1] + 1, 1, 1))
                depth = tree.tree_.compute_node_depths() - 1
                for f in range(x.shape[1]):
                    rng.shuffle(copies[f, :, f])
                    depths[f] += depth[tree.tree_.feature == f].min(initial=depth.max())
                predicted = tree.predict(np.vstack(copies), check_input=False)
                errors = np.mean((predicted.reshape(len(copies), -1) - train.rate[out]) ** 2, 1)
                rises += errors[:-1] - errors[-1]
            found.append((model.oob_score_, rises.argsort(), depths.argsort()))
    return found


def stability(repeats=100):
    frame = pd.read_csv(SHARED / "small/catbonds.csv")
    frame = frame.dropna(subset=[*BOND_NUMBERS, "SpreadPremiumtoLIBOR"]).reset_index()
    features, spread = frame[BOND_NUMBERS + BOND_FACTORS], frame["SpreadPremiumtoLIBOR"]
    train = rows_of(features, spread, np.ones(len(frame)), "regression")
    Stability.study(train, ForestOptions(trees=5), 1, 0)  # Loads the compiled code.
    ours = best_of(lambda: Stability.study(train, ForestOptions(), repeats, 0), 1)
    peer = best_of(lambda: plain_stability(train, repeats), 1)
    ratio(f"Stability study, {repeats} repeats of two 700-tree forests", ours, "scikit-learn", peer)


def fit_a_million():
    rng, rows = np.random.default_rng(0), 1_000_000
    numbers = {f"Number {k}": rng.normal(size=rows) for k in range(15)}
    levels = {f"Factor {k}": pd.Categorical(rng.integers(20, size=rows)) for k in range(5)}
    rate = np.sin(numbers["Number 0"]) + rng.normal(size=rows)
    features = pd.DataFrame(numbers | levels)
    train = Train(features=features, rate=rate, weight=np.ones(rows), task=TASKS["regression"])
    with threadpool_limits(1):
        Context().fit("elm", train).predict(train)


def elm():
    child, peak = multiprocessing.get_context("spawn").Process(target=fit_a_million), 0
    child.start()
    while child.is_alive():
        peak = max(peak, psutil.Process(child.pid).memory_info().rss)
        child.join(0.005)
    if child.exitcode:
        sys.exit("The fit failed.")
    ratio(
        "ELM's peak memory, a million simulated rows of 20 features", peak / 1e9, "limit", 2, "GB"
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (forest, boosting, stability, elm)}
    with threadpool_limits(1):
        for name in sys.argv[1:] or parts:
            parts[name]()
