"""Learns how large each shape is likely to be, from the marginal likelihood."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from riskbench import Floats, Ints
from riskbench_glm.solver.algebra import inverse_root

# The variance on the log scale first expected of each kind of shape, over all tables together.
EXPECTED = {
    "line": 0.05, "curve": 0.01, "step": 0.025, "level": 0.05, "missing": 0.1, "corner": 0.03
}  # fmt: skip
# Degrees of freedom by which each variance leans on the one above it: a shape on its family (the
# shapes of its kind in its table), a family on its kind, and a kind on what was expected.
ON_FAMILY, ON_KIND, ON_EXPECTED = 8.0, 6.0, 2.0
UPDATES = 6


@dataclass(frozen=True)
class Posterior:
    ridge: Floats
    root: Floats  # Times its transpose, the coefficients' covariance.
    freedom: float


@dataclass(frozen=True)
class Hierarchy:
    family: Ints  # Of each shape.
    kind: Ints  # Of each family.
    expected: Floats  # Of each kind.

    @classmethod
    def of(cls, tables: Sequence[Sequence[str]], scale: float) -> Self:
        """From the kinds of each table's shapes."""
        shapes = [(k, kind) for k, kinds in enumerate(tables) for kind in kinds]
        families = {key: number for number, key in enumerate(dict.fromkeys(shapes))}
        return cls(
            np.array([families[key] for key in shapes], int),
            np.array([list(EXPECTED).index(kind) for _, kind in families], int),
            np.array(list(EXPECTED.values())) * scale / max(len(tables), 1),
        )

    def ridge(self, noise: float) -> Floats:
        """The penalty before anything is learned. The intercept has none."""
        return np.append(0, noise / self.expected[self.kind][self.family])

    def learn(self, hessian: Floats, pull: Floats, noise: float) -> Posterior:
        """On the quadratic loss β'Hβ / 2 − pull'β, iterate variance = Σ β² / degrees of freedom.

        MacKay (1992), Bayesian interpolation. Letting each shape have a variance of its own gives
        heavy tails, so a table keeps a real jump sharp while it smooths away noise.
        """
        ridge = self.ridge(noise)
        for _ in range(UPDATES):
            root = inverse_root(hessian, ridge + 1e-12 * hessian.diagonal())
            squares = np.square(root @ (pull @ root))[1:]
            freedom = np.maximum(1 - np.einsum("ij,ij->i", root, root) * ridge, 0)[1:]
            ridge = np.append(0, noise / self._variances(squares, freedom))
        return Posterior(ridge, root * np.sqrt(noise), 1 + float(freedom.sum()))

    def _variances(self, squares: Floats, freedom: Floats) -> Floats:
        sums, counts = np.bincount(self.family, squares), np.bincount(self.family, freedom)
        pooled = [np.bincount(self.kind, total, len(self.expected)) for total in (sums, counts)]
        kinds = (pooled[0] + ON_EXPECTED * self.expected) / (pooled[1] + ON_EXPECTED)
        families = (sums + ON_KIND * kinds[self.kind]) / (counts + ON_KIND)
        return np.asarray((squares + ON_FAMILY * families[self.family]) / (freedom + ON_FAMILY))
