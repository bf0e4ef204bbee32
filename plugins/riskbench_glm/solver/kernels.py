"""The compiled loops.

A row's `codes` name one cell of each term. The first terms slide: the row lies a `share` of the
way from its cell to the next, which makes a spline or a straight line.
"""

import math
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

from riskbench import Floats, Ints

FAMILIES = ("gaussian", "poisson", "gamma", "tweedie", "binomial")
F = TypeVar("F", bound=Callable[..., Any])


def compiled(function: F) -> F:
    return cast(F, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


@compiled
def _row(family: int, power: float, y: float, eta: float) -> tuple[float, float, float]:
    """Half the unit deviance, less a constant, with its two derivatives in the linear predictor."""
    if family == 0:
        return (eta - y) ** 2 / 2, eta - y, 1.0
    if family == 1:
        mu = math.exp(eta)
        return mu - y * eta, mu - y, mu
    if family == 2:
        ratio = y * math.exp(-eta)
        return ratio + eta, 1 - ratio, ratio
    if family == 3:
        rise = math.exp((2 - power) * eta)
        fall = y * math.exp((1 - power) * eta) if y > 0 else 0.0
        loss = rise / (2 - power) + fall / (power - 1)
        return loss, rise - fall, (2 - power) * rise + (power - 1) * fall
    odds = math.exp(-abs(eta))
    mu = (1 if eta > 0 else odds) / (1 + odds)
    return max(eta, 0) + math.log(1 + odds) - y * eta, mu - y, odds / (1 + odds) ** 2


@compiled
def sweep(
    codes: Ints,
    shares: Floats,
    values: Floats,
    family: int,
    power: float,
    rate: Floats,
    weight: Floats,
    rows: Floats,
) -> tuple[float, Floats]:
    """The loss and its gradient. `rows` is filled with each predictor, slope and curvature."""
    sliding, terms, one = np.uint64(shares.shape[1]), np.uint64(codes.shape[1]), np.uint64(1)
    gradient, total = np.zeros(len(values)), 0.0
    # Short runs of each stage stay in cache, and let the processor overlap neighbouring rows.
    for first in range(0, len(codes), 256):
        run = range(np.uint64(first), np.uint64(min(first + 256, len(codes))))
        for i in run:
            eta = 0.0
            for a in range(terms):
                eta += values[codes[i, a]]
            for a in range(sliding):
                eta += shares[i, a] * (values[codes[i, a] + one] - values[codes[i, a]])
            rows[0, i] = eta
        for i in run:
            loss, slope, curvature = _row(family, power, rate[i], rows[0, i])
            total += weight[i] * loss
            rows[1, i], rows[2, i] = weight[i] * slope, weight[i] * curvature
        for i in run:
            slope = rows[1, i]
            for a in range(sliding):
                gradient[codes[i, a]] += slope * (1 - shares[i, a])
                gradient[codes[i, a] + one] += slope * shares[i, a]
            for a in range(sliding, terms):
                gradient[codes[i, a]] += slope
    return total, gradient


@compiled
def gram(codes: Ints, shares: Floats, weight: Floats, size: int) -> Floats:
    """Half of X'WX: adding its transpose gives the whole."""
    sliding, terms, one = np.uint64(shares.shape[1]), np.uint64(codes.shape[1]), np.uint64(1)
    half = np.zeros((size, size))
    for i in range(len(codes)):
        w = weight[i]
        for a in range(sliding):
            cell, far = codes[i, a], w * shares[i, a]
            near, beyond = w - far, cell + one
            half[cell, cell] += near * (1 - shares[i, a]) / 2
            half[cell, beyond] += near * shares[i, a]
            half[beyond, beyond] += far * shares[i, a] / 2
            for b in range(a + one, sliding):
                other, share = codes[i, b], shares[i, b]
                half[cell, other] += near * (1 - share)
                half[cell, other + one] += near * share
                half[beyond, other] += far * (1 - share)
                half[beyond, other + one] += far * share
            for b in range(sliding, terms):
                half[cell, codes[i, b]] += near
                half[beyond, codes[i, b]] += far
        for a in range(sliding, terms):
            cell = codes[i, a]
            half[cell, cell] += w / 2
            for b in range(a + one, terms):
                half[cell, codes[i, b]] += w
    return half


@compiled
def count_reached(points: Floats, numbers: Floats) -> Ints:
    """How many of the sorted `points` each number has reached: a search with no branches."""
    reached = np.zeros(len(numbers), np.int32)
    if len(points):
        for i in range(len(numbers)):
            low, span = np.uint64(0), np.uint64(len(points))
            while span > 1:
                half = span >> np.uint64(1)
                low += half * np.uint64(points[low + half] <= numbers[i])
                span -= half
            reached[i] = low + np.uint64(points[low] <= numbers[i])
    return reached


@compiled
def descend(hessian: Floats, gradient: Floats, start: Floats, lasso: Floats, stop: float) -> Floats:
    """Minimise a quadratic about `start`, plus Σ lasso × |coefficient|, a coordinate at a time."""
    found, slope = start.copy(), gradient.copy()
    for _ in range(2000):
        largest = 0.0
        for j in range(len(found)):
            pull = hessian[j, j] * found[j] - slope[j]
            kept = math.copysign(max(abs(pull) - lasso[j], 0.0), pull)
            move = (kept / hessian[j, j] if kept else 0.0) - found[j]
            if move:
                found[j] += move
                largest = max(largest, hessian[j, j] * move * move)
                for k in range(len(found)):
                    slope[k] += move * hessian[j, k]
        if largest < stop:
            break
    return found
