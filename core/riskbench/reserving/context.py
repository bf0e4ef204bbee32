"""What the host lends a reserving method. Nothing in it reaches past the cut-off."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from riskbench.arrays import Floats
from riskbench.contenders import Contender
from riskbench.plugins.context import Context
from riskbench.plugins.registry import registry
from riskbench.reserving.checking import checked, with_tail
from riskbench.reserving.cutting import known_at, stride
from riskbench.reserving.development import Averaging, Pattern, develop
from riskbench.reserving.judgement import Judgement
from riskbench.reserving.method import Projection
from riskbench.reserving.tails import Tail, tail_factors
from riskbench.triangles.triangles import Triangles


@dataclass(frozen=True)
class ReservingContext:
    triangles: Triangles
    seed: int = 0
    tail: Tail = field(default_factory=Tail)
    judgement: Judgement = field(default_factory=Judgement)
    judged_earlier: bool = False  # Whether back-tests apply the judgement too.
    brief: bool = False  # A back-test reads only `completed` and `se`, so the rest can be skipped.
    members: tuple[str, ...] = ()  # What `ReservingMethod.members` asked for, less any that failed.
    contenders: Mapping[str, Contender] = field(default_factory=dict)
    # Projections by (name, cut-offs before the study's valuation), so that none is made twice.
    _made: dict[tuple[str, int], Projection] = field(default_factory=dict)
    _back: int = 0
    _schedule: tuple[int, int] | None = None  # The study's valuation, and the cut-offs' stride.

    @property
    def tables(self) -> Context:
        """Fits table models by id: `context.tables.fit("m5", train)`."""
        return Context(self.seed)

    @property
    def priors(self) -> Floats:
        """The prior ultimates set by hand, by (segment, origin); NaN where there is none."""
        return self.judgement.set_priors(self.triangles)

    @property
    def has_tail(self) -> bool:
        return self.tail.curve != "none" or bool(self.judgement.tails)

    def label(self, name: str) -> str:
        return self._contender(name).label

    def pattern(self, averaging: Averaging | None = None, values: Floats | None = None) -> Pattern:
        """The paid amounts' factors, with the study's tail, exclusions and overrides.

        Other `values`, such as incurred amounts, take the tail but no overrides.
        """
        triangles, judgement = self.triangles, self.judgement if values is None else Judgement()
        values = triangles.paid if values is None else values
        pattern = develop(values, averaging, judgement.excluded(triangles))
        chosen = judgement.set_factors(triangles)
        by_hand, tailed = ~np.isnan(chosen[:, :-1]), ~np.isnan(chosen[:, -1])
        factors = np.where(by_hand, chosen[:, :-1], pattern.factors)
        tail, refused = tail_factors(factors, self.tail, triangles.months_per_age)
        if tailed.any():
            tail = tail if tail.size else np.ones((len(tail), 1))
            tail[tailed], tail[tailed, 0] = 1, chosen[tailed, -1]
        refused = {segment: why for segment, why in refused.items() if not tailed[segment]}
        return replace(
            pattern, factors=np.hstack([factors, tail]), by_hand=by_hand, unsuitable=refused
        )

    def project(self, name: str, options: Mapping[str, Any] | None = None) -> Projection:
        """A member's projection by name, or any method's by id. Unsuitable segments are NaN."""
        key, entered = (name, self._back), name in self.contenders and not options
        if entered and key in self._made:
            return self._made[key]
        contender = self._contender(name)
        method = registry().reserving_method(contender.id)
        chosen = method.options.parse({**contender.options, **(options or {})}, name)
        members = contender.members if entered else tuple(method.members(chosen, ()))
        if lack := method.lacks(self.triangles, chosen):
            everywhere = dict.fromkeys(range(len(self.triangles)), lack)
            given = Projection(self.triangles.paid, unsuitable=everywhere)
        else:
            given = method.project(self.triangles, chosen, replace(self, members=members))
        projection = checked(given, self.triangles)
        if self.has_tail:
            projection = checked(with_tail(projection, self.pattern()), self.triangles)
        if entered:
            self._made[key] = projection
        return projection

    def earlier(self, cuts: int) -> Self | None:
        """The context so many cut-offs ago, with no tail; None if too little was known then."""
        triangles = self.triangles
        valuation, step = self._schedule or (triangles.valuation, stride(triangles))
        diagonal = valuation - (self._back + cuts) * step
        if cuts < 1 or diagonal < 2 * triangles.ages_per_origin:
            return None
        if np.isnan(triangles.paid[:, triangles.calendar <= diagonal]).all():
            return None
        judgement = self.judgement if self.judged_earlier else Judgement()
        return replace(
            self,
            triangles=known_at(triangles, diagonal),
            tail=Tail(),
            judgement=judgement.model_copy(update={"tails": ()}),
            brief=True,
            _back=self._back + cuts,
            _schedule=(valuation, step),
        )

    def _contender(self, name: str) -> Contender:
        return self.contenders.get(name) or Contender(
            name, name, registry().reserving_method(name).label
        )
