"""Regressions for each age, learned across triangles, with credibility for each one's own."""

import numpy as np
from pydantic import Field

from riskbench import (
    Exhibit,
    Floats,
    Options,
    Pattern,
    Projection,
    ReservingContext,
    ReservingMethod,
    Triangles,
    divide,
)

HUBER = 1.5  # A residual past so many mean absolute residuals loses weight.
MEMORY = 0.9  # The weight of a cell one year older.
SETTLED = 0.1  # How much paid amounts and premium add to a cell's size, beside its case reserve.
SIZE_POWER = 0.2  # A larger triangle earns credibility a little sooner.
RIDGE = 0.1  # In cells: keeps a pool of few cells near the one-variable fit.
TERMS = ("Case reserve", "Paid", "Premium", "Last payment", "Last case movement")


class PooledOptions(Options):
    credibility: float = Field(
        8, gt=0, description="The cells at one age with which a triangle's own fit counts for half."
    )


class Pooled(ReservingMethod[PooledOptions]):
    """The next payment and the next case reserve are each linear in `TERMS`.

    A triangle's coefficients are (G + P)⁻¹ (X'Wy + P β), where G = X'WX is its own information, β
    is the pool's fit, and P is the information of `credibility` typical cells (Hachemeister 1975).
    """

    id = "pooled"
    label = "Pooled regression"
    summary = "Learns from all the triangles how case reserves, payments and premium run off."
    options = PooledOptions

    def lacks(self, triangles: Triangles, options: PooledOptions) -> str:
        return "It learns across triangles, and there is only one." if len(triangles) < 2 else ""

    def project(
        self, triangles: Triangles, options: PooledOptions, context: ReservingContext
    ) -> Projection:
        pattern, cased = context.pattern(), triangles.incurred is not None
        case = (
            triangles.paid * 0
            if triangles.incurred is None
            else triangles.incurred - triangles.paid
        )
        unknown = np.isnan(np.take_along_axis(case, pattern.age[..., None], axis=2)[..., 0])
        state, premium = np.stack([case, triangles.paid], axis=-1), _premium(pattern, triangles)
        years = (triangles.valuation - triangles.calendar) * triangles.months_per_age / 12
        coefficients = np.zeros((len(triangles), len(triangles.ages) - 1, len(TERMS)))
        for age in range(len(triangles.ages) - 1):
            now, then = state[:, :, age], state[:, :, age + 1]
            moved = (now - state[:, :, max(age - 1, 0)])[..., ::-1]
            x = np.nan_to_num(np.concatenate([now, premium[..., None], moved], axis=-1))
            y = then - now * [0, 1]
            size = np.abs(x[..., 0]) + SETTLED * (np.abs(x[..., 1]) + premium)
            weights = MEMORY ** years[:, age] * (
                pattern.used[..., age] & ~np.isnan(y + now).any(-1)
            )
            fits = [
                _regress(x, target, weights * (size > 0), size, options.credibility, int(not cased))
                for target in np.moveaxis(np.nan_to_num(y), -1, 0)
            ]
            coefficients[:, age] = fits[1]
            ahead = pattern.ahead[..., age]
            then[ahead] = (x @ np.stack(fits, axis=-1) + now * [0, 1])[ahead]
        given = [cased, True, triangles.premium is not None, True, cased]
        exhibit = Exhibit(
            "The next payment, per unit of each amount",
            "From age",
            triangles.ages[:-1],
            {term: coefficients[..., at] for at, term in enumerate(TERMS) if given[at]},
            caption="This triangle's coefficients: the pool's, moved towards its own experience.",
            formats=dict.fromkeys(TERMS, "z.3f"),
        )
        unsuitable = {
            segment: f"The latest case reserve of origin {triangles.origins[origin]} is not known."
            for segment, origin in np.argwhere(unknown & (pattern.age < case.shape[2] - 1)).tolist()
        }
        return Projection(state[..., 1], unsuitable=unsuitable, exhibits=[exhibit])


def _premium(pattern: Pattern, triangles: Triangles) -> Floats:
    """Where it is not positive, the latest amount stands in."""
    if triangles.premium is None:
        return np.zeros(pattern.latest.shape)
    return np.where(triangles.premium > 0, triangles.premium, np.abs(pattern.latest))


def _regress(
    x: Floats, y: Floats, weights: Floats, size: Floats, credibility: float, first: int
) -> Floats:
    """Each segment's coefficients. Variance goes with `size`; term `first` is the fallback."""
    if not (weights.any() and y.any()):
        return np.zeros(x.shape[::2])
    precision, cells = divide(weights, size), (weights > 0).sum(axis=1)
    mass = (weights * size).sum(axis=1)
    scale = divide(size.sum(axis=1), (size > 0).sum(axis=1), 1)
    relative = scale / np.median(scale[cells > 0])
    typical = np.where(cells > 0, divide(mass, cells), scale) * relative**-SIZE_POWER
    plain = np.zeros(x.shape[2])
    plain[first] = divide((weights * y).sum(), (weights * np.abs(x[..., first])).sum())
    robust = precision
    for _ in range(4):
        weighted = (x * robust[..., None]).transpose(0, 2, 1)
        grams, moments = weighted @ x, (weighted @ y[..., None])[..., 0]
        gram = grams.sum(axis=0)
        ridge = np.diag(RIDGE * (gram.diagonal() + 1e-6 * mass.sum()) / cells.sum())
        pool = np.linalg.solve(gram + ridge, moments.sum(axis=0) + ridge @ plain)
        prior = credibility * (gram + ridge) / mass.sum() * typical[:, None, None]
        own = np.linalg.solve(grams + prior, (moments + prior @ pool)[..., None])
        residuals = np.abs(y - (x @ own)[..., 0]) * np.sqrt(precision)
        limit = HUBER * residuals.sum() / cells.sum()
        robust = precision * np.where(residuals > limit, divide(limit, residuals), 1)
    return np.asarray(own[..., 0])
