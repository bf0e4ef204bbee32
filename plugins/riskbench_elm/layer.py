"""The random hidden layer."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from riskbench import Floats, Inputs, Ints
from riskbench_elm.options import Activation

Arrays = list[NDArray[Any]]
BATCH = 4_096  # Rows held in memory at a time.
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
            sums = self.inputs.matrix(arrays, index[part]) @ self.weights
            sums += self.biases
            yield part, self._activate(sums)

    def outputs(self, arrays: Arrays, index: Ints, weights: Floats) -> Floats:
        parts = [hidden @ weights for _, hidden in self.batches(arrays, index)]
        return np.concatenate([np.empty(0), *parts])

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
