"""Each family's loss: half the deviance, less a constant that is zero where the rate is."""

import math

from riskbench import Floats, Task
from riskbench_glm.solver.compiling import compiled

FAMILIES = ("gaussian", "poisson", "gamma", "tweedie", "binomial")
EXP = tuple(1 / math.factorial(k) for k in range(13, -1, -1))
REACH = 200.0  # Far beyond any rate. By −300 the series would have stopped converging.
ATANH = tuple(1 / k for k in range(31, 0, -2))


def loss(task: Task, rate: Floats, weight: Floats, predictor: Floats, out: Floats) -> float:
    """The weighted total. `out` gets each row's two derivatives in its predictor."""
    return _loss(FAMILIES.index(task.family), float(task.power), rate, weight, predictor, out)


@compiled
def _loss(family: int, power: float, y: Floats, w: Floats, eta: Floats, out: Floats) -> float:
    total, slope, curvature = 0.0, out[0], out[1]
    if family == 0:
        for i in range(len(y)):
            total += w[i] * (eta[i] - y[i]) ** 2 / 2
            slope[i], curvature[i] = w[i] * (eta[i] - y[i]), w[i]
    elif family == 1:
        for i in range(len(y)):
            expected, actual = w[i] * _exp(eta[i]), w[i] * y[i]
            total += expected - actual * eta[i]
            slope[i], curvature[i] = expected - actual, expected
    elif family == 2:
        for i in range(len(y)):
            ratio = y[i] * _exp(-eta[i])
            total += w[i] * (ratio + eta[i])
            slope[i], curvature[i] = w[i] * (1 - ratio), w[i] * ratio
    elif family == 3 and power == 1.5:  # The usual Tweedie needs only one exponential.
        for i in range(len(y)):
            root = _exp(eta[i] / 2)
            rise, fall = w[i] * root, w[i] * y[i] / root
            total += 2 * (rise + fall)
            slope[i], curvature[i] = rise - fall, (rise + fall) / 2
    elif family == 3:
        up, down = 2 - power, power - 1
        for i in range(len(y)):
            rise, fall = w[i] * _exp(up * eta[i]), w[i] * y[i] * _exp(-down * eta[i])
            total += rise * (1 / up) + fall * (1 / down)
            slope[i], curvature[i] = rise - fall, up * rise + down * fall
    else:
        for i in range(len(y)):
            odds = _exp(-abs(eta[i]))
            likelier = 1 / (1 + odds)
            total += w[i] * (max(eta[i], 0.0) + _log1p(odds) - y[i] * eta[i])
            slope[i] = w[i] * ((1.0 if eta[i] > 0 else odds) * likelier - y[i])
            curvature[i] = w[i] * odds * likelier**2
    return total


@compiled
def _exp(x: float) -> float:
    """The series for exp(x / 64), squared six times. Unlike the C library's, it vectorises."""
    z, odd, even = min(max(x, -REACH), REACH) / 64, 0.0, 0.0
    for k in range(0, 14, 2):  # Two short chains run side by side.
        odd, even = odd * (z * z) + EXP[k], even * (z * z) + EXP[k + 1]
    total = odd * z + even
    for _ in range(6):
        total *= total
    return total


@compiled
def _log1p(x: float) -> float:
    """For x from 0 to 1, by the series for 2 atanh(x / (2 + x)), which vectorises too."""
    z, odd, even = x / (2 + x), 0.0, 0.0
    for k in range(0, 16, 2):
        odd, even = odd * (z * z) ** 2 + ATANH[k], even * (z * z) ** 2 + ATANH[k + 1]
    return 2 * z * (odd * z * z + even)
