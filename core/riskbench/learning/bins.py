"""Features as one byte each, for models that split on them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numba import njit
from numpy.typing import NDArray

from riskbench.arrays import Floats
from riskbench.learning.columns import Arrays, Columns
from riskbench.rows import Rows, Train

Codes = NDArray[np.uint8]  # A line for each feature and a column for each row.
QUANTILE_CUTS, EVEN_CUTS = 222, 30


@dataclass(frozen=True)
class Bins:
    """Code 0 is a missing number or an unseen level. A number's code c means x ≤ cuts[c − 1]."""

    columns: Columns
    cuts: tuple[Floats, ...]  # Empty for a factor.

    @classmethod
    def learn(cls, train: Train, seed: int) -> tuple[Self, Codes]:
        """Also gives the training rows' codes."""
        columns, arrays = Columns.learn(train, seed)
        pairs = zip(arrays, columns.levels, strict=True)
        bins = cls(columns, tuple(np.empty(0) if levels else _cuts(a) for a, levels in pairs))
        return bins, bins._coded(arrays, len(train))

    @property
    def factors(self) -> NDArray[np.bool_]:
        return np.array(self.columns.levels, dtype=bool)

    @property
    def sizes(self) -> NDArray[np.int64]:
        """How many codes each feature has, counting code 0."""
        pairs = zip(self.columns.levels, self.cuts, strict=True)
        return np.array([1 + (levels or len(cuts) + 1) for levels, cuts in pairs], dtype=np.int64)

    def codes(self, rows: Rows) -> Codes:
        return self._coded(self.columns.arrays(rows), len(rows))

    def _coded(self, arrays: Arrays, count: int) -> Codes:
        codes = np.empty((len(arrays), count), dtype=np.uint8)
        for at, values in enumerate(arrays):
            if self.columns.levels[at]:
                codes[at] = values
            else:
                cuts = np.append(self.cuts[at], np.full(256 - len(self.cuts[at]), np.inf))
                _search(cuts, np.ascontiguousarray(values), codes[at])
        return codes


@njit(cache=True, nogil=True)
def _search(cuts: Floats, values: Floats, codes: Codes) -> None:
    """A binary search of 256 cuts. With no branch to mispredict, it far outruns `searchsorted`."""
    for row, value in enumerate(values):
        below = 0
        for bit in range(7, -1, -1):
            below += (cuts[np.uint64(below + (1 << bit) - 1)] < value) << bit
        codes[row] = 0 if np.isnan(value) else below + 1


def _cuts(values: Floats) -> Floats:
    """Midway between neighbouring values. Evenly spaced cuts keep the detail of a long tail."""
    distinct, counts = np.unique(values[np.isfinite(values)], return_counts=True)
    middles = distinct[:-1] / 2 + distinct[1:] / 2
    if len(middles) <= QUANTILE_CUTS + EVEN_CUTS:
        return middles
    quantiles = np.searchsorted(np.cumsum(counts), np.linspace(0, counts.sum(), QUANTILE_CUTS))
    even = np.searchsorted(middles, np.linspace(middles[0], middles[-1], EVEN_CUTS))
    return np.asarray(middles[np.union1d(quantiles, even).clip(max=len(middles) - 1)])
