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
RUN = 512  # Rows taken through each stage together, few enough to stay in cache.
SERIES = tuple(1 / math.factorial(k) for k in range(12, -1, -1))
F = TypeVar("F", bound=Callable[..., Any])


def compiled(function: F) -> F:
    jit = numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract", "reassoc"})
    return cast(F, jit(function))


def frozen(numbers: Floats) -> Floats:
    """A read-only view, so that one compiled signature serves mapped and ordinary arrays."""
    view = np.ascontiguousarray(numbers, float).view()
    view.flags.writeable = False
    return view


@compiled
def tally(cells: Ints, amounts: Floats, size: int) -> Floats:
    """Amounts summed by cell, several times faster than `bincount`. Cell −1 is left out."""
    sums = np.zeros((4, size + 1))  # Four running totals, so that neighbours need not queue.
    for i in range(len(cells)):
        sums[i & 3, np.uint64(cells[i] + 1)] += amounts[i]
    return sums[0, 1:] + sums[1, 1:] + sums[2, 1:] + sums[3, 1:]


@compiled
def look_up(table: Ints, codes: Ints) -> Ints:
    """As `take`, but in place, with no conversion of the codes to 64 bits."""
    for i in range(len(codes)):
        codes[i] = table[codes[i]]
    return codes


@compiled
def _exp(x: float) -> float:
    """The series for exp(x / 64), squared six times. Unlike the C library's, it vectorises."""
    z, total = min(max(x, -700.0), 700.0) / 64, 0.0
    for k in range(13):
        total = total * z + SERIES[k]
    for _ in range(6):
        total *= total
    return total


@compiled
def _losses(family: int, power: float, y: Floats, eta: Floats, out: Floats) -> None:
    """Half the unit deviance, less a constant, with its two derivatives in the linear predictor."""
    loss, slope, curvature = out[0], out[1], out[2]
    if family == 0:
        for i in range(len(y)):
            loss[i], slope[i], curvature[i] = (eta[i] - y[i]) ** 2 / 2, eta[i] - y[i], 1.0
    elif family == 1:
        for i in range(len(y)):
            mu = _exp(eta[i])
            loss[i], slope[i], curvature[i] = mu - y[i] * eta[i], mu - y[i], mu
    elif family == 2:
        for i in range(len(y)):
            ratio = y[i] * _exp(-eta[i])
            loss[i], slope[i], curvature[i] = ratio + eta[i], 1 - ratio, ratio
    elif family == 3:
        up, down = 2 - power, power - 1
        for i in range(len(y)):
            rise, fall = _exp(up * eta[i]), y[i] * _exp(-down * eta[i])
            loss[i], slope[i] = rise * (1 / up) + fall * (1 / down), rise - fall
            curvature[i] = up * rise + down * fall
    else:
        for i in range(len(y)):
            odds = math.exp(-abs(eta[i]))
            loss[i] = max(eta[i], 0) + math.log(1 + odds) - y[i] * eta[i]
            slope[i] = (1 if eta[i] > 0 else odds) / (1 + odds) - y[i]
            curvature[i] = odds / (1 + odds) ** 2


@compiled
def sweep(
    codes: Ints,
    shares: Floats,
    values: Floats,
    family: int,
    power: float,
    rate: Floats,
    weight: Floats,
    by_row: Floats,
) -> tuple[float, Floats]:
    """The loss and its gradient. Unless empty, `by_row` gets predictors, slopes and curvatures."""
    gradient, total, one = np.zeros(len(values)), 0.0, np.uint64(1)
    eta, out = np.empty(RUN), np.empty((3, RUN))
    for first in range(0, len(rate), RUN):
        last = min(first + RUN, len(rate))
        eta[:], w, slope, part = 0.0, weight[first:last], out[1], 0.0
        for a in range(len(codes)):
            cell = codes[a, first:last]
            if a < len(shares):
                for i, share in enumerate(shares[a, first:last]):
                    eta[i] += (1 - share) * values[cell[i]] + share * values[cell[i] + one]
            else:
                for i in range(len(cell)):
                    eta[i] += values[cell[i]]
        _losses(family, power, rate[first:last], eta, out)
        for i in range(len(w)):
            part += w[i] * out[0, i]
            slope[i] *= w[i]
        total += part
        for a in range(len(codes)):
            cell = codes[a, first:last]
            if a < len(shares):
                for i, share in enumerate(shares[a, first:last]):
                    gradient[cell[i]] += slope[i] * (1 - share)
                    gradient[cell[i] + one] += slope[i] * share
            else:
                for i in range(len(cell)):
                    gradient[cell[i]] += slope[i]
        for i in range(len(w) if by_row.size else 0):
            by_row[0, first + i], by_row[1, first + i] = eta[i], slope[i]
            by_row[2, first + i] = w[i] * out[2, i]
    return total, gradient


@compiled
def gram(codes: Ints, shares: Floats, weight: Floats, size: int) -> Floats:
    """Half of X'WX: adding its transpose gives the whole.

    It leaves out the diagonal of terms that do not slide, save the last: the rest imply it.
    """
    half = np.zeros((size, size))
    for first in range(0, len(weight), 2 * RUN):
        run = slice(first, first + 2 * RUN)
        for a in range(len(shares)):
            _cross_sliding(half, codes, shares, a, run, weight[run])
        for a in range(len(shares), len(codes)):
            _cross(half, codes[a, run], weight[run], codes, min(a + 1, len(codes) - 1), run)
    return half


@compiled
def _cross(half: Floats, cell: Ints, w: Floats, codes: Ints, start: int, run: slice) -> None:
    """One term against those from `start` on. Three at a time share the loads of the first."""
    for b in range(start, len(codes) - 2, 3):
        p, q, r = codes[b, run], codes[b + 1, run], codes[b + 2, run]
        for i in range(len(w)):
            row, amount = cell[i], w[i]
            half[row, p[i]] += amount
            half[row, q[i]] += amount
            half[row, r[i]] += amount
    for b in range(len(codes) - (len(codes) - start) % 3, len(codes)):
        p = codes[b, run]
        for i in range(len(w)):
            half[cell[i], p[i]] += w[i]


@compiled
def _cross_sliding(
    half: Floats, codes: Ints, shares: Floats, a: int, run: slice, w: Floats
) -> None:
    """A sliding term against itself, which is halved, and against all later terms."""
    cell, share, one = codes[a, run], shares[a, run], np.uint64(1)
    for b in range(a, len(shares)):
        other, moved, part = codes[b, run], shares[b, run], 0.5 if b == a else 1.0
        for i in range(len(w)):
            row, column, t = cell[i], other[i], moved[i]
            near, far = part * w[i] * (1 - share[i]), part * w[i] * share[i]
            half[row, column] += near * (1 - t)
            half[row, column + one] += near * t
            half[row + one, column] += far * (1 - t)
            half[row + one, column + one] += far * t
    for b in range(len(shares), len(codes)):
        other = codes[b, run]
        for i in range(len(w)):
            row, column, far = cell[i], other[i], w[i] * share[i]
            half[row, column] += w[i] - far
            half[row + one, column] += far


@compiled
def count_reached(points: Floats, numbers: Floats, missing: int) -> Ints:
    """How many `points` each number has reached. With few, counting beats searching."""
    reached, counts = np.empty(len(numbers), np.int32), np.empty(RUN, np.int64)
    for first in range(0, len(numbers), RUN):
        run, found = numbers[first : first + RUN], reached[first : first + RUN]
        counts[:] = 0
        for point in points:
            for i in range(len(run)):
                counts[i] += run[i] >= point
        for i in range(len(run)):
            found[i] = missing if np.isnan(run[i]) else counts[i]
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
