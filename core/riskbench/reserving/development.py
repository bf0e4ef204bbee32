"""Link ratios and the development pattern, which methods and views share."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np
from pydantic import Field

from riskbench.arrays import Bools, Floats, Ints
from riskbench.options import Options
from riskbench.triangles.triangles import Triangles

CANCELLED = 0.2


class Averaging(Options):
    average: Literal["volume", "simple"] = Field(
        "volume", description="Factors as sum over sum, or as the mean of the link ratios."
    )
    latest: int | None = Field(
        None,
        ge=1,
        description="Use only so many of the latest link ratios at each age.",
        json_schema_extra={"blank": "All"},
    )
    drop_extremes: bool = Field(
        False, description="Leave out each age's highest and lowest ratio, where it has three."
    )
    last_sigma: Literal["mack", "log-linear"] = Field(
        "mack", description="How sigma is carried on to ages with fewer than two link ratios."
    )


def divide(top: Floats, bottom: Floats | Ints, otherwise: float = 0.0) -> Floats:
    """top / bottom, and `otherwise` where bottom is zero."""
    result = np.full(np.broadcast(top, bottom).shape, otherwise, dtype=float)
    return np.asarray(np.divide(top, bottom, out=result, where=bottom != 0))


def log_line(values: Floats, x: Floats | Ints) -> tuple[Floats, Floats]:
    """Fit log value = a + b x to each row's positive values: the line at every x, and b.

    `x` may run on past the values. With fewer than two of them, the line is NaN.
    """
    used, within = values > 0, x[: values.shape[1]]
    y, count = np.log(np.where(used, values, 1)), used.sum(axis=1)
    centre = divide(used @ within.astype(float), count)[:, None]
    apart = used * (within - centre)
    slope = divide((apart * y).sum(axis=1), (apart**2).sum(axis=1), np.nan)
    slope[count < 2] = np.nan
    return divide(y.sum(axis=1), count)[:, None] + slope[:, None] * (x - centre), slope


def latest_of(values: Floats) -> tuple[Floats, Ints]:
    """Each origin's latest known value and its age. With none: zero, at the last age."""
    age = values.shape[-1] - 1 - np.isnan(values)[..., ::-1].argmin(axis=-1)
    return np.nan_to_num(np.take_along_axis(values, age[..., None], -1)[..., 0]), age


@dataclass(frozen=True)
class Pattern:
    """Cumulative values with their age-to-age factors. Step k leads from age k to age k + 1."""

    values: Floats  # By (segment, origin, age).
    used: Bools  # The pairs of cells behind the factors, by (segment, origin, step).
    factors: Floats  # By (segment, step), and then the tail's. 1 where nothing is known.
    simple: bool = False
    log_linear: bool = False  # See `variances`.
    by_hand: Bools | np.bool_ = np.False_  # The factors that were set, by (segment, step).
    unsuitable: dict[int, str] = field(default_factory=dict)  # Why a tail was refused.

    @cached_property
    def _latest(self) -> tuple[Floats, Ints]:
        return latest_of(self.values)

    @property
    def latest(self) -> Floats:
        """Each origin's latest value."""
        return self._latest[0]

    @property
    def age(self) -> Ints:
        """The age of each origin's latest value."""
        return self._latest[1]

    @cached_property
    def ahead(self) -> Bools:
        """The steps that each origin has yet to take, the tail's included."""
        return np.asarray(np.arange(self.factors.shape[1]) >= self.age[..., None])

    @cached_property
    def pairs(self) -> tuple[Floats, Floats]:
        """The values before and after each step; zero where the pair is not used."""
        values, used = self.values, self.used
        return np.where(used, values[..., :-1], 0), np.where(used, values[..., 1:], 0)

    @cached_property
    def to_ultimate(self) -> Floats:
        """The factor from each age to the ultimate, by (segment, age)."""
        remaining = np.cumprod(self.factors[:, ::-1], axis=1)[:, ::-1]
        return np.concatenate([remaining, np.ones((len(remaining), 1))], axis=1)

    @cached_property
    def completed(self) -> Floats:
        """The chain-ladder projection. Ages up to the latest hold the latest value."""
        return self.chained(self.factors[:, None])

    def chained(self, ratios: Floats) -> Floats:
        """Each latest value carried forward by link ratios given by (segment, origin, step)."""
        steps = np.where(self.ahead[..., : ratios.shape[-1]], ratios, 1.0)
        return np.cumprod(np.concatenate([self.latest[..., None], steps], axis=-1), axis=-1)

    def paid_towards(self, incurred: Floats) -> Floats:
        """A path for these paid amounts that agrees with completed `incurred` amounts.

        It ends on the share of incurred that the oldest origins had paid by the last age, and
        gets there at the chain ladder's pace.
        """
        ages = self.values.shape[2]
        oldest = self.age == np.where(self.latest != 0, self.age, 0).max(axis=1, keepdims=True)
        then = np.take_along_axis(incurred, self.age[..., None], axis=2)[..., 0]
        share = divide((self.latest * oldest).sum(axis=1), (then * oldest).sum(axis=1), 1.0)
        owed = incurred[..., ages - 1] * np.clip(share, 0, 1)[:, None] - self.latest
        moves = np.where(
            self.ahead, np.abs(np.diff(divide(np.ones(1), self.to_ultimate)))[:, None], 0
        )
        moves = np.cumsum(np.insert(moves[..., : ages - 1], 0, 0, axis=2), axis=2)
        pace = np.where(np.arange(ages) > self.age[..., None], divide(moves, moves[..., -1:], 1), 0)
        return self.latest[..., None] + owed[..., None] * pace

    @cached_property
    def weights(self) -> Floats:
        """The precision of each used link ratio, relative to its age's variance."""
        before = self.pairs[0]
        return (before != 0).astype(float) if self.simple else np.abs(before)

    @cached_property
    def deviations(self) -> Floats:
        """√weight × (link ratio − factor); zero where the ratio is not used."""
        before, after = self.pairs
        factors = self.factors[:, None, : before.shape[-1]]
        return np.asarray(np.sqrt(self.weights) * (divide(after, before) - factors))

    @cached_property
    def variances(self) -> Floats:
        """σ² of each step within the triangle (Mack 1993). NaN if no age has two link ratios.

        An age with fewer takes his rule: the least of σ⁴[k−1] / σ²[k−2], σ²[k−2] and σ²[k−1].
        Or, if asked, it takes the straight line through the other ages' log σ².
        """
        spare = np.maximum((self.weights > 0).sum(axis=1) - 1, 0)
        variances = divide((self.deviations**2).sum(axis=1), spare, np.nan)
        if self.log_linear:
            line = np.exp(log_line(variances, np.arange(variances.shape[1]))[0])
            variances = np.where(spare, variances, line)
        for step in (np.flatnonzero(np.isnan(variances[:, 1:]).any(axis=0)) + 1).tolist():
            near, far = variances[:, step - 1], variances[:, max(step - 2, 0)]
            rule = np.fmin(divide(near**2, far), np.fmin(near, far))
            variances[:, step] = np.where(np.isnan(variances[:, step]), rule, variances[:, step])
        # Ages before the first estimate take the largest one.
        largest = np.fmax.reduce(variances, axis=1, keepdims=True, initial=np.nan)
        return np.where(np.isnan(variances), largest, variances)

    @property
    def residuals(self) -> Floats:
        """The deviations, in their age's standard deviations."""
        return divide(self.deviations, np.sqrt(self.variances)[:, None])

    def refusals(self, triangles: Triangles) -> dict[int, str]:
        """The segments in which an amount must pass through a factor that means nothing."""
        before, after = (side.sum(axis=1) for side in self.pairs)
        steps = before.shape[1]
        factors = self.factors[:, :steps]
        needed = (self.ahead & (self.completed[..., :-1] != 0)).any(axis=1)[:, :steps]
        # Amounts of both signs can all but cancel, which is as bad as a base of zero.
        baseless = np.abs(before) <= CANCELLED * np.abs(self.pairs[0]).sum(axis=1)
        endless = baseless & (after != before) & ~self.by_hand
        found = {}
        for segment, step in np.argwhere(needed & (endless | (factors < 0)))[::-1].tolist():
            found[segment] = (
                f"There is no development factor from age {triangles.ages[step]}: the amounts go "
                f"from {before[segment, step]:,.6g} to {after[segment, step]:,.6g} in total. "
                "Set that factor by hand."
            )
        return found | self.unsuitable


def develop(
    values: Floats, averaging: Averaging | None = None, excluded: Bools | None = None
) -> Pattern:
    """Average the link ratios. A pair with an unknown cell is left out; a zero is a value."""
    averaging = averaging or Averaging()
    known, simple = ~np.isnan(values), averaging.average == "simple"
    used = known[..., :-1] & known[..., 1:]
    if averaging.latest:
        used &= np.cumsum(used[:, ::-1], axis=1)[:, ::-1] <= averaging.latest
    if excluded is not None:
        used &= ~excluded
    before, after = values[..., :-1], values[..., 1:]
    if averaging.drop_extremes:
        ratios = np.where(used, divide(after, before, np.nan), np.nan)
        rank, count = ratios.argsort(axis=1).argsort(axis=1), (~np.isnan(ratios)).sum(axis=1)
        used &= (count[:, None] < 3) | ((rank != 0) & (rank != count[:, None] - 1))
    if simple:
        before, after = (before != 0).astype(float), divide(after, before)
    top, bottom = (np.where(used, side, 0).sum(axis=1) for side in (after, before))
    return Pattern(
        values, used, divide(top, bottom, 1.0), simple, averaging.last_sigma == "log-linear"
    )
