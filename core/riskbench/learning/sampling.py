"""How much of the training rows a model needs to look at, to learn and to check itself."""

from itertools import islice

import numpy as np

from riskbench.arrays import Floats, Ints
from riskbench.rows import Train

AMPLE_EVENTS = 8_000  # From here, a fifth of the rows judges a setting well enough.
FEWEST_QUIET = 10_000


def events(train: Train) -> int:
    """The rows that carry the information: those with claims, or all where none is zero."""
    if train.task.family == "gaussian":
        return len(train)
    claims = int(np.count_nonzero(train.rate))
    return max(1, min(claims, len(train) - claims) if train.task.family == "binomial" else claims)


def inner_splits(
    train: Train, seed: int, holdouts: int = 1, parts: int = 5
) -> list[tuple[Ints, Ints]]:
    """Five inner folds as (learn, check); on a large book, the first `holdouts` of `parts` folds.

    A fold is dropped if it leaves nothing to learn from, so very thin data may give none.
    """
    large = events(train) >= AMPLE_EVENTS
    folds = islice(train.folds(parts, seed), holdouts) if large else train.folds(5, seed)
    return [
        (learn, check)
        for learn, check in folds
        if len(learn) > 1 and train.task.admits(train.rate[learn].mean(keepdims=True)).all()
    ]


def chances(train: Train, quiet_per_claim: float, most: float = np.inf) -> Floats:
    """Each row's chance of entering a sample that has every claim but fewer claim-free rows.

    Claim-free rows differ only in their weight, so the chance is proportional to it. If that
    sample would pass `most` rows, all chances fall together.
    """
    chance, quiet = np.ones(len(train)), train.rate == 0
    wanted = max(quiet_per_claim * np.count_nonzero(~quiet), FEWEST_QUIET)
    if train.task.family != "gaussian" and wanted < np.count_nonzero(quiet):
        weight = train.weight[quiet]
        chance[quiet] = np.minimum(weight * wanted / weight.sum(), 1)
    return np.asarray(chance * min(1, most / chance.sum()))


def thinned(train: Train, chance: Floats, rng: np.random.Generator) -> tuple[Ints, Floats]:
    """A sample's positions, and weights that keep its sums unbiased (Horvitz and Thompson)."""
    index = np.flatnonzero(rng.random(len(train)) < chance)
    return index, train.weight[index] / chance[index]
