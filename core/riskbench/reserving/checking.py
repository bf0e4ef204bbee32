"""Checks what a method gives back, and puts it in the one form that the rest can rely on."""

from dataclasses import replace
from statistics import NormalDist

import numpy as np

from riskbench.arrays import Floats
from riskbench.errors import UserError
from riskbench.reserving.development import Pattern, divide, latest_of
from riskbench.reserving.method import Projection
from riskbench.triangles.triangles import Triangles

NORMAL = np.array([NormalDist().inv_cdf(level) for level in Projection.LEVELS])


def checked(given: Projection, triangles: Triangles) -> Projection:
    """Known cells hold the data, an origin with none is nil, and an unsuitable segment is NaN."""
    if not isinstance(given, Projection):
        raise UserError(f"It must give a Projection, but gave {type(given).__name__}.")
    segments, origins, ages = triangles.paid.shape
    width = max(ages, *np.shape(given.completed)[2:3], 0)
    completed = _shaped(given.completed, "completed", (segments, origins, width))
    empty = np.asarray(np.isnan(triangles.paid).all(axis=2))
    ahead = (np.arange(width) > latest_of(triangles.paid)[1][..., None]) & ~empty[..., None]
    known = np.zeros(completed.shape)
    known[..., :ages] = np.where(empty[..., None], 0, triangles.paid)
    broken = np.flatnonzero((ahead & ~np.isfinite(completed)).any(axis=(1, 2)))
    unsuitable = (
        dict.fromkeys(broken.tolist(), "Its projection must be finite, but has NaN or infinity.")
        | {int(segment): str(why) for segment, why in given.unsuitable.items()}
        | dict.fromkeys(np.flatnonzero(empty.all(axis=1)).tolist(), "No amounts are known.")
    )

    def kept(values: Floats) -> Floats:
        values = np.where(np.isfinite(values), values, np.nan)
        values[list(unsuitable)] = np.nan
        values.flags.writeable = False
        return values

    def optional(name: str, shape: tuple[int, ...]) -> Floats | None:
        values = getattr(given, name)
        return None if values is None else kept(_shaped(values, name, shape))

    se, total_se = optional("se", completed.shape), optional("total_se", (segments,))
    if any(errors is not None and (errors < 0).any() for errors in (se, total_se)):
        raise UserError("Its standard errors must not be negative, but some are.")
    return Projection(
        kept(np.where(ahead, completed, known)),
        se=None if se is None else kept(np.where(ahead, se, 0)),
        total_se=total_se,
        quantiles=optional("quantiles", (segments, len(NORMAL))),
        unsuitable=unsuitable,
        notes=[(int(at), str(note)) for at, note in given.notes if at not in unsuitable],
        exhibits=list(given.exhibits),
    )


def _shaped(values: Floats, name: str, shape: tuple[int, ...]) -> Floats:
    if np.shape(values) != shape:
        raise UserError(f"Its {name} must have the shape {shape}, but has {np.shape(values)}.")
    return np.asarray(values, dtype=float)


def with_tail(projection: Projection, pattern: Pattern) -> Projection:
    """Carry a projection that stops at the last age on by the pattern's tail."""
    ages = pattern.values.shape[2]
    growth = np.cumprod(pattern.factors[:, ages - 1 :], axis=1)
    if projection.completed.shape[2] > ages or not growth.size:
        return projection

    def extended(cells: Floats) -> Floats:
        return np.concatenate([cells, cells[..., -1:] * growth[:, None]], axis=2)

    se, total_se, quantiles = projection.se, projection.total_se, projection.quantiles
    tail, latest = growth[:, -1:], pattern.latest.sum(axis=1, keepdims=True)
    return replace(
        projection,
        completed=extended(projection.completed),
        se=None if se is None else extended(se),
        total_se=None if total_se is None else total_se * tail[:, 0],
        quantiles=None if quantiles is None else (latest + quantiles) * tail - latest,
        unsuitable={**pattern.unsuitable, **projection.unsuitable},
    )


def lognormal_quantiles(mean: Floats, se: Floats) -> Floats:
    """At `Projection.LEVELS`, matching both moments. A mean of zero or less takes a normal."""
    mean, se = mean[:, None], se[:, None]
    variance = np.log1p(divide(se, mean) ** 2)
    skewed = mean * np.exp(np.sqrt(variance) * NORMAL - variance / 2)
    return np.asarray(np.where(mean > 0, skewed, mean + se * NORMAL))
