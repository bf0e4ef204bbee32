"""Chooses the axes of a GLM's tables from the training rows and the user's edits."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from riskbench import Floats, Train, UserError, listed, require
from riskbench_glm.glm.options import Base, Fixed, GlmOptions, Interaction, Shape
from riskbench_glm.rating.axes import Axis, Grid
from riskbench_glm.rating.cutting import banded, edges, knots, level_weights, spread
from riskbench_glm.solver.claims import claims_in, effective_claims

MOST_LEVELS, MOST_CROSSED = 250, 12  # In a one-way table, and along one side of a two-way one.
Ruling = tuple[str, str, int, str]  # The rule, the feature, a count, and what was done.


@dataclass
class Layout:
    train: Train
    options: GlmOptions
    rulings: list[Ruling] = field(default_factory=list)

    @cached_property
    def factors(self) -> list[str]:
        return self.train.factors

    @cached_property
    def claims(self) -> float:
        return claims_in(self.train)

    @cached_property
    def least_weight(self) -> float:
        """The weight below which a cell is thin: it expects too few claims at the mean rate."""
        return float(self.options.thin * self.train.weight.sum() / self.claims) * (1 - 1e-9)

    @cached_property
    def pieces(self) -> int:
        """It grows as the cube root of the claims that each numeric feature has to itself."""
        numeric = max(self.train.features.shape[1] - len(self.factors), 1)
        earned = (effective_claims(self.train) / numeric / 10) ** (1 / 3)
        return self.options.pieces or int(np.clip(earned, 1, 12))

    def grids(self) -> list[Grid]:
        self._check_names()
        axes = [self._axis(str(name)) for name in self.train.features]
        crossed = [self._crossed(interaction) for interaction in self.options.interactions]
        return [*((axis,) for axis in axes if axis), *crossed]

    def _check_names(self) -> None:
        options, features = self.options, [str(name) for name in self.train.features]
        for edits in (options.shapes, options.groups, options.bases, options.fixed):
            for edit in edits:
                require(edit.feature, features, "feature")
        for shape in options.shapes:
            if shape.feature in self.factors:
                raise UserError(f'Only numbers have a shape, but "{shape.feature}" is a factor.')
        for group in options.groups:
            if group.feature not in self.factors:
                raise UserError(
                    f'Only factors have groups, but "{group.feature}" is numeric. Give it bands.'
                )

    def _axis(self, feature: str) -> Axis | None:
        if feature in self.factors:
            return self._levels(feature, MOST_LEVELS, self.rulings)
        fixed = any(edit.feature == feature for edit in self.options.fixed)
        usual = Shape(feature=feature, numeric="bands" if fixed else self.options.numeric)
        shape = {shape.feature: shape for shape in self.options.shapes}.get(feature, usual)
        values, mass = spread(self.train, feature)
        if len(values) < 2:
            if len(values) and self.train.features[feature].hasnans:
                return Axis(feature, "bands")
            self.rulings.append(("Constant", feature, 1, "It has one value, so it is left out."))
            return None
        points = self._points(shape, values, mass)
        if shape.numeric == "bands":
            return banded(feature, values, points)
        return Axis(feature, shape.numeric, points)

    def _points(self, shape: Shape, values: Floats, mass: Floats) -> Floats:
        given = np.unique(shape.at)
        if shape.numeric == "linear":
            return values[[0, -1]]
        if shape.numeric == "bands":
            count = self.options.pieces or self.pieces + 2
            return given if shape.at else edges(values, mass, count)
        if shape.at:
            return given if len(given) > 1 else np.unique([values[0], *given, values[-1]])
        # Under a log link, a slope carried out to a few stray values can give absurd rates.
        tail = 0 if self.train.task.family == "gaussian" else min(0.02, 20 / self.claims)
        return knots(values, mass, self.pieces, tail)

    def _levels(self, feature: str, most: int, rulings: list[Ruling]) -> Axis:
        mass = level_weights(self.train, feature)
        groups = self._given_groups(feature, list(mass), rulings)
        grouped = {level for group in groups for level in group}
        edits: tuple[Base | Fixed, ...] = (*self.options.bases, *self.options.fixed)
        named = {edit.level for edit in edits if edit.feature == feature}
        free = sorted(mass.keys() - grouped, key=lambda level: (-mass[level], level))
        thin = [
            level
            for rank, level in enumerate(free, len(groups))
            if (mass[level] < self.least_weight or rank >= most - 1) and level not in named
        ]
        groups += [(level,) for level in set(free) - set(thin)]
        if len(thin) > 1:
            done = f"{listed(thin, most=4)} share one relativity."
            rulings.append(("Thin levels", feature, len(thin), done))
        return Axis(feature, "levels", groups=(*sorted(groups), *([tuple(thin)] if thin else [])))

    def _given_groups(
        self, feature: str, known: Sequence[str], rulings: list[Ruling]
    ) -> list[tuple[str, ...]]:
        groups = [group.levels for group in self.options.groups if group.feature == feature]
        levels = [level for group in groups for level in group]
        if len(set(levels)) < len(levels):
            twice = next(level for level in levels if levels.count(level) > 1)
            raise UserError(f'A level belongs to one group, but {feature} "{twice}" is in two.')
        _note_absent(feature, levels, known, rulings)
        return groups

    def _crossed(self, interaction: Interaction) -> Grid:
        sides = (
            (interaction.first, interaction.first_cuts),
            (interaction.second, interaction.second_cuts),
        )
        return tuple(self._side(*side) for side in sides)

    def _side(self, feature: str, cuts: tuple[str, ...]) -> Axis:
        if require(feature, list(self.train.features), "feature") not in self.factors:
            values, mass = spread(self.train, feature)
            given = np.unique([number(feature, cut) for cut in cuts])
            count = int(np.clip(self.pieces, 2, 5))
            return banded(feature, values, given if cuts else edges(values, mass, count))
        if not cuts:
            return self._levels(feature, MOST_CROSSED, [])
        known = self.train.features[feature].cat.categories.tolist()
        _note_absent(feature, cuts, known, self.rulings)
        groups = (*zip(dict.fromkeys(cuts)), tuple(level for level in known if level not in cuts))
        return Axis(feature, "levels", groups=tuple(filter(None, groups)))


def _note_absent(
    feature: str, levels: Sequence[str], known: Sequence[str], rulings: list[Ruling]
) -> None:
    """A rare level may be absent from one fold, so only a wholly unknown list is a mistake."""
    if absent := sorted(set(levels) - set(known)):
        if len(absent) == len(set(levels)):
            require(absent[0], known, f"level of {feature} called")
        done = f"{listed(absent, most=4)}: named in the options, but not in the training rows."
        rulings.append(("Unknown levels", feature, len(absent), done))


def number(feature: str, text: str) -> float:
    with suppress(ValueError):
        if np.isfinite(value := float(text)):
            return value
    raise UserError(f'"{feature}" is numeric, so give a number, not "{text}".')
