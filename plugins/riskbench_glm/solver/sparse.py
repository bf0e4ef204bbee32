"""A sparse matrix. SciPy's takes longer to import, and to call, than a small book takes to fit."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from riskbench import Floats, Ints
from riskbench_glm.solver.compiling import compiled


@dataclass(frozen=True)
class Sparse:
    """It multiplies from either side, as a dense one does."""

    rows: Ints
    columns: Ints
    loads: Floats
    shape: tuple[int, ...]

    __array_ufunc__ = None

    @classmethod
    def of(cls, dense: Floats) -> Self:
        rows, columns = np.array(dense.nonzero()).copy()
        return cls(rows, columns, dense[rows, columns], dense.shape)

    def take(self, used: Ints, axis: int) -> "Sparse":
        """Those rows or columns, each at most once."""
        if axis:
            return self.transposed.take(used, 0).transposed
        places = np.full(self.shape[0], -1)
        places[used] = np.arange(len(used))
        kept = places[self.rows] >= 0
        rows, shape = places[self.rows[kept]], (len(used), self.shape[1])
        return Sparse(rows, self.columns[kept], self.loads[kept], shape)

    @cached_property
    def transposed(self) -> "Sparse":
        return Sparse(self.columns, self.rows, self.loads, self.shape[::-1])

    def __matmul__(self, right: Floats) -> Floats:
        product = np.zeros((self.shape[0], *right.shape[1:]))
        multiply = _times_vector if right.ndim == 1 else _times_matrix
        multiply(self.rows, self.columns, self.loads, np.ascontiguousarray(right), product)
        return product

    def __rmatmul__(self, left: Floats) -> Floats:
        return (self.transposed @ left.T).T


@compiled
def _times_vector(rows: Ints, columns: Ints, loads: Floats, right: Floats, out: Floats) -> None:
    for k in range(len(loads)):
        out[rows[k]] += loads[k] * right[columns[k]]


@compiled
def _times_matrix(rows: Ints, columns: Ints, loads: Floats, right: Floats, out: Floats) -> None:
    for k in range(len(loads)):
        source, target, load = right[columns[k]], out[rows[k]], loads[k]
        for j in range(len(target)):
            target[j] += load * source[j]
