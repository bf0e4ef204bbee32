"""Each level's effect after credibility, and groups of levels with like effects."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from riskbench import Floats, Ints, Train
from riskbench_glm.rating.axes import Axis, totals
from riskbench_glm.rating.cutting import even_starts, level_weights
from riskbench_glm.rating.links import rates
from riskbench_glm.rating.rating import Rating
from riskbench_glm.search.residuals import Residuals


def each_level(train: Train, feature: str) -> Axis:
    return Axis(feature, "levels", groups=tuple(zip(level_weights(train, feature))))


@dataclass(frozen=True)
class Levels:
    axis: Axis
    effects: Floats  # Shrunk towards zero, on the link scale.
    credibility: Floats
    precision: Floats  # Of each level's own experience.

    @classmethod
    def of(cls, train: Train, feature: str, residuals: Residuals) -> Self:
        """The variance between levels is Bichsel and Straub's fixed point."""
        axis = each_level(train, feature)
        sums = totals((axis,), train, residuals.score, residuals.information)
        precision = sums[1][:-1] / residuals.noise
        raw, overall = sums[0][:-1] / sums[1][:-1], sums[0].sum() / sums[1].sum()
        raw = (raw - overall) / (1 + overall if train.task.per_unit else 1)
        between = float(np.mean(raw**2))
        for _ in range(200):
            credibility = precision * between / (precision * between + 1)
            shrunk = credibility * raw
            between = float(shrunk @ shrunk / (credibility.sum() + 1e-300))
        effects = np.log1p(np.maximum(shrunk, -0.99)) if train.task.per_unit else shrunk
        if train.task.per_unit:
            precision = precision * np.exp((2 - train.task.power) * effects)
        return cls(axis, effects, credibility, precision)

    @classmethod
    def beside(cls, rating: Rating, predictor: Floats, train: Train, feature: str) -> Self:
        """Against what the rating's other tables expect. `predictor` is the whole rating's."""
        noise = Residuals.of(train, rates(train.task, predictor)).noise
        for term in rating.terms:
            if [axis.feature for axis in term.grid] == [feature]:
                effect = term.at(train)
                predictor = predictor - effect + np.average(effect, weights=train.weight)
        others = Residuals.of(train, rates(train.task, predictor))
        return cls.of(train, feature, replace(others, noise=noise))

    def clusters(self, most: int, telling: float = 0.0) -> Ints:
        """Each level's group, from the lowest risk up, by Ward's merging of neighbours.

        Merging stops at `most` groups, or later while the cheapest costs a χ² below `telling`.
        That bar rises with a group's size, since sorting even equal risks opens a gap among them.
        """
        order = np.argsort(self.effects, kind="stable")
        weight, effects = self.precision[order], self.effects[order]
        starts = np.append(0, even_starts(np.ones(len(order)), 500)).astype(int)
        while len(starts) > 1:
            mass = np.add.reduceat(weight, starts)
            means = np.add.reduceat(weight * effects, starts) / mass
            costs = np.diff(means) ** 2 / (1 / mass[1:] + 1 / mass[:-1])
            if len(starts) <= most:
                noise = np.add.reduceat(self.credibility[order] ** 2, starts)
                costs = costs - telling * (1 + (noise[1:] + noise[:-1]) / 9)
                if costs.min() >= 0:
                    break
            starts = np.delete(starts, costs.argmin() + 1)
        return np.searchsorted(starts, np.argsort(order), side="right") - 1

    def grouped(self, clusters: Ints) -> tuple[Axis, Floats]:
        """The axis of those groups, and the mean effect of each."""
        names = np.array([group[0] for group in self.axis.groups], object)
        groups = tuple(tuple(names[clusters == k]) for k in range(clusters.max() + 1))
        mass = np.bincount(clusters, self.precision)
        means = np.bincount(clusters, self.precision * self.effects) / mass
        return Axis(self.axis.feature, "levels", groups=groups), means
