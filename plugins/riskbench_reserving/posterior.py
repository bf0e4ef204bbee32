"""Draws from the settlement-rate model, on many short chains at once.

log C[w, d] is normal with mean m[w] + β[d] (1 − γ)^w and variance σ²[d]. Given γ and σ² that is
linear and Gaussian, so m and β are integrated out to move γ, and are then drawn exactly. The
priors are Meyers': m and β vague, β = 0 at the last age, γ ~ N(0, 0.05²), σ² flat and falling.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from riskbench import Floats

VAGUE = 0.1  # The prior precision of m and β.
GAMMA_SD = 0.05
LEAST_VARIANCE = 1e-8
BURN_IN = 25


@dataclass(frozen=True)
class Draw:
    """Each array's first index is the chain."""

    mean: Floats  # Of every log cell, given this draw's m, β and γ.
    centre: Floats  # The same with m and β at their conditional means, which is less noisy.
    variances: Floats
    gamma: Floats


class Sampler:
    def __init__(self, logs: Floats, years: Floats, rng: np.random.Generator) -> None:
        """`logs` is by (chain, origin, age), less the prior mean of m; NaN where unknown."""
        self.seen, self.logs = (~np.isnan(logs)).astype(float), np.nan_to_num(logs)
        self.years, self.rng = years, rng
        self.counts = self.seen.sum(axis=1)
        self.gamma = np.zeros(len(logs))
        self.stride = np.full(len(logs), 0.03)
        self._weigh(self._starting_variances(logs))

    def draws(self, count: int) -> Iterator[Draw]:
        for number in range(BURN_IN + count):
            draw = self._draw(self._move_gamma(adapt=number < BURN_IN))
            errors = (self.logs - draw.mean) * self.seen
            self._move_variances(np.einsum("cwd,cwd->cd", errors, errors))
            if number >= BURN_IN:
                yield draw

    def _starting_variances(self, logs: Floats) -> Floats:
        """The scatter of all later link ratios, which is how far a cell lies from its ultimate."""
        steps = np.diff(logs, axis=2, append=logs[..., -1:])
        seen, steps = ~np.isnan(steps), np.nan_to_num(steps)
        count = np.maximum(seen.sum(axis=1), 1)
        scatter = (steps**2).sum(axis=1) / count - (steps.sum(axis=1) / count) ** 2
        scatter = np.maximum(scatter, 0) + LEAST_VARIANCE
        scatter[:, -1] += np.where(count > 1, scatter, 1).min(axis=1)
        return np.cumsum(scatter[:, ::-1], axis=1)[:, ::-1].copy()

    def _weigh(self, variances: Floats) -> None:
        """Take new variances, with the sums that do not depend on γ."""
        self.variances, self.weights = variances, self.seen / variances[:, None]
        self.weighted = self.weights * self.logs
        self.precision = np.einsum("cwd->cw", self.weights) + VAGUE  # Of each origin's m.
        self.totals = np.einsum("cwd->cw", self.weighted)
        # Any corner keeps the last row of the factor, so long as the matrix stays positive.
        self.corner = 2 * np.einsum("cwd,cwd->c", self.weighted, self.logs) + 1

    def _factorise(self, gamma: Floats) -> tuple[Floats, Floats]:
        """The Cholesky factor of β's precision, bordered by the data, and γ's log posterior."""
        speed, root = (1 - gamma[:, None]) ** self.years, np.sqrt(self.precision)
        squares = (speed[:, None] ** 2 @ self.weights)[:, 0] + VAGUE
        border = (speed[:, None] @ self.weighted)[:, 0]
        cross = self.weights * (speed / root)[..., None]
        # The last age has no β, so its column is free to hold the data.
        cross[..., -1], squares[:, -1] = self.totals / root, self.corner
        matrix = -cross.transpose(0, 2, 1) @ cross
        ages = np.arange(matrix.shape[1])
        matrix[:, ages, ages] += squares
        matrix[:, -1, :-1] += border[:, :-1]
        factor = np.linalg.cholesky(matrix)
        explained = (factor[:, -1, :-1] ** 2).sum(axis=1) / 2
        volume = np.log(factor[:, ages[:-1], ages[:-1]]).sum(axis=1)
        return np.asarray(factor, dtype=float), explained - volume - (gamma / GAMMA_SD) ** 2 / 2

    def _move_gamma(self, adapt: bool) -> Floats:
        proposed = np.clip(
            self.gamma + self.stride * self.rng.normal(size=len(self.gamma)), -0.5, 0.5
        )
        (old, before), (new, after) = self._factorise(self.gamma), self._factorise(proposed)
        accepted = after - before > -self.rng.exponential(size=len(before))
        self.gamma = np.where(accepted, proposed, self.gamma)
        if adapt:
            self.stride *= np.where(accepted, 1.2, 0.85)
        return np.where(accepted[:, None, None], new, old)

    def _draw(self, factor: Floats) -> Draw:
        beta = np.stack([factor[:, -1], factor[:, -1] + self.rng.normal(size=factor.shape[:2])])
        beta[..., -1] = 0
        for age in reversed(range(factor.shape[1] - 1)):
            later = np.einsum("kcd,cd->kc", beta[..., age + 1 :], factor[:, age + 1 :, age])
            beta[..., age] = (beta[..., age] - later) / factor[:, age, age]
        speed = (1 - self.gamma[:, None]) ** self.years
        level = (self.totals - speed * (self.weights @ beta[..., None])[..., 0]) / self.precision
        level[1] += self.rng.normal(size=speed.shape) / np.sqrt(self.precision)
        centre, mean = speed[..., None] * beta[:, :, None] + level[..., None]
        return Draw(mean, centre, self.variances, self.gamma)

    def _move_variances(self, squares: Floats) -> None:
        """Metropolis steps on log σ², alternate ages at a time, keeping their order."""
        bounds = np.full((len(squares), squares.shape[1] + 2), LEAST_VARIANCE)
        bounds[:, 1:-1] = self.variances
        for first in (0, 1, 0, 1):
            bounds[:, 0] = bounds[:, 2] + 1
            old, count = bounds[:, 1 + first : -1 : 2], self.counts[:, first::2]
            step = self.rng.normal(size=old.shape) * 1.5 / np.sqrt(count + 1)
            new = old * np.exp(step)
            gain = (1 - count / 2) * step - squares[:, first::2] / 2 * (1 / new - 1 / old)
            ordered = (new < bounds[:, first:-2:2]) & (new > bounds[:, 2 + first :: 2])
            np.copyto(old, new, where=ordered & (gain > -self.rng.exponential(size=old.shape)))
        self._weigh(bounds[:, 1:-1])
