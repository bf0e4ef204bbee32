"""The random hidden layer."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numba import njit
from numpy.typing import NDArray

from riskbench import Floats, Inputs, Ints
from riskbench_elm.options import Activation

Arrays = list[NDArray[Any]]
BATCH = 2_048  # Rows held in memory at a time.
READS = (0.4, 0.4, 0.2)  # The shares of units that read one, two and three features.


@dataclass(frozen=True)
class Layer:
    inputs: Inputs
    weights: Floats
    biases: Floats
    activation: Activation

    @classmethod
    def draw(
        cls, inputs: Inputs, arrays: Arrays, rows: int, size: int, activation: Activation, seed: int
    ) -> Self:
        """Each unit reads one to three features, and bends at one of the training rows.

        A unit that read every feature would mix the few that matter with the noise of the rest.
        """
        rng = np.random.default_rng(seed)
        ranks = rng.random((len(arrays), size)).argsort(axis=0)
        read = ranks <= rng.choice(3, size, p=READS)
        weights = rng.normal(size=(len(inputs.owners), size)) * read[inputs.owners]
        sums = inputs.matrix(arrays, rng.integers(rows, size=min(4 * rows, 1_000))) @ weights
        spread = sums.std(axis=0)
        spread[spread < 1e-9] = np.inf
        bends = sums[rng.integers(len(sums), size=size), np.arange(size)]
        return cls(inputs, weights / spread, -bends / spread, activation)

    def batches(self, arrays: Arrays, index: Ints) -> Iterator[tuple[slice, Floats]]:
        """The units' outputs for the rows at `index`, a part of it at a time."""
        for first in range(0, len(index), BATCH):
            part = slice(first, first + BATCH)
            sums = np.repeat(self.biases[:, None], len(index[part]), axis=1)
            for coder, values, (units, effects) in zip(
                self.inputs.coders, arrays, self._readers, strict=True
            ):
                if values.dtype.kind == "f":
                    _add_numbers(sums, units, effects, coder.inputs(values[index[part]]).T.copy())
                else:
                    _add_levels(sums, units, effects, values[index[part]].astype(np.uint8))
            yield part, self._activate(sums).T

    def outputs(self, arrays: Arrays, index: Ints, weights: Floats) -> Floats:
        parts = [hidden @ weights for _, hidden in self.batches(arrays, index)]
        return np.concatenate([np.empty(0), *parts])

    @cached_property
    def _readers(self) -> list[tuple[Ints, Floats]]:
        """For each feature, the few units that read it, with their weights or effects by code."""
        readers: list[tuple[Ints, Floats]] = []
        owners = self.inputs.owners
        for at, coder in enumerate(self.inputs.coders):
            weights = self.weights[owners == at]
            units = np.flatnonzero(weights.any(axis=0))
            effects = coder.table @ weights if hasattr(coder, "table") else weights
            readers.append((units, effects.T[units].copy()))
        return readers

    def _activate(self, sums: Floats) -> Floats:
        match self.activation:
            case "relu":
                return np.maximum(sums, 0, out=sums)
            case "tanh":
                return np.tanh(sums, out=sums)
            case "sigmoid":
                return np.asarray((1 + np.tanh(sums / 2)) / 2)
            case "sine":
                return np.sin(sums, out=sums)


@njit(cache=True, nogil=True)
def _add_numbers(sums: Floats, units: Ints, weights: Floats, inputs: Floats) -> None:
    for k, unit in enumerate(units):
        for j, line in enumerate(inputs):
            weight, own = weights[k, j], sums[unit]
            for row in range(len(line)):
                own[row] += weight * line[row]


@njit(cache=True, nogil=True)
def _add_levels(sums: Floats, units: Ints, effects: Floats, codes: Ints) -> None:
    for k, unit in enumerate(units):
        effect, own = effects[k], sums[unit]
        for row in range(len(codes)):
            own[row] += effect[codes[row]]
