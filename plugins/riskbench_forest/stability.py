"""Whether forests grown on disjoint halves of the rows tell the same story."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from riskbench import Block, Floats, HeatMap, Ints, Note, Table, Train, UserError, report_progress
from riskbench_forest.diagnostics import diagnose
from riskbench_forest.forest import plant
from riskbench_forest.options import ForestOptions

MEASURES = ("Permutation importance", "Minimal depth")
MOST_FEATURES = 25


@dataclass(frozen=True)
class Stability:
    names: tuple[str, ...]
    r2: Floats  # Out of bag, by repeat and half.
    ranked: Ints  # The feature at each rank: by measure, repeat, half and rank.

    @classmethod
    def study(cls, train: Train, options: ForestOptions, repeats: int, seed: int) -> Self:
        names, rng = tuple(map(str, train.features)), np.random.default_rng(seed)
        r2, ranked = np.empty((repeats, 2)), np.empty((2, repeats, 2, len(names)), dtype=int)
        for repeat in range(repeats):
            for side, rows in enumerate(next(train.folds(2, int(rng.integers(2**31))))):
                half = train.take(rows)
                if not (len(half) and np.ptp(half.rate)):
                    raise UserError("There are too few rows or claims to split into two halves.")
                found = diagnose(plant(half, options, int(rng.integers(2**31))), half)
                r2[repeat, side] = found.final.r2
                # Ties fall at random, or the order of the columns would pass for agreement.
                for measure, values in enumerate((-found.importance, found.depths)):
                    ranked[measure, repeat, side] = np.lexsort([rng.random(len(names)), values])
            report_progress(repeat + 1, repeats)
        return cls(names, r2, ranked)

    @property
    def agreement(self) -> Floats:
        """By measure and rank, the share of repeats in which both halves have the same feature."""
        return np.asarray(np.mean(self.ranked[:, :, 0] == self.ranked[:, :, 1], axis=1))

    def blocks(self) -> Iterator[Block]:
        gaps, count = np.abs(self.r2[:, 0] - self.r2[:, 1]), len(self.names)
        yield Note(
            f"Over {len(gaps):,} splits into halves, out-of-bag R² averages {self.r2.mean():.3f}. "
            f"The halves differ by {gaps.mean():.3f} on average and by {gaps.max():.3f} at most.",
            tone="verdict",
        )
        titles = {count - 2: "Second last", count - 1: "Last", 0: "First", 1: "Second", 2: "Third"}
        ranks = [rank for rank in sorted(titles) if 0 <= rank < count]
        labels = [titles[rank] for rank in ranks]
        yield Table(
            "Agreement between the halves",
            pd.DataFrame(
                {"Rank": labels} | dict(zip(MEASURES, self.agreement[:, ranks], strict=True))
            ),
            formats=dict.fromkeys(MEASURES, ".0%"),
            caption="How often both halves put the same feature at a rank. "
            f"Chance gives {1 / count:.0%}.",
        )
        for measure, ranked in zip(MEASURES, self.ranked.reshape(2, -1, count), strict=True):
            shares = np.mean(ranked[:, ranks] == np.arange(count)[:, None, None], axis=1)
            shown = np.argsort(-shares.sum(axis=1), kind="stable")[:MOST_FEATURES]
            shown = shown[np.argsort(ranked.argsort(axis=1).mean(axis=0)[shown])]
            yield HeatMap(
                f"Ranks by {measure.lower()}",
                shares[shown],
                rows=[self.names[at] for at in shown],
                columns=labels,
                x_label="Rank",
                y_label="Feature",
                format=".0%",
                caption="The share of half-sample forests in which a feature takes each rank.",
            )
