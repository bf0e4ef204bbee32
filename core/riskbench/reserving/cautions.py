"""What a reader must know before trusting the reserves."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from riskbench.reserving.reserves import Reserves

MATERIAL = 0.02  # Of the amounts at the last age.


def missing_tail(reserves: "Reserves") -> Iterator[str]:
    """Say so if the reserves stop at the last age while the claims plainly do not."""
    triangles = reserves.triangles
    if reserves.context.has_tail or len(triangles.ages) < 2:
        return
    last, signs = triangles.paid[..., -1], []
    if (size := np.nansum(np.abs(last))) == 0:
        return
    if (growth := np.nansum(last - triangles.paid[..., -2]) / size) > MATERIAL:
        signs.append(f"{growth:.0%} of the amounts at that age came in the last step")
    if triangles.incurred is not None:
        still_open = np.nansum(triangles.incurred[..., -1] - last) / size
        if still_open > MATERIAL:
            signs.append(f"open case reserves at that age are {still_open:.0%} of paid")
    if signs:
        yield (
            f"No tail is set, so projections of {triangles.basis} amounts stop at age "
            f"{triangles.ages[-1]}, yet {' and '.join(signs)}. Choose a tail."
        )


def from_methods(reserves: "Reserves") -> Iterator[str]:
    """The methods' notes on one triangle. On many, only which methods miss some."""
    count = len(reserves.triangles)
    if count == 1:
        yield from dict.fromkeys(note for e in reserves.ranked for _, note in e.projection.notes)
    elif missed := [
        f"{entry.label} {len(refused):,}"
        for entry in reserves.ranked
        if (refused := entry.projection.unsuitable)
    ]:
        yield (
            f"Some of the {count:,} triangles do not suit a method, which gives a reason in place "
            f"of a reserve: {', '.join(missed)}."
        )
