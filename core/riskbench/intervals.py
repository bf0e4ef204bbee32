"""Sampling intervals for ratios of sums, which most figures here are."""

import numpy as np

from riskbench.arrays import Floats, Ints
from riskbench.counting import summed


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


def group_ratios(
    codes: Ints, size: int, top: Floats, bottom: Floats, claims: bool, repeats: float = 1
) -> tuple[Floats, Floats, Floats]:
    """Each group's ratio, the half-width of its 95% interval, and its denominator.

    `claims` says that `top` is zero but for claims, and `repeats` how often each row appears.
    """
    total, mass, rows = (summed(codes, size, v) for v in (top, bottom, bottom != 0))
    # A group with no claims has no scatter, but is not certain: allow it one typical claim.
    least = np.mean(top[top > 0] ** 2) * repeats if claims and top.max() > 0 else 0
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = np.where(mass > 0, total / mass, np.nan)
        residual = ratio[codes]
        residual *= bottom
        residual -= top
        squares = summed(codes, size, np.square(residual, out=residual))
        squares = np.maximum(squares * rows / np.maximum(rows - 1, 1), least)
        half = 1.96 * np.sqrt(squares * repeats) / mass
    return ratio, np.where(rows > (0 if least else 1), half, np.nan), mass
