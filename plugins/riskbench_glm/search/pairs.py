"""Finds interactions by boosting each pair of features on a fit's residuals.

The weak learner is a corner: one cut or level of each feature. Corners are fitted beyond both
features' one-way effects, so a badly shaped one-way effect never passes for an interaction.
"""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from riskbench import Floats
from riskbench_glm.rating.axes import Axis
from riskbench_glm.search.residuals import Residuals
from riskbench_glm.solver.design import Design

MOST_CORNERS, WORTH = 24, 6.0  # Boosting stops there, or at a corner with a lower χ².
MOST_CROSSED = 20  # Features tried in pairs.
FEWEST_ROWS = 10  # On the thinnest side of a corner.


@dataclass(frozen=True)
class Corner:
    first: int  # The level, or the band after which to cut.
    second: int
    gain: float  # Its χ².


@dataclass(frozen=True)
class Pair:
    tables: tuple[int, int]
    corners: list[Corner]
    surface: Floats  # What the corners add to each cell, with the one-way changes they need.
    tried: int  # Corners in the whole search, were every pair like this one.

    @property
    def gain(self) -> float:
        return sum(corner.gain - WORTH for corner in self.corners)

    @property
    def chance(self) -> float:
        return self.chance_of(self.corners[0])

    def chance_of(self, corner: Corner) -> float:
        """How many corners so strong noise would give, which bounds the chance of any."""
        return self.tried * math.erfc(math.sqrt(corner.gain / 2))


def ranked_pairs(
    design: Design, axes: Sequence[Axis], residuals: Residuals, among: Collection[int]
) -> Iterator[Pair]:
    """Pairs, strongest first. Each is judged on what those before it leave unexplained."""
    score, fisher = residuals.score / residuals.noise, residuals.information / residuals.noise
    scores, *steady = (design.gram(w) for w in (score, fisher, score**2, np.ones(len(score))))
    cells = {k: slice(design.spans[k].start, design.spans[k].stop - 1) for k in among}

    pairs = list(combinations(sorted(among), 2))

    def boosted(a: int, b: int) -> Pair:
        sums = (gram[cells[a], cells[b]] for gram in (scores, *steady))
        corners, surface, tried = _boost(axes[a].splits, axes[b].splits, *sums)
        return Pair((a, b), corners, surface, tried * len(pairs))

    waiting = [boosted(*pair) for pair in pairs]
    while waiting := sorted((p for p in waiting if p.corners), key=lambda pair: -pair.gain):
        yield (best := waiting.pop(0))
        if best.chance < 1:
            at = tuple(design.codes[k] for k in best.tables)
            score = score - fisher * np.pad(best.surface, (0, 1))[at]
            scores = design.gram(score)
            fresh: list[Pair] = []
            # Gains seldom rise, so only those that might still lead are worked out again.
            while waiting and waiting[0].gain > max((pair.gain for pair in fresh), default=0):
                fresh.append(boosted(*waiting.pop(0).tables))
            waiting += fresh


def _boost(
    left: Floats,
    right: Floats,
    score: Floats,
    fisher: Floats,
    squares: Floats,
    rows: Floats,
) -> tuple[list[Corner], Floats, int]:
    """Forward selection, with each corner made orthogonal to all that is already fitted."""

    def sides(sums: Floats) -> Floats:
        return np.array([a.T @ sums @ b for a in (left, 1 - left) for b in (right, 1 - right)])

    if not (allowed := sides(rows).min(axis=0) >= FEWEST_ROWS).any():
        return [], score, 0
    fitted = _one_way_basis(fisher)
    # Where outcomes scatter more than the family says, a corner needs more to stand out.
    sizes = sides(fisher) + 1e-300
    scatter = np.maximum(
        (sides(squares) / sizes / (sizes + 1e-9)).sum(0) / (1 / (sizes + 1e-9)).sum(0), 1
    )
    room = sizes[0] - np.square(left.T @ (fisher * fitted) @ right).sum(axis=0)
    allowed &= room > 1e-6 * sizes[0]
    surface = np.tensordot(np.tensordot(fitted, score), fitted, 1)
    corners: list[Corner] = []
    while len(corners) < MOST_CORNERS and (usable := allowed & (room > 1e-6 * sizes[0])).any():
        pull = left.T @ (score - fisher * surface) @ right
        gains = np.where(usable, pull**2 / (np.abs(room) * scatter + 1e-300), 0)
        a, b = np.unravel_index(gains.argmax(), gains.shape)
        if gains[a, b] < WORTH:
            break
        shape = np.outer(left[:, a], right[:, b])
        shape -= np.tensordot(np.tensordot(fitted, fisher * shape), fitted, 1)
        shape /= np.sqrt(room[a, b])
        surface = surface + shape * np.sum(shape * score)
        room = room - np.square(left.T @ (fisher * shape) @ right)
        fitted = np.concatenate([fitted, shape[None]])
        corners.append(Corner(int(a), int(b), float(gains[a, b])))
    return corners, surface, int(allowed.sum())


def _one_way_basis(fisher: Floats) -> Floats:
    """Surfaces that span the row and column effects, orthonormal under the information."""
    gram = np.block([[np.diag(fisher.sum(1)), fisher], [fisher.T, np.diag(fisher.sum(0))]])
    sizes, vectors = np.linalg.eigh(gram)
    kept = sizes > 1e-11 * sizes[-1]
    unit = (vectors[:, kept] / np.sqrt(sizes[kept])).T
    return np.asarray(unit[:, : len(fisher), None] + unit[:, None, len(fisher) :])


def coarsened(axis: Axis, splits: Collection[int]) -> Axis:
    """The axis with only those splits."""
    chosen = sorted(splits)
    if axis.kind == "bands":
        return replace(axis, points=axis.points[chosen])
    rest = tuple(level for k, g in enumerate(axis.groups) if k not in chosen for level in g)
    groups = [*(axis.groups[k] for k in chosen), rest]
    return Axis(axis.feature, "levels", groups=tuple(filter(None, groups)))
