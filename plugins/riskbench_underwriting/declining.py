"""The arithmetic of declining risks: who goes first, and what that does to the loss ratio."""

from dataclasses import dataclass

import numpy as np

from riskbench import Bools, Floats, Ints

RESAMPLES, POOLS, SMALLEST_FOLD = 1_000, 2_000, 100


@dataclass(frozen=True)
class Curve:
    """Improvement = 1 − loss ratio kept / loss ratio of all, at each share declined."""

    shares: Floats
    improvement: Floats
    low: Floats
    high: Floats
    premium_declined: Floats  # As a share of all premium.


def standing(score: Floats, fold: Ints, seed: int) -> Floats:
    """The share of its fold that is as bad as each policy, or worse. Ties fall at random."""
    if len(fold) < SMALLEST_FOLD * (fold.max() + 1):
        fold = np.zeros_like(fold)
    rng, worst = np.random.default_rng(seed), np.empty(len(score))
    for number in range(fold.max() + 1):
        rows = rng.permutation(np.flatnonzero(fold == number))
        rows = rows[np.argsort(-score[rows], kind="stable")]
        worst[rows] = np.arange(1, len(rows) + 1) / len(rows)
    return worst


def selection_curve(
    worst: Floats, losses: Floats, premium: Floats, clusters: Ints, shares: Floats, seed: int
) -> Curve:
    """The interval is a 95% bootstrap over clusters, since a few large claims dominate.

    Clusters are first dealt at random into pools, which makes resampling one matrix product.
    """
    rng, size = np.random.default_rng(seed), int(clusters.max()) + 1
    count = min(POOLS, size)
    pools = np.resize(np.arange(count, dtype=np.int16), size)
    rng.shuffle(pools)
    cell = np.searchsorted(shares, worst) * count + pools[clusters]
    draws = np.ones((1 + RESAMPLES, count))  # How often each pool counts: first as it is.
    for row in draws[1:]:
        row[:] = np.bincount(rng.integers(count, size=count), minlength=count)

    def share_kept(values: Floats) -> Floats:
        sums = np.bincount(cell, values, (len(shares) + 1) * count).reshape(-1, count)
        declined = (draws @ sums.T).cumsum(axis=1)
        return np.asarray(1 - declined[:, :-1] / declined[:, -1:])

    with np.errstate(invalid="ignore", divide="ignore"):
        kept = share_kept(premium)
        improvement = 1 - share_kept(losses) / kept
    low, high = np.nanquantile(improvement[1:], [0.025, 0.975], axis=0)
    return Curve(shares, improvement[0], low, high, 1 - kept[0])


def by_fold(kept: Bools, losses: Floats, premium: Floats, fold: Ints) -> Floats:
    """The improvement within each fold."""
    with np.errstate(invalid="ignore", divide="ignore"):
        lost, earned = (
            np.bincount(fold, v * kept) / np.bincount(fold, v) for v in (losses, premium)
        )
        return np.asarray(1 - lost / earned)
