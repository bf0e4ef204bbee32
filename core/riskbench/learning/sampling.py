"""How much of the training rows a model needs to look at, to learn and to check itself."""

from collections.abc import Iterable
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


def chances(
    train: Train, quiet_per_claim: float, most: float = np.inf, codes: Iterable[Ints] = ()
) -> Floats:
    """Each row's chance of entering a sample that has every claim but fewer claim-free rows.

    A claim-free row matters as much as the claims expected of it, so its chance follows its weight
    and a rough risk from the features' `codes`. Past `most` rows, all chances fall together.
    """
    chance, quiet = np.ones(len(train)), train.rate == 0
    wanted = max(quiet_per_claim * np.count_nonzero(~quiet), FEWEST_QUIET)
    if train.task.family != "gaussian" and wanted < np.count_nonzero(quiet):
        expected = train.weight * _rough_risk(train, codes) * quiet
        chance = np.where(quiet, np.minimum(expected * wanted / expected.sum(), 1), 1)
    return np.asarray(chance * min(1, most / chance.sum()))


def _rough_risk(train: Train, codes: Iterable[Ints]) -> Floats:
    """The product of credible one-way relativities, damped since features overlap."""
    claims, risk = np.flatnonzero(train.rate), np.ones(len(train))
    for line in codes:
        code = line.astype(np.intp)
        expected = np.bincount(code, train.weight) * len(claims) / train.weight.sum()
        actual = np.bincount(code[claims], minlength=len(expected))
        risk *= (((actual + 30) / (expected + 30)) ** 0.7)[code]
    return risk.clip(0.4, 6)


def thinned(train: Train, chance: Floats, seed: int) -> tuple[Ints, Floats]:
    """A sample's positions, and weights that keep its sums unbiased (Horvitz and Thompson)."""
    # A stream of its own: data simulated from the same seed would otherwise pick its own sample.
    rng = np.random.default_rng([seed, *b"thinned"])
    index = np.flatnonzero(rng.random(len(train)) < chance)
    return index, train.weight[index] / chance[index]


def drawn(rows: int, most: int, seed: int) -> Ints:
    """Up to `most` different positions, in a random order."""
    return np.random.default_rng(seed).choice(rows, min(rows, most), replace=False)
