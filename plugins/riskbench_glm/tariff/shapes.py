"""The shapes that a table may take, each with a variance that the data choose."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from riskbench import Floats, Train
from riskbench_glm.rating.axes import Axis, Grid, totals
from riskbench_glm.rating.cutting import band_means

WAVES = 6


@dataclass(frozen=True)
class Shapes:
    """Cells by shapes. Each averages zero over the book, and together a kind has unit variance."""

    columns: Floats
    kinds: list[str]


def shapes_of(grid: Grid, train: Train) -> Shapes:
    if len(grid) == 1:
        return _one_way(grid[0], train)
    first, second = (_standard(axis.splits, _shares(axis, train)) for axis in grid)
    columns = np.kron(first, second).astype(float)
    return Shapes(columns, ["corner"] * columns.shape[1])


def _shares(axis: Axis, train: Train) -> Floats:
    weight = totals((axis,), train, train.weight)[0]
    return weight / float(weight.sum())


def _one_way(axis: Axis, train: Train) -> Shapes:
    shares = _shares(axis, train)
    parts = {"level" if axis.kind == "levels" else "step": _standard(axis.splits, shares)}
    if axis.kind == "bands" and axis.spare > 1:
        ranks = (np.cumsum(shares) - shares / 2)[:-1] / shares[:-1].sum()
        waves = np.arange(1, WAVES + 1)
        parts["line"] = _standard(band_means(axis, train)[:, None], shares)
        parts["curve"] = _standard(np.cos(np.pi * np.outer(ranks, waves)) / waves**1.5, shares)
    if shares[-1] > 0:
        parts["missing"] = (np.arange(len(shares)) == axis.spare)[:, None] - shares[-1]
    kinds = [kind for kind, part in parts.items() for _ in part.T]
    return Shapes(np.hstack(list(parts.values())), kinds)


def _standard(columns: Floats, shares: Floats) -> Floats:
    """Centred and scaled, with a row of zeros for the spare cell."""
    known = shares[:-1] / shares[:-1].sum()
    centred = columns - known @ columns
    return np.pad(centred / (np.sqrt(np.sum(known @ centred**2)) or 1), ((0, 1), (0, 0)))


class Blocks:
    """A block-diagonal basis, which multiplies from either side as a matrix does."""

    __array_ufunc__ = None

    def __init__(self, blocks: Sequence[Floats]) -> None:
        self.blocks = [np.ones((1, 1)), *blocks]
        ends = np.cumsum([(0, 0), *(block.shape for block in self.blocks)], axis=0)
        self.rows, self.columns = ([slice(*pair) for pair in pairwise(end)] for end in ends.T)
        self.shape = tuple(ends[-1])

    def __matmul__(self, right: Floats) -> Floats:
        return np.concatenate(
            [b @ right[at] for b, at in zip(self.blocks, self.columns, strict=True)]
        )

    def __rmatmul__(self, left: Floats) -> Floats:
        parts = [left[..., at] @ b for b, at in zip(self.blocks, self.rows, strict=True)]
        return np.concatenate(parts, axis=-1)
