"""The compiled passes of a network with one layer of softsign units, z / (1 + |z|).

A network is one matrix with a column for each unit: a line of weights for each input, then the
units' biases, then their output weights, and last a line that starts with the output's bias.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from riskbench import Floats, Ints

Singles = NDArray[np.float32]
IDENTITY, LOG, LOGIT = range(3)
compiled = njit(cache=True, nogil=True, error_model="numpy", fastmath=True)


@compiled
def _forward(network: Singles, line: Singles, hidden: Singles) -> float:
    size, biases = network.shape[1], len(line)
    for unit in range(size):
        hidden[unit] = network[biases, unit]
    for k in range(biases):
        if line[k]:
            for unit in range(size):
                hidden[unit] += line[k] * network[k, unit]
    output = network[biases + 2, 0]
    for unit in range(size):
        hidden[unit] /= np.float32(1) + abs(hidden[unit])
        output += hidden[unit] * network[biases + 1, unit]
    return output  # type: ignore[no-any-return]


@compiled
def outputs(network: Singles, lines: Singles, rows: Ints) -> Floats:
    found, hidden = np.empty(len(rows)), np.empty(network.shape[1], np.float32)
    for k in range(len(rows)):
        found[k] = _forward(network, lines[rows[k]], hidden)
    return found


@compiled
def _slope(score: float, rate: float, link: int, power: float) -> float:
    """Of half the unit deviance, with respect to the score."""
    if link == IDENTITY:
        return score - rate
    score = min(max(score, -20.0), 20.0)
    if link == LOGIT:
        return 1 / (1 + np.exp(-score)) - rate  # type: ignore[no-any-return]
    return (np.exp(score) - rate) * np.exp((1 - power) * score)  # type: ignore[no-any-return]


@compiled
def _backward(
    network: Singles, line: Singles, hidden: Singles, slope: np.float32, gradient: Singles
) -> None:
    size, biases = network.shape[1], len(line)
    gradient[biases + 2, 0] += slope
    for unit in range(size):
        gradient[biases + 1, unit] += slope * hidden[unit]
        flat = np.float32(1) - abs(hidden[unit])
        hidden[unit] = slope * network[biases + 1, unit] * flat * flat
        gradient[biases, unit] += hidden[unit]
    for k in range(biases):
        if line[k]:
            for unit in range(size):
                gradient[k, unit] += line[k] * hidden[unit]


@compiled
def descend(
    state: Singles,
    lines: Singles,
    rate: Floats,
    weight: Floats,
    order: Ints,
    batch: int,
    taken: int,
    loss: tuple[int, float, float],
    pace: tuple[float, float, float],
) -> int:
    """Steps of Adam with decoupled decay (Loshchilov and Hutter 2019) over the rows in `order`.

    `state` holds the network, its running average, and the gradient's two moments. `loss` is the
    link, the variance power and the mean's score; `pace` the step, the decay and the average's
    span in steps. Gives the number of steps taken so far.
    """
    (link, power, start), (step, decay, span) = loss, pace
    network, flat = state[0], state.reshape(4, -1)
    gradient, hidden = np.zeros_like(network), np.empty(network.shape[1], np.float32)
    slopes = gradient.reshape(-1)
    for first in range(0, len(order), batch):
        for row in order[first : first + batch]:
            score = start + _forward(network, lines[row], hidden)
            slope = weight[row] * _slope(score, rate[row], link, power) / batch
            _backward(network, lines[row], hidden, np.float32(slope), gradient)
        taken += 1
        size = step * np.sqrt(1 - 0.999 ** float(taken)) / (1 - 0.9 ** float(taken))
        _adam(flat, slopes, np.float32(size), np.float32(1 - step * decay), np.float32(1 / span))
    return taken


@compiled
def _adam(
    state: Singles, slopes: Singles, size: np.float32, kept: np.float32, share: np.float32
) -> None:
    weights, average, mean, square = state[0], state[1], state[2], state[3]
    tiny = np.float32(1e-15)  # Keeps idle weights from decaying into slow subnormal numbers.
    for k in range(len(slopes)):
        slope, slopes[k] = slopes[k] + tiny, 0
        mean[k] += np.float32(0.1) * (slope - mean[k])
        square[k] += np.float32(0.001) * (slope * slope - square[k])
        weights[k] = kept * weights[k] - size * mean[k] / (np.sqrt(square[k]) + np.float32(1e-7))
        average[k] += share * (weights[k] - average[k])
