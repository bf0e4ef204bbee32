"""Whole commands, each as a process, against what a careful analyst would script."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from timing import RISKBENCH, SHARED, best_of, ratio

BOOK = SHARED / "policies/fremtpl2.parquet"
ROLES = ["--task", "frequency", "--target", "ClaimNb", "--exposure", "Exposure"]
ROLES += ["--ignore", "IDpol,ClaimTotal,Split"]


def script(folds):
    """glum on quantile bands, early-stopped LightGBM and scikit-learn's forest, on given folds."""
    import glum
    import lightgbm
    from sklearn.ensemble import RandomForestRegressor
    from sklearn.metrics import mean_poisson_deviance

    book, fold = pd.read_parquet(BOOK), pd.read_parquet(folds, columns=["fold"])["fold"].to_numpy()
    x = book.drop(columns=["IDpol", "ClaimNb", "Exposure", "ClaimTotal", "Split"])
    x = x.astype(dict.fromkeys(x.select_dtypes(exclude="number"), "category"))
    numeric = x.select_dtypes("number")
    banded = x.assign(**{n: pd.qcut(x[n], 20, labels=False, duplicates="drop") for n in numeric})
    banded, coded = (
        banded.astype("category"),
        x.apply(lambda c: c if c.name in numeric else c.cat.codes),
    )
    weight = book["Exposure"].to_numpy()
    rate = book["ClaimNb"].to_numpy() / weight
    predicted = {name: np.empty(len(book)) for name in ("glm", "boosting", "forest")}
    for number in range(5):
        train, test = fold != number, fold == number
        glm = glum.GeneralizedLinearRegressor(family="poisson", alpha=0, drop_first=True)
        predicted["glm"][test] = glm.fit(banded[train], rate[train], weight[train]).predict(
            banded[test]
        )
        check = train & (np.random.default_rng(0).random(len(book)) < 0.2)
        learn, stop = (
            lightgbm.Dataset(x[r], rate[r], weight=weight[r]) for r in (train & ~check, check)
        )
        booster = lightgbm.train(
            {"objective": "poisson", "verbose": -1}, learn, 2000, [stop],
            callbacks=[lightgbm.early_stopping(30, verbose=False)],
        )  # fmt: skip
        predicted["boosting"][test] = booster.predict(x[test])
        forest = RandomForestRegressor(100, min_samples_leaf=100, max_features=1 / 3, n_jobs=-1)
        predicted["forest"][test] = forest.fit(coded[train], rate[train], weight[train]).predict(
            coded[test]
        )
    scores = {
        n: mean_poisson_deviance(rate, p, sample_weight=weight) * weight.mean()
        for n, p in predicted.items()
    }
    Path(folds).with_name("script.json").write_text(json.dumps(scores))


def timed(*command, repeats=1):
    return best_of(lambda: subprocess.run(command, check=True, capture_output=True), repeats)


def small(out):
    book = pd.read_parquet(BOOK)
    rows = book.sample(400, weights=1 + 5 * book["ClaimNb"], random_state=0)
    rows.to_csv(out / "small.csv", index=False)
    command = [*RISKBENCH, "compare", out / "small.csv", *ROLES, "--out", out / "small"]
    with_report, ours = timed(*command, repeats=5), timed(*command, "--no-report", repeats=5)
    imports = timed(sys.executable, "-c", "import sklearn, lightgbm", repeats=5)
    ratio("400 rows, default models", ours, "importing scikit-learn and LightGBM", imports)
    ratio("  Its analyses, PDF and workbook", with_report - ours, "the run behind them", ours)


def large(out):
    command = [*RISKBENCH, "compare", BOOK, *ROLES, "--out", out / "large"]
    command += ["--models", "glm,boosting,forest"]
    with_report, ours = timed(*command), timed(*command, "--no-report")
    theirs = timed(sys.executable, __file__, out / "large/predictions.parquet")
    ratio("GLM, boosting and forest by five folds", ours, "script", theirs)
    ratio("  Its analyses, PDF and workbook", with_report - ours, "the fits behind them", ours)
    board = pd.read_csv(out / "large/leaderboard.csv", index_col="model")["deviance"]
    for name, deviance in json.loads((out / "large/script.json").read_text()).items():
        print(f"Deviance of {name}: Riskbench {board[name]:.5f}, script {deviance:.5f}")


if __name__ == "__main__":
    if sys.argv[1:]:
        script(sys.argv[1])
    else:
        with tempfile.TemporaryDirectory() as folder:
            small(Path(folder))
            large(Path(folder))
