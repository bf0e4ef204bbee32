"""What the classical methods need, and where they call for a word of warning."""

import numpy as np

from riskbench import Pattern, Triangles, listed

NO_PREMIUM = "It needs each origin's premium or exposure. Name that column as the premium."
NO_INCURRED = "It needs both paid and incurred amounts. Name the incurred column."


def warnings(pattern: Pattern, triangles: Triangles) -> list[tuple[int, str]]:
    """Where a chain ladder is silent: on an origin at zero, and at an age with no experience."""
    steps = pattern.used.shape[2]
    growing = np.take_along_axis(pattern.to_ultimate, pattern.age, axis=1) != 1
    stuck = (pattern.latest == 0) & growing & ~np.isnan(pattern.values).all(axis=2)
    needed = (pattern.ahead & (pattern.latest != 0)[..., None]).any(axis=1)[:, :steps]
    blind = needed & ~pattern.weights.any(axis=1) & ~pattern.by_hand
    origins, ages = np.array(triangles.origins), np.array(triangles.ages[:-1])
    return [
        (
            segment,
            f"Chain ladder cannot project {listed(origins[stuck[segment]].tolist())}: the latest "
            "amount is zero, so the reserve is too. Bornhuetter-Ferguson can, from a prior, and "
            "so can Cape Cod or Level Cape Cod.",
        )
        for segment in np.flatnonzero(stuck.any(axis=1)).tolist()
    ] + [
        (
            segment,
            f"No link ratio is known from age {listed(ages[blind[segment]].tolist())}, so no "
            "development is assumed there.",
        )
        for segment in np.flatnonzero(blind.any(axis=1)).tolist()
    ]
