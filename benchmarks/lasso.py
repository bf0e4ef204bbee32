"""A five-fold Poisson lasso path against glum's, on the same penalties and folds."""

import numpy as np
import pandas as pd
from glm import book
from glum import GeneralizedLinearRegressorCV
from threadpoolctl import threadpool_limits
from timing import best_of, ratio

from riskbench import Context

ROWS = 150_000


def standard(train, table):
    """The columns that the coefficient table names, scaled as the penalty sees them."""
    named = table[["Factor", "Level"]].to_numpy()[1:]
    features = train.features
    columns = [features[f] if level == "per unit" else features[f] == level for f, level in named]
    dense = np.column_stack(columns).astype(float)
    spread = np.sqrt(np.cov(dense.T, aweights=train.weight, ddof=0).diagonal())
    frame = features[list(pd.unique(named[:, 0]))].copy()
    for name in train.factors:
        kept = list(named[named[:, 0] == name, 1])
        base = [level for level in frame[name].cat.categories if level not in kept]
        frame[name] = frame[name].cat.reorder_categories(base + kept)
    return frame, spread


def compare():
    whole = book("frequency")
    train = whole.take(np.sort(np.random.default_rng(0).permutation(len(whole))[:ROWS]))
    fitted = Context().fit("lasso", train)
    frame, spread = standard(train, fitted.coefficients())
    peer = GeneralizedLinearRegressorCV(
        family="poisson",
        l1_ratio=1,
        alphas=fitted.path.x,
        P1=spread,
        drop_first=True,
        cv=list(train.folds(5, 0)),
    )
    theirs = best_of(lambda: peer.fit(frame, train.rate, sample_weight=train.weight), 1)
    chosen = fitted.path.x[fitted.path.chosen]
    deviances = [train.deviance(rates) for rates in (fitted.predict(train), peer.predict(frame))]
    print(f"{len(train):,} rows, {len(fitted.path.x)} penalties")
    print(f"  λ chosen: Riskbench {chosen:.3g}, glum {peer.alpha_:.3g}")
    print("  deviance: Riskbench {:,.2f}, glum {:,.2f}".format(*deviances))
    ratio("  lasso path", best_of(lambda: Context().fit("lasso", train)), "glum", theirs)


if __name__ == "__main__":
    with threadpool_limits(1):
        compare()
