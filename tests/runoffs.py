"""Small simulated triangles for tests."""

import numpy as np
import pandas as pd

from riskbench import ReservingContext, Triangles
from riskbench.reserving.cutting import known_at

NAN = np.nan
SMALL = [[200, 310, 345, 352], [230, 335, 380], [215, 340], [260]]


def triangles_of(paid, **more):
    """From rows of cumulative amounts, or an array by (segment, origin, age)."""
    if isinstance(paid, list):
        paid = np.array([[row + [NAN] * (len(paid[0]) - len(row)) for row in paid]], dtype=float)
    count, origins, ages = paid.shape
    names = {"Book": [f"Book {n}" for n in range(count)]} if count > 1 else {}
    return Triangles(
        paid=paid,
        segments=pd.DataFrame(names, index=range(count)),
        origins=tuple(str(2020 + n) for n in range(origins)),
        ages=tuple(str(n + 1) for n in range(ages)),
        **more,
    )


def squares(count=3, size=8, seed=0, speedup=0.0, noise=0.15):
    """Fully run-off squares. Case reserves foresee most of what is still to be paid."""
    rng = np.random.default_rng(seed)
    premium = rng.lognormal(9, 0.5, (count, 1)) * rng.lognormal(0, 0.1, (count, size))
    lag = -2.5 * np.exp(-6 * np.arange(size) / size) * (1 - speedup) ** np.arange(size)[:, None]
    expected = 0.7 * premium[..., None] * np.diff(np.exp(lag - lag[:, -1:]), prepend=0)
    paid = (expected * rng.lognormal(0, noise, expected.shape)).cumsum(axis=2)
    incurred = paid + (paid[..., -1:] - paid) * rng.lognormal(-0.1, noise / 3, paid.shape)
    counts = np.round(incurred / 50)
    return triangles_of(paid, incurred=incurred, premium=premium, counts=counts)


def known(full):
    return known_at(full, len(full.origins) - 1)


def project(id, triangles, options=None, **context):
    return ReservingContext(triangles, **context).project(id, options)


def reserve_of(id, triangles, options=None, **context):
    """Each segment's total reserve."""
    latest = ReservingContext(triangles).pattern().latest
    return (project(id, triangles, options, **context).ultimate - latest).sum(axis=1)


def long_form(triangles):
    segment, origin, age = cells = np.nonzero(~np.isnan(triangles.paid))
    return pd.DataFrame(
        {
            "Book": np.array(triangles.labels)[segment],
            "Origin": 2020 + origin,
            "Lag": age + 1,
            "Paid": triangles.paid[cells],
            "Incurred": triangles.incurred[cells],
            "Counts": triangles.counts[cells],
            "Premium": triangles.premium[segment, origin],
        }
    )
