"""Linear algebra on matrices the size of the tables."""

from typing import Any

import numpy as np
from scipy.linalg import lapack

from riskbench import Bools, Floats

# A sparse or dense matrix of cells by coefficients. Its first column is the intercept.
Basis = Any


def project(gram: Floats, basis: Basis) -> Floats:
    """From a matrix by cell to one by coefficient. Both are symmetric."""
    return np.ascontiguousarray(((gram.T @ basis).T @ basis).T)


def solve(matrix: Floats, right: Floats, ridge: Floats | float = 0.0) -> Floats:
    """The ridge is added to the matrix's diagonal."""
    return np.asarray(lapack.dpotrs(_root(matrix, ridge), right, lower=True)[0])


def inverse_root(matrix: Floats, ridge: Floats) -> Floats:
    """Times its own transpose, the inverse of the matrix with that ridge."""
    return np.asarray(lapack.dtrtri(_root(matrix, ridge), lower=True, overwrite_c=True)[0].T)


def _root(matrix: Floats, ridge: Floats | float) -> Floats:
    """Cholesky's, for a matrix that is positive definite, or would be but for rounding."""
    steadied = matrix.copy()
    steadied.ravel()[:: len(matrix) + 1] += ridge + 1e-13 * matrix.diagonal() + 1e-300
    root, failed = lapack.dpotrf(steadied.T, lower=True, overwrite_a=True)
    if failed:
        raise np.linalg.LinAlgError("The columns are too nearly alike to be told apart.")
    return np.asarray(root)


def independent(gram: Floats) -> Bools:
    """The columns that are not combinations of earlier ones, by a Cholesky that skips the rest."""
    root, failed = lapack.dpotrf(gram)
    if not failed and (root.diagonal() ** 2 > 1e-9 * gram.diagonal()).all():
        return np.ones(len(gram), bool)
    root, kept = np.zeros_like(gram), np.zeros(len(gram), bool)
    for j in range(len(gram)):
        left = gram[j:, j] - root[j:, :j] @ root[j, :j]
        if left[0] > 1e-9 * gram[j, j] > 0:
            root[j:, j], kept[j] = left / np.sqrt(left[0]), True
    return kept
