"""The actuary's overrides. Each has a reason, and is kept in the study."""

from collections.abc import Iterator, Sequence
from typing import Annotated, TypeVar

import numpy as np
from pydantic import Field, StringConstraints

from riskbench.arrays import Bools, Floats
from riskbench.errors import UserError, require
from riskbench.options import Options
from riskbench.triangles.triangles import Triangles

Origin = Annotated[str, Field(description="The origin period.")]
Age = Annotated[str, Field(description="The age that the step starts from.")]


class Override(Options):
    segment: str = Field("", description="The triangle's name. Left empty, every triangle.")
    reason: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)] = Field(
        description="Why, for the report."
    )


class Exclusion(Override):
    origin: Origin
    age: Age


class Factor(Override):
    age: Age
    factor: float = Field(gt=0, description="The age-to-age factor to use.")


class TailFactor(Override):
    factor: float = Field(gt=0, description="The factor from the last age to the ultimate.")


class Prior(Override):
    origin: Origin
    ultimate: float = Field(ge=0, description="The expected ultimate, before its experience.")


class Selection(Override):
    origin: str = Field("", description="The origin period. Left empty, every origin.")
    method: str = Field(description="The contender whose projection to take.")


OverrideT = TypeVar("OverrideT", bound=Override)


class Judgement(Options):
    """Where two overrides meet, the later one holds."""

    exclusions: tuple[Exclusion, ...] = Field((), description="Link ratios left out.")
    factors: tuple[Factor, ...] = Field((), description="Factors set by hand.")
    tails: tuple[TailFactor, ...] = Field((), description="Tail factors set by hand.")
    priors: tuple[Prior, ...] = Field((), description="Prior ultimates set by hand.")
    selections: tuple[Selection, ...] = Field((), description="The method for each origin.")

    def listed(self) -> list[tuple[str, Override]]:
        """Every override, with the name of its list."""
        return [(kind, item) for kind in type(self).model_fields for item in getattr(self, kind)]

    def check(self, triangles: Triangles) -> None:
        """Refuse an override that names no cell, since it would silently do nothing."""
        known = {"segment": triangles.labels, "origin": triangles.origins, "age": triangles.ages}
        for kind, item in self.listed():
            for part, names in known.items():
                if name := getattr(item, part, ""):
                    require(name, names, f"{part} (in judgement.{kind}) called")
            if getattr(item, "age", "") == triangles.ages[-1]:
                raise UserError(
                    f"No step starts from the last age, {triangles.ages[-1]}. Set a tail instead."
                )

    def excluded(self, triangles: Triangles) -> Bools:
        """By (segment, origin, step)."""
        marks = np.zeros(triangles.paid.shape, dtype=bool)
        for _, cells in placed(self.exclusions, triangles):
            marks[cells] = True
        return marks[..., :-1]

    def set_factors(self, triangles: Triangles) -> Floats:
        """By (segment, step), with the tail last; NaN where none is set."""
        factors = np.full((len(triangles), len(triangles.ages)), np.nan)
        for item, (segments, _, step) in placed(self.factors, triangles):
            factors[:, :-1][segments, step] = item.factor
        for tail, (segments, _, _) in placed(self.tails, triangles):
            factors[segments, -1] = tail.factor
        return factors

    def set_priors(self, triangles: Triangles) -> Floats:
        """By (segment, origin); NaN where none is set."""
        priors = np.full(triangles.paid.shape[:2], np.nan)
        for item, (segments, origins, _) in placed(self.priors, triangles):
            priors[segments, origins] = item.ultimate
        return priors


def placed(
    items: Sequence[OverrideT], triangles: Triangles
) -> Iterator[tuple[OverrideT, tuple[slice, slice, slice]]]:
    """Each override with its cells. In a back-test's smaller triangle, some have none."""

    def span(item: Override, part: str, names: Sequence[str]) -> slice:
        if not (name := getattr(item, part, "")):
            return slice(None)
        return slice(at := names.index(name), at + 1) if name in names else slice(0)

    labels = triangles.labels if items else []
    for item in items:
        segments, origins = span(item, "segment", labels), span(item, "origin", triangles.origins)
        yield item, (segments, origins, span(item, "age", triangles.ages))
