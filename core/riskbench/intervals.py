"""Sampling intervals for ratios of sums, which most figures here are."""

import numpy as np

from riskbench.arrays import Floats, Ints


def ratio_interval(
    top: Floats, bottom: Floats, clusters: Ints | None = None, level: float = 0.95
) -> tuple[float, float, float]:
    """r = Σ top / Σ bottom, with its low and high limits.

    Var r = n / (n − 1) × Σ (top − r × bottom)² / (Σ bottom)², summing over n independent clusters
    coded from 0 (Cochran, Sampling Techniques, 1977, chapter 6), with Student's t.
    """
    from scipy.special import stdtrit

    total = float(bottom.sum())
    if total == 0:
        return np.nan, np.nan, np.nan
    ratio = float(top.sum()) / total
    residual = top - ratio * bottom
    if clusters is not None:
        residual = np.bincount(clusters, residual).astype(float)
    if (n := len(residual)) < 2:
        return ratio, np.nan, np.nan
    error = np.sqrt(n / (n - 1) * np.square(residual).sum()) / abs(total)
    reach = float(stdtrit(n - 1, (1 + level) / 2) * error)
    return ratio, ratio - reach, ratio + reach
