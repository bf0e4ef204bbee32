"""The errors of the chain ladder: to ultimate, and over one year."""

import numpy as np

from riskbench import Floats, Pattern


def mack_errors(pattern: Pattern) -> tuple[Floats, Floats]:
    """The standard error of each cell, and of each segment's total (Mack 1993 and 1999).

    At each step, variance grows by f², plus σ² |C| for the process and C² Var f for the factor.
    """
    sigma2, uncertainty = _step_variances(pattern)
    developing = np.where(pattern.ahead, pattern.completed[..., :-1], 0)
    process = sigma2[:, None] * (developing**2 if pattern.simple else np.abs(developing))
    own = np.where(developing == 0, 0, process + uncertainty[:, None] * developing**2)
    variance = np.zeros(pattern.completed.shape)
    for step, growth in enumerate(pattern.factors.T**2):
        variance[..., step + 1] = variance[..., step] * growth[:, None] + own[..., step]
    together = process.sum(axis=1) + uncertainty * developing.sum(axis=1) ** 2
    together = np.where(developing.any(axis=1), together, 0)
    return np.sqrt(variance), np.sqrt((together * pattern.to_ultimate[:, 1:] ** 2).sum(axis=1))


def _step_variances(pattern: Pattern) -> tuple[Floats, Floats]:
    """σ² and Var f of every step. The tail's are read off at the factors of its size."""
    weights, sigma2 = pattern.weights.sum(axis=1), pattern.variances
    base = weights if pattern.simple else pattern.pairs[0].sum(axis=1)
    uncertainty = sigma2 * weights / np.where(base == 0, 1, base) ** 2
    known = sigma2.shape[1]
    both = np.zeros((2, *pattern.factors.shape))
    both[..., :known] = sigma2, uncertainty
    for segment in np.flatnonzero(pattern.to_ultimate[:, known] != 1) if known else ():
        sizes = np.abs(pattern.factors[segment, :known] - 1)
        order, tail = sizes.argsort(), abs(pattern.to_ultimate[segment, known] - 1)
        for variances in both[:, segment]:
            variances[known] = np.interp(tail, sizes[order], np.sqrt(variances[order])) ** 2
    return both[0], both[1]


def one_year_errors(pattern: Pattern, diagonals: int) -> tuple[Floats, Floats]:
    """The error of the claims development result over so many diagonals, by origin and in total.

    Merz and Wüthrich (2008): a new diagonal moves its own origins, and moves younger ones through
    the re-estimated factors. Successive diagonals' results are uncorrelated, so variances add.
    """
    steps = np.arange(pattern.variances.shape[1])
    sizes = np.abs(pattern.completed[..., steps])
    scale = pattern.variances * pattern.to_ultimate[:, steps + 1] ** 2
    base = pattern.weights.sum(axis=1)
    by_origin, total = np.zeros(pattern.latest.shape), np.zeros(len(base))
    for diagonal in range(diagonals):
        reached = pattern.age[..., None] + diagonal
        moving, waiting = sizes * (steps == reached), sizes * (steps > reached)
        new, old = moving.sum(axis=1), np.where(base > 0, base, np.inf)
        surprise, share = new + new**2 / old, waiting / (old + new)[:, None]
        own = moving + moving**2 / old[:, None] + share**2 * surprise[:, None]
        by_origin += (scale[:, None] * own).sum(axis=2)
        total += (scale * surprise * (1 + share.sum(axis=1)) ** 2).sum(axis=1)
        base = base + new
    return np.sqrt(by_origin), np.sqrt(total)
