"""The distribution of the reserve."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from pydantic import Field

from riskbench.arrays import Floats, Ints
from riskbench.blocks import Block, Chart, Series, Table
from riskbench.reserving.checking import NORMAL
from riskbench.reserving.frames import QUANTILES, at_level
from riskbench.reserving.leaderboard import money
from riskbench.reserving.method import Projection
from riskbench.reserving.reserves import Reserves
from riskbench.reserving.views.choosing import SegmentOptions, with_total

DRAWS = 10_000
STEP = 0.005
GRID = np.arange(-5, 5, STEP)  # Normal scores. Looking one up is quicker than interpolating.


class RangeOptions(SegmentOptions):
    correlation: float = Field(0, ge=0, le=1, description="Between triangles, for their total.")


def summed(quantiles: Floats, correlation: float, seed: int) -> Floats:
    """The quantiles of a sum, from those of its parts, joined by a Gaussian copula."""
    if len(quantiles) == 1 or np.isnan(quantiles).any():
        return np.asarray(quantiles.sum(axis=0))
    rng, total = np.random.default_rng(seed), np.zeros(DRAWS)
    common = rng.normal(size=DRAWS) * correlation**0.5
    # Past the outermost quantiles, each tail carries on at its last slope.
    beyond, slopes = GRID - GRID.clip(*NORMAL[[0, -1]]), np.diff(quantiles) / np.diff(NORMAL)
    for own, slope in zip(quantiles, slopes, strict=True):
        amounts = np.interp(GRID, NORMAL, own) + beyond * np.where(GRID > 0, slope[-1], slope[0])
        z = common + rng.normal(size=DRAWS) * (1 - correlation) ** 0.5
        total += amounts.take(np.rint((z - GRID[0]) / STEP).astype(int), mode="clip")
    return np.asarray(np.quantile(total, Projection.LEVELS))


def distribution(reserves: Reserves, options: RangeOptions) -> Iterator[Block]:
    everywhere = {entry.name: reserves.quantiles(entry) for entry in reserves.finishers}
    rho, seed = options.correlation, reserves.study.seed

    def view(at: Ints) -> Iterator[Block]:
        entries = [e for e in reserves.ranked if not np.isnan(everywhere[e.name][at]).any()]
        if not entries:
            return
        quantiles = np.array([summed(everywhere[entry.name][at], rho, seed) for entry in entries])
        means = np.array([reserves.reserve(entry)[at].sum() for entry in entries])
        se = np.array([reserves.total_se(entry)[at] for entry in entries])
        labels, spec = [entry.label for entry in entries], money(means.max())
        yield Chart(
            "Distribution of the total reserve",
            [
                Series(label, amounts, Projection.LEVELS, model=label)
                for label, amounts in zip(labels, quantiles, strict=True)
            ],
            x_label="Amount held",
            y_label="Chance that it is enough",
            caption="A steeper curve is a surer method, but only the back-test says whether it "
            "has a right to be.",
            x_format=spec,
            y_format=".1%",
        )
        columns = {
            "Reserve": means,
            "Standard error": np.sqrt((1 - rho) * (se**2).sum(axis=1) + rho * se.sum(axis=1) ** 2),
            **{f"{100 * level:g}%": at_level(quantiles, level) for level in QUANTILES.values()},
        }
        yield Table(
            "Percentiles of the total reserve",
            pd.DataFrame({"Method": labels, **columns}),
            caption="A method that gives only a standard error is taken to be lognormal."
            + f" The correlation between triangles is taken to be {rho:.0%}." * (len(at) > 1),
            formats=dict.fromkeys(columns, spec),
            model_column="Method",
        )

    yield from with_total(reserves, options, view)
