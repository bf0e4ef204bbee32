"""Cuts triangles back to what was known, and lists the cells that a cut removed."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from riskbench.arrays import Bools, Floats, Ints
from riskbench.reserving.development import latest_of
from riskbench.triangles.triangles import Triangles


def known_at(triangles: Triangles, diagonal: int) -> Triangles:
    """Read-only triangles that end at `diagonal`, with no later origin or age left on the grid."""
    cut = triangles.cut(diagonal)
    origins = min(len(cut.origins), diagonal // cut.ages_per_origin + 1)
    ages = int(np.flatnonzero(~np.isnan(cut.paid).all(axis=(0, 1))).max()) + 1
    return cut.corner(origins, ages).mapped(_read_only, _read_only)


def _read_only(values: Floats) -> Floats:
    values.flags.writeable = False
    return values


def stride(triangles: Triangles) -> int:
    """The diagonals between cut-offs: one origin period, or a tenth of the origins if more."""
    return max(1, len(triangles.origins) // 10) * triangles.ages_per_origin


@dataclass(frozen=True)
class Cells:
    """Cells that back-tests removed and could project. All methods are scored on these."""

    back: Ints  # Which cut-off: 1 is the latest.
    segment: Ints
    origin: Ints
    age: Ints
    start: Floats  # The origin's latest value at the cut-off.
    paid: Floats  # What was paid between the cut-off and the cell.

    @classmethod
    def removed(cls, triangles: Triangles, cuts: dict[int, Triangles]) -> Self:
        parts: list[tuple[Ints | Floats, ...]] = [(*np.empty((4, 0), dtype=int), *np.empty((2, 0)))]
        for back, cut in cuts.items():
            _, origins, ages = cut.paid.shape
            later, (start, age) = triangles.paid[:, :origins, :ages], latest_of(cut.paid)
            # An age counts only once the segment itself had reached it.
            reached = latest_of(np.fmax.reduce(cut.paid, axis=1))[1][:, None, None]
            steps = np.arange(ages)
            at = np.nonzero(~np.isnan(later) & (steps > age[..., None]) & (steps <= reached))
            parts.append((np.full(len(at[0]), back), *at, start[at[:2]], later[at] - start[at[:2]]))
        return cls(*(np.concatenate(column) for column in zip(*parts, strict=True)))

    def __len__(self) -> int:
        return len(self.back)

    def where(self, chosen: Bools) -> Self:
        return type(self)(*(getattr(self, field.name)[chosen] for field in fields(self)))
