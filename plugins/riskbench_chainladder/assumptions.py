"""Mack's (1994) two tests of the chain ladder's assumptions."""

from math import comb

import numpy as np
import pandas as pd

from riskbench import Bools, Exhibit, Floats, Ints, Pattern


def assumption_tests(pattern: Pattern, calendar: Ints) -> Exhibit:
    before, after = pattern.pairs
    usable = before != 0
    ratios = after / np.where(usable, before, 1)
    tests = np.stack([_correlation(ratios, usable), _calendar(ratios, usable, calendar)], axis=2)
    return Exhibit(
        "Mack's tests of the assumptions",
        "Test",
        ["Correlation of successive link ratios (50% range)", "Calendar-period effect (95% range)"],
        dict(zip(["Statistic", "Lower limit", "Upper limit"], tests, strict=True)),
        caption="A statistic outside its limits casts doubt on the chain ladder. The first range "
        "is narrow by design: half of all sound triangles fall outside it.",
        formats=dict.fromkeys(["Statistic", "Lower limit", "Upper limit"], "z.3f"),
    )


def _centred_ranks(ratios: Floats, usable: Bools) -> Floats:
    """Ranks within each age, less their mean. Ties share a rank."""
    by_origin = np.moveaxis(np.where(usable, ratios, np.nan), 1, 0)
    ranks = pd.DataFrame(by_origin.reshape(len(by_origin), -1)).rank()
    centred = (ranks - ranks.mean()).fillna(0).to_numpy()
    return np.moveaxis(centred.reshape(by_origin.shape), 0, 1)


def _correlation(ratios: Floats, usable: Bools) -> Floats:
    """Spearman's coefficient of each two successive ages, averaged with weights n − 1."""
    both = usable[..., 1:] & usable[..., :-1]
    early, late = _centred_ranks(ratios[..., :-1], both), _centred_ranks(ratios[..., 1:], both)
    spread = np.sqrt((early**2).sum(axis=1) * (late**2).sum(axis=1))
    weights = np.where(spread > 0, both.sum(axis=1) - 1, 0)
    total = np.where(weights.any(axis=1), weights.sum(axis=1), np.nan)
    each = (early * late).sum(axis=1) / np.where(spread > 0, spread, 1)
    limit = 0.6745 / np.sqrt(total)
    return np.stack([(weights * each).sum(axis=1) / total, -limit, limit])


def _calendar(ratios: Floats, usable: Bools, calendar: Ints) -> Floats:
    """Z sums, over diagonals, the lesser count of ratios above and below their age's median."""
    ranks, diagonals = _centred_ranks(ratios, usable), np.arange(calendar.max() + 1)
    large, small = np.zeros((2, len(ratios), len(diagonals)), dtype=int)
    for counts, side in ((large, ranks > 0), (small, ranks < 0)):
        segment, origin, step = np.nonzero(side)
        np.add.at(counts, (segment, calendar[origin, step]), 1)
    n = large + small
    share = np.array([k and k * comb(k - 1, (k - 1) // 2) / 2**k for k in range(n.max() + 1)])[n]
    mean = n / 2 - share
    variance = (n * (n - 1) / 4 - share * (n - 1) + mean - mean**2).sum(axis=1)
    reach, centre = 1.96 * np.sqrt(np.where(variance > 0, variance, np.nan)), mean.sum(axis=1)
    return np.stack([np.minimum(large, small).sum(axis=1), centre - reach, centre + reach])
